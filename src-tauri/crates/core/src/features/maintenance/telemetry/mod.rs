//! Sends finished runs to an OTLP collector. It reads them from the record, so a run never waits for it,
//! and what a collector missed is sent when it is back.

mod metrics;
mod otlp;
mod trace;

use super::Maintenance;
use super::chores::Chore;
use crate::record::{self, Db, events, files, links, streams};
use crate::runs::PREFIX;
use crate::{Code, Error, ErrorKind, Result, tools};
use countersign_model::id::RunId;
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::Span;
use percent_encoding::percent_decode_str;
use prost::Message;
use std::{env, time::Duration};
use trace::Tracer;

const RUNS_AT_ONCE: usize = 50;
const BYTES_AT_ONCE: usize = 1_000_000;
const TIMEOUT: Duration = Duration::from_secs(10);

/// A run's id, and the number and time of the event that ended it.
type Ending = (RunId, i64, i64);

impl Maintenance {
    /// Gives the number of traces that were sent.
    pub(super) fn send_telemetry(&self) -> Result<u32> {
        let settings = self.settings()?;
        let Some(collector) = &settings.collector else { return Ok(0) };
        let (_turn, mut sent) = (files::lock(&self.data_folder.join("telemetry.lock"))?, 0);
        // A person who turns it off does not wait for a backlog to be sent.
        while self.settings()? == settings {
            let (since, endings) = self.store.read(unsent)?;
            let Some((_, last, until)) = endings.last() else { break };
            let (with_contents, (spans, metrics)) = (settings.send_contents, Default::default());
            let mut tracer = Tracer { home: self, with_contents, spans, metrics };
            for (run, seq, _) in &endings {
                match tracer.add(run, *seq) {
                    // A run that was tampered with must not hold up those behind it.
                    Err(error) if error.kind != ErrorKind::Failed => {}
                    outcome => sent += outcome.map(|()| 1)?,
                }
            }
            let mut size = 0;
            let is_full = |span: &Span| {
                size += span.encoded_len();
                size > BYTES_AT_ONCE && std::mem::take(&mut size) > 0
            };
            for spans in tracer.spans.split_inclusive(is_full) {
                post(collector, "traces", otlp::traces(resource(), spans.to_vec()))?;
            }
            let time = |millis| otlp::nanos(record::time(millis));
            let metrics = tracer.metrics.between(time(since), time(*until));
            let delivery =
                (!metrics.is_empty()).then(|| post(collector, "metrics", otlp::metrics(resource(), metrics)));
            match delivery.transpose() {
                // Many collectors take traces only.
                Err(error) if !error.is(Code::CollectorRefused) => return Err(error),
                _ => self
                    .store
                    .write(|tx| Chore::Telemetry.reach(tx, Chore::Telemetry.reached(tx)?.max(*last)))?,
            }
        }
        Ok(sent)
    }
}

/// The time of the last event that the collector knows of, and the next endings after it.
fn unsent(conn: &Db) -> Result<(i64, Vec<Ending>)> {
    let reached = Chore::Telemetry.reached(conn)?.min(events::last_seq(conn)?);
    Ok((
        links::time_of(conn, reached)?,
        streams::next_named(conn, PREFIX, "run_ended", reached, RUNS_AT_ONCE as u32)?,
    ))
}

/// OpenTelemetry's way to write a list in a variable: `name=value,name=value`, with percent escapes.
fn pairs(variable: &str) -> Vec<(String, String)> {
    let decoded = |text: &str| percent_decode_str(text.trim()).decode_utf8_lossy().into_owned();
    let list = env::var(variable).unwrap_or_default();
    list.split(',')
        .filter_map(|pair| pair.split_once('='))
        .map(|(name, it)| (decoded(name), decoded(it)))
        .collect()
}

fn resource() -> Resource {
    let mut resource = std::collections::BTreeMap::from([("service.name".into(), "countersign".into())]);
    resource.extend(pairs("OTEL_RESOURCE_ATTRIBUTES"));
    resource.extend(env::var("OTEL_SERVICE_NAME").ok().map(|name| ("service.name".into(), name)));
    let attributes = resource.iter().map(|(name, value)| otlp::text(name, value)).collect();
    Resource { attributes, ..Resource::default() }
}

fn post(collector: &str, signal: &str, request: impl Message) -> Result<()> {
    let headers = pairs("OTEL_EXPORTER_OTLP_HEADERS");
    tools::post_protobuf(collector, ["v1", signal], &headers, request.encode_to_vec(), TIMEOUT).map_err(
        |error| {
            let code = if error.verdict == tools::Verdict::Failed {
                Code::CollectorRefused
            } else {
                Code::CollectorAway
            };
            let hint =
                "Check the collector and its address. Runs are not held up, and their traces are sent later.";
            // What the collector said is left out: it is stored, and may quote a key.
            let message = error.message.split(" It said: ").next().unwrap_or_default();
            Error::failed(code, message, hint)
        },
    )
}
