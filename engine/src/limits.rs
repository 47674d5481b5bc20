//! The limits that the server and the API enforce. `docs/operators/limits.md` describes each one.

use std::num::NonZeroU32;

/// Each field comes from the setting that has its name with `max_` in front.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits {
    pub message_bytes: usize,
    pub file_bytes: usize,
    pub upload_bytes: usize,
    pub name_chars: usize,
    pub label_chars: usize,
    pub explored_moves: usize,
    /// Calls a second, for each tenant.
    pub call_rate: Option<NonZeroU32>,
    pub connections: usize,
    pub calls_in_flight: usize,
    pub bytes_in_flight: usize,
    pub unsent_bytes: usize,
}
