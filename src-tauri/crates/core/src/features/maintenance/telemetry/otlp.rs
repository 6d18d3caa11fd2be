//! The messages of the OpenTelemetry protocol, as far as they are sent. Traces and metrics share their outer layers.

use jiff::Timestamp;
use prost::{Message, Oneof};

#[derive(Clone, PartialEq, Message)]
pub(super) struct Attribute {
    #[prost(string, tag = "1")]
    key: String,
    #[prost(message, optional, tag = "2")]
    value: Option<AnyValue>,
}

#[derive(Clone, PartialEq, Message)]
struct AnyValue {
    #[prost(oneof = "Scalar", tags = "1, 3")]
    value: Option<Scalar>,
}

#[derive(Clone, PartialEq, Oneof)]
enum Scalar {
    #[prost(string, tag = "1")]
    Text(String),
    #[prost(int64, tag = "3")]
    Whole(i64),
}

pub(super) fn text(key: &str, value: impl ToString) -> Attribute {
    Attribute { key: key.into(), value: Some(AnyValue { value: Some(Scalar::Text(value.to_string())) }) }
}

pub(super) fn whole(key: &str, value: impl Into<i64>) -> Attribute {
    Attribute { key: key.into(), value: Some(AnyValue { value: Some(Scalar::Whole(value.into())) }) }
}

pub(super) fn nanos(time: Timestamp) -> u64 {
    time.as_nanosecond().try_into().unwrap_or(0)
}

pub(super) const INTERNAL: i32 = 1;
pub(super) const CLIENT: i32 = 3;
pub(super) const ERROR: i32 = 2;
pub(super) const DELTA: i32 = 1;

#[derive(Clone, PartialEq, Message)]
pub(super) struct Span {
    #[prost(bytes = "vec", tag = "1")]
    pub trace_id: Vec<u8>,
    #[prost(bytes = "vec", tag = "2")]
    pub span_id: Vec<u8>,
    #[prost(bytes = "vec", tag = "4")]
    pub parent_span_id: Vec<u8>,
    #[prost(string, tag = "5")]
    pub name: String,
    #[prost(int32, tag = "6")]
    pub kind: i32,
    #[prost(fixed64, tag = "7")]
    pub start: u64,
    #[prost(fixed64, tag = "8")]
    pub end: u64,
    #[prost(message, repeated, tag = "9")]
    pub attributes: Vec<Attribute>,
    #[prost(message, optional, tag = "15")]
    pub status: Option<Status>,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Status {
    #[prost(string, tag = "2")]
    pub message: String,
    #[prost(int32, tag = "3")]
    pub code: i32,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Metric {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "3")]
    pub unit: String,
    #[prost(message, optional, tag = "9")]
    pub histogram: Option<Histogram>,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Histogram {
    #[prost(message, repeated, tag = "1")]
    pub points: Vec<Point>,
    #[prost(int32, tag = "2")]
    pub temporality: i32,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Point {
    #[prost(fixed64, tag = "2")]
    pub start: u64,
    #[prost(fixed64, tag = "3")]
    pub end: u64,
    #[prost(fixed64, tag = "4")]
    pub count: u64,
    #[prost(double, optional, tag = "5")]
    pub sum: Option<f64>,
    #[prost(fixed64, repeated, tag = "6")]
    pub bucket_counts: Vec<u64>,
    #[prost(double, repeated, tag = "7")]
    pub bounds: Vec<f64>,
    #[prost(message, repeated, tag = "9")]
    pub attributes: Vec<Attribute>,
}

/// A request's one entry, its one scope and its items each fill field 2, beside what describes them in field 1.
#[derive(Clone, PartialEq, Message)]
struct Layer {
    #[prost(bytes = "vec", tag = "1")]
    head: Vec<u8>,
    #[prost(bytes = "vec", repeated, tag = "2")]
    items: Vec<Vec<u8>>,
}

#[derive(Clone, PartialEq, Message)]
struct Resource {
    #[prost(message, repeated, tag = "1")]
    attributes: Vec<Attribute>,
}

#[derive(Clone, PartialEq, Message)]
struct Scope {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(string, tag = "2")]
    version: String,
}

/// An `ExportTraceServiceRequest` of spans, or an `ExportMetricsServiceRequest` of metrics.
pub(super) fn request(resource: Vec<Attribute>, items: &[impl Message]) -> Vec<u8> {
    let scope = Scope { name: "countersign".into(), version: env!("CARGO_PKG_VERSION").into() };
    let scoped =
        Layer { head: scope.encode_to_vec(), items: items.iter().map(Message::encode_to_vec).collect() };
    let head = Resource { attributes: resource }.encode_to_vec();
    let entry = Layer { head, items: vec![scoped.encode_to_vec()] };
    Layer { head: entry.encode_to_vec(), items: Vec::new() }.encode_to_vec()
}
