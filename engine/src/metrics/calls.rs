//! The metrics of one gRPC method. Each series is looked up once, and then kept.

use std::sync::OnceLock;
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::histogram::Histogram;
use tonic::Code;

use super::{CALL_SECONDS, CALLS};

const CODE_NAMES: [&str; 17] = [
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
];

pub fn code_name(code: Code) -> &'static str {
    CODE_NAMES[code as usize]
}

pub struct MethodMetrics {
    method: &'static str,
    by_code: [OnceLock<Counter>; CODE_NAMES.len()],
    seconds: OnceLock<Histogram>,
}

impl MethodMetrics {
    pub fn new(method: &'static str) -> Self {
        Self { method, by_code: Default::default(), seconds: OnceLock::new() }
    }

    /// Records the time until the answer was ready or, for a stream, until it began.
    pub fn answered(&self, after: Duration) {
        let series = || CALL_SECONDS.get_or_create_owned(&[("method", self.method)]);
        self.seconds.get_or_init(series).observe(after.as_secs_f64());
    }

    pub fn ended(&self, code: Code) {
        let labels = [("method", self.method), ("code", code_name(code))];
        let series = || CALLS.get_or_create_owned(&labels);
        self.by_code[code as usize].get_or_init(series).inc();
    }
}
