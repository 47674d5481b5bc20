//! Collects what a game writes during one call, up to a cap.

use std::cell::Cell;
use std::ffi::c_void;

use parlor_abi as abi;

use super::CallError;

const MAX_MESSAGE_BYTES: usize = 1000;

type Interruption = Box<dyn FnMut()>;

thread_local! {
    static INTERRUPTION: Cell<Option<Interruption>> = const { Cell::new(None) };
}

/// Runs `interruption` whenever a game writes during `call`, before the bytes are copied. The
/// conformance kit uses this to catch a game that shares a buffer between threads.
pub fn interrupting_writes<T>(interruption: impl FnMut() + 'static, call: impl FnOnce() -> T) -> T {
    INTERRUPTION.set(Some(Box::new(interruption)));
    let answer = call();
    INTERRUPTION.set(None);
    answer
}

#[derive(Default)]
pub(crate) struct Output {
    pub bytes: Vec<u8>,
    /// Whether the game wrote past the cap.
    pub overflowed: bool,
}

impl Output {
    /// # Safety
    /// `data` is null or points at `size` bytes.
    unsafe fn append(&mut self, data: *const u8, size: usize, cap: usize) {
        let taken = if data.is_null() { 0 } else { size.min(cap - self.bytes.len()) };
        self.overflowed |= taken < size;
        if taken > 0 {
            // SAFETY: the caller's promise.
            self.bytes.extend_from_slice(unsafe { std::slice::from_raw_parts(data, taken) });
        }
    }
}

struct Sink {
    cap: usize,
    output: Output,
    message: Output,
}

/// Runs `call` with an output buffer of `cap` bytes, and turns its status into a result.
pub(crate) fn collect_output(
    function: &str,
    cap: usize,
    call: impl FnOnce(*const abi::Out) -> abi::Status,
) -> Result<Output, CallError> {
    let mut sink = Sink { cap, output: Output::default(), message: Output::default() };
    let status = call(&abi::Out { host: (&raw mut sink).cast(), write, explain });
    let message = || match String::from_utf8_lossy(&sink.message.bytes).trim() {
        "" => "the game gave no reason".to_owned(),
        text => text.replace(char::is_control, " "),
    };
    match status {
        abi::OK => Ok(sink.output),
        abi::INVALID => Err(CallError::Invalid(message())),
        abi::ILLEGAL => Err(CallError::Illegal(message())),
        abi::FAULT => Err(CallError::Fault(format!("{function}() failed: {}", message()))),
        _ => Err(CallError::Fault(format!("{function}() returned the unknown status {status}"))),
    }
}

unsafe extern "C" fn write(host: *mut c_void, data: *const u8, size: usize) -> i32 {
    if let Some(mut interruption) = INTERRUPTION.take() {
        interruption();
        INTERRUPTION.set(Some(interruption));
    }
    // SAFETY: `host` is the sink that `collect` lent to this call, and `data` the game's bytes.
    unsafe {
        let sink = &mut *host.cast::<Sink>();
        sink.output.append(data, size, sink.cap);
        sink.output.overflowed.into()
    }
}

unsafe extern "C" fn explain(host: *mut c_void, text: *const u8, size: usize) {
    // SAFETY: as in `write`.
    unsafe { (*host.cast::<Sink>()).message.append(text, size, MAX_MESSAGE_BYTES) }
}
