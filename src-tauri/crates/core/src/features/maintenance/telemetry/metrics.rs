//! Histograms of the steps in one delivery.

use super::otlp::{self, Attribute, Histogram, Metric, Point, Span, text};
use crate::features::history::story::Try;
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

    fn observe(&mut self, kind: Kind, attributes: Vec<Attribute>, value: f64) {
        let known = self.0.iter().position(|(of, point)| of.0 == kind.0 && point.attributes == attributes);
        let at = known.unwrap_or_else(|| {
            let bounds: Vec<f64> = (0..BOUNDS).map(|power| kind.2 * kind.3.powi(power)).collect();
            let bucket_counts = vec![0; bounds.len() + 1];
            self.0.push((kind, Point { attributes, bounds, bucket_counts, ..Point::default() }));
            self.0.len() - 1
        });
        let point = &mut self.0[at].1;
        point.bucket_counts[point.bounds.partition_point(|bound| *bound < value)] += 1;
        (point.count, point.sum) = (point.count + 1, Some(point.sum.unwrap_or_default() + value));
    }

    /// As what was added between two times.
    pub(super) fn between(self, start: u64, end: u64) -> Vec<Metric> {
        let metrics =
            [STEP_TIME, STEP_COST, MODEL_TIME, TOKENS].into_iter().filter_map(|(name, unit, ..)| {
                let own = self.0.iter().filter(|(kind, _)| kind.0 == name);
                let points: Vec<Point> =
                    own.map(|(_, point)| Point { start, end, ..point.clone() }).collect();
                let histogram =
                    (!points.is_empty()).then_some(Histogram { points, temporality: otlp::DELTA })?;
                Some(Metric { name: name.into(), unit: unit.into(), histogram: Some(histogram) })
            });
        metrics.collect()
    }
}
