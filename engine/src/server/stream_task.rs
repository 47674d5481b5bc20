//! Runs each HTTP/2 stream as a task that can be reset.
//!
//! hyper does not poll a reply's body while the client gives it no room. So a body cannot time out
//! by itself, and asks its task to end instead. h2 then resets the stream.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;

use tokio::time::{Instant, Sleep, sleep_until};

tokio::task_local! {
    static RESET_AT: Cell<Option<Instant>>;
}

/// Resets the stream that is being served, unless it ends or asks again before then. It does
/// nothing under HTTP/1.1, where a connection has only one call at a time.
pub fn reset_at(time: Instant) {
    _ = RESET_AT.try_with(|reset_at| reset_at.set(Some(time)));
}

#[derive(Clone)]
pub struct StreamExecutor;

impl<F: Future<Output = ()> + Send + 'static> hyper::rt::Executor<F> for StreamExecutor {
    fn execute(&self, stream: F) {
        // Boxed, or the task would have room for the stream twice.
        let mut stream = Box::pin(stream);
        // Most streams end at once, and never need the timer.
        let mut timer: Option<Pin<Box<Sleep>>> = None;
        let run = poll_fn(move |context| {
            if stream.as_mut().poll(context).is_ready() {
                return Poll::Ready(());
            }
            if let Some(time) = RESET_AT.with(Cell::take) {
                timer = Some(Box::pin(sleep_until(time)));
            }
            timer.as_mut().map_or(Poll::Pending, |timer| timer.as_mut().poll(context))
        });
        tokio::spawn(RESET_AT.scope(Cell::new(None), run));
    }
}
