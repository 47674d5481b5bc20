//! The library's exports, and its only unsafe code.

mod boundary;
mod calls;
mod extensions;
pub mod runtime;
mod table;

use std::ptr::null;
use std::sync::OnceLock;

use boundary::{bytes, respond};
use parlor_abi::{self as abi, Out, Status, Text};

use crate::error::{Error, Result};
use crate::interpreter::Source;
use crate::script::Script;
use crate::tester;

/// The table's functions have no argument that could say which script is meant.
static SCRIPT: OnceLock<Script> = OnceLock::new();

fn script() -> Result<&'static Script> {
    SCRIPT.get().ok_or_else(|| Error::Fault("no script is loaded".into()))
}

const _: abi::script::LoadFn = parlor_script;
const _: abi::script::TestFn = parlor_script_test;

#[unsafe(no_mangle)]
unsafe extern "C" fn parlor_script(name: Text, source: Text, out: *const Out) -> *const abi::Game {
    // SAFETY: the host lends the texts for the call.
    let (name, source) = unsafe { (bytes(name), bytes(source)) };
    let mut game = null();
    let load = || {
        let loaded = Script::load(Source::new(name, source)?)?;
        SCRIPT
            .set(loaded)
            .map_err(|_| Error::Fault("a process can load only one script".into()))?;
        game = table::leak(&script()?.manifest);
        Ok("")
    };
    // SAFETY: `out` is the call's output.
    unsafe { respond(out, load) };
    game
}

#[unsafe(no_mangle)]
unsafe extern "C" fn parlor_script_test(
    name: Text,
    source: Text,
    failed: *mut u32,
    out: *const Out,
) -> Status {
    // SAFETY: the host lends the texts and `failed` for the call.
    let (name, source, failed) = unsafe { (bytes(name), bytes(source), &mut *failed) };
    let run = || {
        let report = tester::run(script()?, &Source::new(name, source)?)?;
        *failed = report.failed;
        Ok(report.text)
    };
    // SAFETY: `out` is the call's output.
    unsafe { respond(out, run) }
}
