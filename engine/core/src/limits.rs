//! The limits on text that are not settings, because games rely on them.

/// The length of a move, an option's value or a reason.
pub const NOTE_CHARS: usize = 1000;
pub const POSITION_CHARS: usize = 8192;
