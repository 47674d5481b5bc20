//! The games that travel inside the binary.

use super::game_id;
use crate::error::suggest;

/// The name and bytes of each library that the build script compiled.
pub const BUNDLED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

/// The library of a bundled game, or advice on which id was meant.
pub fn bundled(typed: &str) -> Result<&'static [u8], String> {
    let id = game_id(typed);
    let found = BUNDLED.iter().find(|(name, _)| *name == id).map(|(_, library)| *library);
    found.ok_or_else(|| suggest(&id, BUNDLED.iter().map(|(name, _)| *name)))
}
