//! Counts the bytes of one reply that hyper and h2 hold, and limits them.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::task::{Context, Poll};

use bytes::Bytes;
use futures_util::task::AtomicWaker;
use parlor_core::budget::{Account, Reservation};

/// Every stream may have this much queued outside the budget. So a client that reads goes on,
/// however many others do not.
pub const FREE_BYTES: usize = 4 * 1024;
const MAX_PIECE_BYTES: usize = 32 * 1024;
const MAX_QUEUED_BYTES: usize = 64 * 1024;

#[derive(Default)]
pub struct SendQueue {
    bytes: AtomicUsize,
    body: AtomicWaker,
}

/// Leave to queue this many bytes.
pub struct Room {
    pub bytes: usize,
    _reservation: Option<Reservation>,
}

impl SendQueue {
    /// Room for as much of `wanted` as may be queued now.
    pub fn poll_room(&self, context: &Context, wanted: usize, budget: &Account) -> Poll<Room> {
        self.room(wanted, budget).map_or_else(
            || {
                self.body.register(context.waker());
                self.room(wanted, budget).map_or(Poll::Pending, Poll::Ready)
            },
            Poll::Ready,
        )
    }

    pub fn room(&self, wanted: usize, budget: &Account) -> Option<Room> {
        let (queued, bytes) = (self.bytes.load(SeqCst), wanted.min(MAX_PIECE_BYTES));
        let is_worth_asking = queued + bytes > FREE_BYTES && queued + bytes <= MAX_QUEUED_BYTES;
        match is_worth_asking.then(|| budget.try_reserve(bytes)).flatten() {
            Some(reservation) => Some(Room { bytes, _reservation: Some(reservation) }),
            None => {
                let bytes = bytes.min(FREE_BYTES);
                (queued + bytes <= FREE_BYTES).then_some(Room { bytes, _reservation: None })
            }
        }
    }

    /// The piece counts as queued until the connection drops it. It must not be a part of a larger
    /// buffer, which it would keep alive.
    pub fn push(self: &Arc<Self>, bytes: Bytes, _room: Room) -> Bytes {
        self.bytes.fetch_add(bytes.len(), SeqCst);
        Bytes::from_owner(Piece { bytes, queue: self.clone(), _room })
    }
}

struct Piece {
    bytes: Bytes,
    queue: Arc<SendQueue>,
    _room: Room,
}

impl AsRef<[u8]> for Piece {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        self.queue.bytes.fetch_sub(self.bytes.len(), SeqCst);
        self.queue.body.wake();
    }
}
