//! The exports of the JavaScript interpreter, which the engine embeds. They are no part of the ABI.

use crate::{Game, Out, Status, Text};

/// The name of the function whose type is [`LoadFn`].
pub const LOAD_SYMBOL: &str = "parlor_script";

/// Takes a script's file name and source, and returns the table of its game, or null with an
/// explanation. A process can load one script. The texts are copied.
pub type LoadFn = unsafe extern "C" fn(Text, Text, *const Out) -> *const Game;

/// The name of the function whose type is [`TestFn`].
pub const TEST_SYMBOL: &str = "parlor_script_test";

/// Takes a test file's name and source, and runs its tests on the script that was loaded. Writes a
/// report, and sets the number of tests that failed. Refuses a file that does not load.
pub type TestFn = unsafe extern "C" fn(Text, Text, *mut u32, *const Out) -> Status;

pub const EXTENSION_AUDIT: &str = "parlor.script-audit/1";

/// What the conformance kit needs of a script.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Audit {
    /// 1 if the game has secrets and no `sample`, so that its samples hide nothing from the kit.
    pub lacks_sample: u32,
    /// From now on, each call is repeated in a newer copy of the script, and is a fault if the
    /// answers differ. That finds state which a script keeps where nothing else can see it.
    pub begin: Option<unsafe extern "C" fn()>,
}
