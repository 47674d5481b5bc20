//! The games that are embedded in the binary. They are here, and not in `parlor_plugins`, so that
//! editing a game does not recompile that crate.

use parlor_core::error::suggest;
use parlor_core::registry::game_id;

/// The name and bytes of each library that the build script compiled.
pub const BUNDLED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

/// The library that runs scripts. It is not a game by itself.
pub const INTERPRETER: &[u8] = include!(concat!(env!("OUT_DIR"), "/interpreter.rs"));

/// The library of a bundled game, or advice on which id was meant.
pub fn bundled(typed: &str) -> Result<&'static [u8], String> {
    let id = game_id(typed);
    let found = BUNDLED.iter().find(|(name, _)| *name == id).map(|(_, library)| *library);
    found.ok_or_else(|| suggest(&id, BUNDLED.iter().map(|(name, _)| *name)))
}
