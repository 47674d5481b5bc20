//! What each log line says about the call that it belongs to.
//!
//! This is plain data in a task-local, since a `tracing` span would cost every call an
//! allocation and formatting, logged or not.

use std::cell::Cell;

use data_encoding::HEXLOWER;

tokio::task_local! {
    static CALL: Cell<CallContext>;
}

const SESSION_ID_BYTES: usize = 20;

#[derive(Clone, Copy)]
pub struct CallContext {
    method: &'static str,
    trace_id: Option<[u8; 16]>,
    session: Option<[u8; SESSION_ID_BYTES]>,
}

impl CallContext {
    pub fn new(method: &'static str, traceparent: Option<&[u8]>) -> Self {
        Self { method, trace_id: traceparent.and_then(trace_id), session: None }
    }

    pub fn current() -> Option<Self> {
        CALL.try_with(Cell::get).ok()
    }

    /// Marks the lines that `work` logs, and keeps the session that it notes.
    pub fn around<T>(&mut self, work: impl FnOnce() -> T) -> T {
        CALL.sync_scope(Cell::new(*self), || {
            let outcome = work();
            *self = CALL.with(Cell::get);
            outcome
        })
    }
}

/// Marks the rest of this call's log lines with its session. Outside a call it does nothing.
pub fn note_session(id: &str) {
    let session = id.as_bytes().try_into().ok();
    _ = CALL.try_with(|call| call.set(CallContext { session, ..call.get() }));
}

/// The fields of the call that is running, if one is.
pub(super) fn fields() -> Vec<(&'static str, String)> {
    let Some(call) = CallContext::current() else { return Vec::new() };
    let mut fields = vec![("method", call.method.to_owned())];
    fields.extend(call.session.map(|id| ("session", String::from_utf8_lossy(&id).into())));
    fields.extend(call.trace_id.map(|id| ("trace_id", HEXLOWER.encode(&id))));
    fields
}

/// A W3C `traceparent` is `VERSION-TRACE-PARENT-FLAGS`. A malformed one is to be ignored.
fn trace_id(header: &[u8]) -> Option<[u8; 16]> {
    let mut parts = header.split(|&byte| byte == b'-');
    let [version, trace, parent, flags] = std::array::from_fn(|_| parts.next().unwrap_or_default());
    if [version, trace, parent, flags].map(<[u8]>::len) != [2, 32, 16, 2] || version == b"ff" {
        return None;
    }
    let mut id = [0; 16];
    HEXLOWER.decode_mut(trace, &mut id).ok()?;
    (id != [0; 16]).then_some(id)
}
