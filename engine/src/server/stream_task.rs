//! Runs each HTTP/2 stream, and each HTTP/1.1 connection, as a task that can be reset.
//!
//! hyper does not poll a reply's body while the client gives it no room. So a body cannot time out
//! by itself, and asks its task to end instead. That resets the stream, or closes the connection.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;

use tokio::time::{Instant, Sleep, sleep_until};

#[derive(Clone, Copy)]
enum Reset {
    At(Instant),
    Never,
}

tokio::task_local! {
    static ASKED: Cell<Option<Reset>>;
}

/// Resets the stream that is being served, unless it ends or asks again before then.
pub fn reset_at(time: Instant) {
    _ = ASKED.try_with(|asked| asked.set(Some(Reset::At(time))));
}

/// An HTTP/1.1 connection goes on to other calls once a reply is sent.
pub fn cancel_reset() {
    _ = ASKED.try_with(|asked| asked.set(Some(Reset::Never)));
}

pub fn resettable<F: Future<Output = ()>>(stream: F) -> impl Future<Output = ()> {
    // Boxed, or the task would have room for the stream twice.
    let mut stream = Box::pin(stream);
    // Most streams end at once, and never need the timer.
    let mut timer: Option<Pin<Box<Sleep>>> = None;
    let run = poll_fn(move |context| {
        if stream.as_mut().poll(context).is_ready() {
            return Poll::Ready(());
        }
        match ASKED.with(Cell::take) {
            Some(Reset::At(time)) => timer = Some(Box::pin(sleep_until(time))),
            Some(Reset::Never) => timer = None,
            None => {}
        }
        timer.as_mut().map_or(Poll::Pending, |timer| timer.as_mut().poll(context))
    });
    ASKED.scope(Cell::new(None), run)
}

#[derive(Clone)]
pub struct StreamExecutor;

impl<F: Future<Output = ()> + Send + 'static> hyper::rt::Executor<F> for StreamExecutor {
    fn execute(&self, stream: F) {
        tokio::spawn(resettable(stream));
    }
}
