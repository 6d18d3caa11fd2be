//! Histograms of the steps in one delivery.

use super::otlp::text;
use crate::features::history::story::Try;
use opentelemetry_proto::tonic::common::v1::KeyValue;
use opentelemetry_proto::tonic::metrics::v1::{
    AggregationTemporality, Histogram, HistogramDataPoint as Point, Metric, metric::Data,
};
use opentelemetry_proto::tonic::trace::v1::Span;
use serde_json::Value;

/// A histogram's name, its unit, its first bound, and the factor from each bound to the next.
type Kind = (&'static str, &'static str, f64, f64);

const STEP_TIME: Kind = ("countersign.step.duration", "s", 0.01, 2.0);
const STEP_COST: Kind = ("countersign.step.cost", "{currency}", 0.0001, 4.0);
const MODEL_TIME: Kind = ("gen_ai.client.operation.duration", "s", 0.01, 2.0);
const TOKENS: Kind = ("gen_ai.client.token.usage", "{token}", 1.0, 4.0);
const BOUNDS: i32 = 14;

#[derive(Default)]
pub(super) struct Metrics(Vec<(Kind, Point)>);

impl Metrics {
    /// The span has only those attributes so far that many steps share. `answer` is a model's.
    pub(super) fn count(&mut self, span: &Span, plan: &str, it: &Try, answer: Option<&Value>) {
        let with = |key, value| [span.attributes.as_slice(), &[text(key, value)]].concat();
        let (seconds, of_plan) = (it.took().duration().as_secs_f64(), with("countersign.plan.id", plan));
        let cost =
            it.result.and_then(|result| result.cost.to_string().parse().ok()).filter(|cost| *cost > 0.0);
        cost.into_iter().for_each(|cost| self.observe(STEP_COST, of_plan.clone(), cost));
        self.observe(STEP_TIME, of_plan, seconds);
        let Some(answer) = answer else { return };
        self.observe(MODEL_TIME, span.attributes.clone(), seconds);
        for side in ["input", "output"] {
            if let Some(tokens) = answer[format!("{side}_tokens")].as_f64() {
                self.observe(TOKENS, with("gen_ai.token.type", side), tokens);
            }
        }
    }

    fn observe(&mut self, kind: Kind, attributes: Vec<KeyValue>, value: f64) {
        let known = self.0.iter().position(|(of, point)| of.0 == kind.0 && point.attributes == attributes);
        let at = known.unwrap_or_else(|| {
            let bounds: Vec<f64> = (0..BOUNDS).map(|power| kind.2 * kind.3.powi(power)).collect();
            let bucket_counts = vec![0; bounds.len() + 1];
            self.0.push((
                kind,
                Point { attributes, explicit_bounds: bounds, bucket_counts, ..Point::default() },
            ));
            self.0.len() - 1
        });
        let point = &mut self.0[at].1;
        point.bucket_counts[point.explicit_bounds.partition_point(|bound| *bound < value)] += 1;
        (point.count, point.sum) = (point.count + 1, Some(point.sum.unwrap_or_default() + value));
    }

    /// As what was added between two times.
    pub(super) fn between(self, start: u64, end: u64) -> Vec<Metric> {
        let timed =
            |point: &Point| Point { start_time_unix_nano: start, time_unix_nano: end, ..point.clone() };
        let metric = |(name, unit, ..): Kind| {
            let own = self.0.iter().filter(|(kind, _)| kind.0 == name);
            let data_points: Vec<Point> = own.map(|(_, point)| timed(point)).collect();
            let aggregation_temporality = AggregationTemporality::Delta.into();
            let histogram =
                (!data_points.is_empty()).then_some(Histogram { data_points, aggregation_temporality })?;
            Some(Metric {
                name: name.into(),
                unit: unit.into(),
                data: Some(Data::Histogram(histogram)),
                ..Metric::default()
            })
        };
        [STEP_TIME, STEP_COST, MODEL_TIME, TOKENS].into_iter().filter_map(metric).collect()
    }
}
