//! How much callers may ask for. `docs/operators/limits.md` describes each limit.

use std::num::NonZeroU32;

/// A move, an option's value or a reason. These two are fixed, since games rely on them.
pub const NOTE_CHARS: usize = 1000;
pub const POSITION_CHARS: usize = 8192;

/// The setting of each is its name after `max_`. A refusal names that setting.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits {
    pub message_bytes: usize,
    pub file_bytes: usize,
    pub name_chars: usize,
    pub label_chars: usize,
    pub explored_moves: usize,
    pub session_events: u64,
    /// Sessions that have not ended.
    pub tenant_sessions: u64,
    pub watchers: usize,
    /// A second, for each session or tenant.
    pub hint_rate: NonZeroU32,
    /// A second, for each tenant.
    pub call_rate: Option<NonZeroU32>,
    pub connections: usize,
    pub calls_in_flight: usize,
    pub bytes_in_flight: usize,
}

impl Default for Limits {
    fn default() -> Self {
        crate::settings::default_limits()
    }
}
