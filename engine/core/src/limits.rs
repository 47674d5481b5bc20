//! The limits on text that are not settings, because games rely on them.

/// The most characters in a move, an option's value or a reason.
pub const NOTE_CHARS: usize = 1000;
/// The most characters in a position.
pub const POSITION_CHARS: usize = 8192;
