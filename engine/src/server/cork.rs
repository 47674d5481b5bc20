//! Buffers a connection's writes until its task has no more work, as `TCP_CORK` would.
//!
//! h2 flushes after every frame of data past 256 bytes. A move's answer, its trailers and its event
//! would then be three system calls and three packets. Buffered, they are one.

use std::io::{Error, IoSlice, Result};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite, BufWriter, ReadBuf};
use tower::BoxError;

const BUFFER_BYTES: usize = 4096;

/// A socket that is flushed by [`Corked::drive`], and ignores any other flush.
pub struct Corked<T>(Arc<Mutex<BufWriter<T>>>);

impl<T: AsyncWrite + Unpin> Corked<T> {
    /// Returns two handles to the socket: one for the connection, and one for [`Self::drive`].
    pub fn pair(socket: T) -> (Self, Self) {
        let shared = Arc::new(Mutex::new(BufWriter::with_capacity(BUFFER_BYTES, socket)));
        (Self(shared.clone()), Self(shared))
    }

    /// Polls the connection, and then sends what it wrote.
    pub fn drive<E: Into<BoxError>>(
        &self,
        connection: Pin<&mut impl Future<Output = std::result::Result<(), E>>>,
        context: &mut Context<'_>,
    ) -> Poll<Result<()>> {
        let progress = connection.poll(context).map_err(Error::other);
        match Pin::new(&mut *self.0.lock()).poll_flush(context) {
            Poll::Ready(Err(error)) if progress.is_pending() => Poll::Ready(Err(error)),
            _ => progress,
        }
    }
}

impl<T: AsyncRead + AsyncWrite + Unpin> AsyncRead for Corked<T> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<Result<()>> {
        Pin::new(&mut *self.0.lock()).poll_read(context, buffer)
    }
}

impl<T: AsyncWrite + Unpin> AsyncWrite for Corked<T> {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<Result<usize>> {
        Pin::new(&mut *self.0.lock()).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<Result<usize>> {
        Pin::new(&mut *self.0.lock()).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        Pin::new(&mut *self.0.lock()).poll_shutdown(context)
    }
}
