//! The budgets that callers share, and one caller's accounts in them.

use std::sync::Arc;

use parking_lot::Mutex;
use parlor_core::budget::{Account, Budget, Reservation};
use parlor_core::error::{Limit, Reason, Refusal, Result};
use tokio::sync::Semaphore;

use super::pacer::{Pacer, Pacers};
use super::unsent::{Unsent, UnsentBudgets};
use crate::limits::Limits;

/// Smaller requests are limited only by their number, so moves go on while imports are shed.
pub const LARGE_REQUEST_BYTES: usize = 8 * 1024;
/// The calls to open routes that may be under way. Probes must work however low the settings are.
const MAX_OPEN_ROUTE_CALLS: usize = 10_000;
/// Each reflection stream may hold a few large replies in its own queue.
const MAX_REFLECTION_STREAMS: usize = 256;
/// Each stalled `Play` stream may hold a message and a flow-control window of requests.
const STALLED_STREAM_BYTES: usize = 640 * 1024;
/// A page is in no budget while it is read and built, so a caller's other lists wait their turn.
const MAX_LISTS_AT_ONCE: usize = 8;

pub(super) struct Budgets {
    with_key: Pool,
    without_key: Pool,
    open_routes: Pool,
    /// Streams can stall for longer than single calls, so they get only a part of any pool's bytes.
    stream_bytes: Budget<()>,
    stalled_streams: Budget<()>,
    pub reflection_streams: Account,
    connections: Budget<()>,
    unsent: UnsentBudgets,
    pacers: Pacers,
}

/// Each pool has limits of its own, so that callers without a key cannot crowd out a backend.
struct Pool {
    limit: usize,
    calls: Budget<()>,
    /// The calls that are kept back for requests that arrive at once. Connections share them.
    spare_calls: Budget<()>,
    bytes: Budget<()>,
}

impl Pool {
    fn of_tenants(limit: usize, bytes: usize) -> Self {
        let (calls, spare_calls) = (Budget::new(limit, true), Budget::new(0, true));
        Self { limit, calls, spare_calls, bytes: Budget::new(bytes, true) }
    }

    /// Nothing tells such callers apart, and a player must still be able to move among a crowd
    /// that opens calls and stalls. So a quarter of the calls are spare.
    fn of_strangers(limit: usize, bytes: Budget<()>) -> Self {
        let spare = limit / 4;
        let (calls, spare_calls) = (Budget::new(limit - spare, false), Budget::new(spare, true));
        Self { limit, calls, spare_calls, bytes }
    }
}

impl Budgets {
    pub fn new(limits: &Limits, has_tenants: bool) -> Self {
        let (calls, bytes) = (limits.calls_in_flight, limits.bytes_in_flight);
        let bytes = bytes.max(limits.message_bytes);
        Self {
            with_key: Pool::of_tenants(calls, bytes),
            without_key: Pool::of_strangers(calls, Budget::new(bytes, has_tenants)),
            open_routes: Pool::of_strangers(MAX_OPEN_ROUTE_CALLS, Budget::new(0, false)),
            stream_bytes: Budget::new((bytes / 2).max(limits.message_bytes), true),
            stalled_streams: Budget::new((bytes / 4 / STALLED_STREAM_BYTES).max(1), true),
            reflection_streams: Budget::<()>::new(MAX_REFLECTION_STREAMS, false).unnamed_account(),
            connections: Budget::new(limits.connections, has_tenants),
            unsent: UnsentBudgets::new(limits.unsent_bytes, has_tenants),
            pacers: Pacers::default(),
        }
    }

    pub fn for_tenant(&self) -> Share {
        self.share_of(&self.with_key)
    }

    pub fn for_keyless(&self) -> Share {
        self.share_of(&self.without_key)
    }

    pub fn for_open_routes(&self) -> Share {
        self.share_of(&self.open_routes)
    }

    /// One connection's part of the share of all callers without a key.
    pub fn for_keyless_connection(&self, keyless: &Share) -> Share {
        Self::for_connection(&self.without_key, keyless)
    }

    pub fn for_open_routes_connection(&self, open_routes: &Share) -> Share {
        Self::for_connection(&self.open_routes, open_routes)
    }

    fn for_connection(pool: &Pool, all: &Share) -> Share {
        let (spare_calls, bytes) =
            (pool.spare_calls.unnamed_account(), pool.bytes.unnamed_account());
        Share { spare_calls, bytes, ..all.clone() }
    }

    fn share_of(&self, pool: &Pool) -> Share {
        Share {
            call_limit: pool.limit,
            calls: pool.calls.unnamed_account(),
            spare_calls: pool.spare_calls.unnamed_account(),
            bytes: pool.bytes.unnamed_account(),
            stream_bytes: self.stream_bytes.unnamed_account(),
            stalled_streams: self.stalled_streams.unnamed_account(),
            connections: self.connections.unnamed_account(),
            unsent: Arc::new(self.unsent.account()),
            pacer: Arc::new(self.pacers.add()),
            lists: Arc::new(Semaphore::new(MAX_LISTS_AT_ONCE)),
        }
    }
}

/// The accounts of a tenant, or of the callers without a key. Clones share them.
#[derive(Clone)]
pub struct Share {
    call_limit: usize,
    calls: Account,
    spare_calls: Account,
    bytes: Account,
    stream_bytes: Account,
    stalled_streams: Account,
    pub connections: Account,
    pub unsent: Arc<Unsent>,
    pub pacer: Arc<Pacer>,
    pub lists: Arc<Semaphore>,
}

/// How long a call may keep its place among the calls in flight.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallLength {
    Brief,
    /// It streams requests, or carries a file.
    Long,
}

/// One call's place among the calls in flight, which is released on drop.
#[must_use]
pub struct Permit {
    call: Mutex<Option<Reservation>>,
    /// If so, the engine is crowded, and has little patience with this call's client.
    pub is_spare: bool,
}

impl Permit {
    fn new(call: Reservation, is_spare: bool) -> Self {
        Self { call: Mutex::new(Some(call)), is_spare }
    }

    /// Gives the place up before the call ends.
    pub fn release(&self) {
        self.call.lock().take();
    }
}

/// A request's part of the bytes in flight, which is released on drop.
#[must_use]
#[derive(Default)]
pub struct RequestBytes {
    _all: Option<Reservation>,
    _of_streams: Option<Reservation>,
}

impl Share {
    pub(super) fn reserve_call(&self, length: CallLength) -> Result<Permit> {
        if let Some(call) = self.calls.try_reserve(1) {
            return Ok(Permit::new(call, false));
        }
        let spare = (length == CallLength::Brief).then(|| self.spare_calls.try_reserve(1));
        spare.flatten().map(|call| Permit::new(call, true)).ok_or_else(|| self.crowded())
    }

    pub fn crowded(&self) -> Refusal {
        let why = format!("this caller has its share of the {} calls under way", self.call_limit);
        Reason::Overloaded.because(why).with_limit(Limit::CallsInFlight)
    }

    /// Counts a request of this size, or sheds it.
    pub fn reserve_request(&self, bytes: usize) -> Result<RequestBytes> {
        if bytes <= LARGE_REQUEST_BYTES {
            return Ok(RequestBytes::default());
        }
        Ok(RequestBytes { _all: Some(self.reserve_in(&self.bytes, bytes)?), _of_streams: None })
    }

    pub fn reserve_stream_message(&self, bytes: usize) -> Result<RequestBytes> {
        let mut reserved = self.reserve_request(bytes)?;
        if bytes > LARGE_REQUEST_BYTES {
            reserved._of_streams = Some(self.reserve_in(&self.stream_bytes, bytes)?);
        }
        Ok(reserved)
    }

    /// Lets a `Play` stream keep its requests while its client does not read the answers.
    pub fn reserve_stalled_stream(&self) -> Result<Reservation> {
        self.stalled_streams.try_reserve(1).ok_or_else(|| {
            let why = "too many streams send calls without reading their answers";
            Reason::Overloaded.because(why).with_limit(Limit::BytesInFlight)
        })
    }

    fn reserve_in(&self, account: &Account, bytes: usize) -> Result<Reservation> {
        account.try_reserve(bytes).ok_or_else(|| {
            let limit = self.bytes.limit();
            let why = format!("large requests under way would pass their share of {limit} bytes");
            Reason::Overloaded.because(why).with_limit(Limit::BytesInFlight)
        })
    }
}
