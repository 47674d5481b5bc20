//! Loads a script into the interpreter, and runs the script's own tests.

use std::path::Path;

use parlor_abi::{self as abi, script};

use super::load::{extension, open_file};
use super::sink::collect_output;
use super::{CallError, Library, LoadError};

const MAX_REPORT_BYTES: usize = 1024 * 1024;

/// The outcome of a file of tests.
pub struct TestReport {
    /// A line for each test, and a count.
    pub text: String,
    pub failed: u32,
}

impl Library {
    /// Like [`Self::open`], for a script. A process can load only one.
    pub(crate) fn open_script(
        interpreter: &Path,
        name: &str,
        source: &[u8],
        digest: &str,
    ) -> Result<Self, LoadError> {
        let interpreter = open_file(interpreter)?;
        // SAFETY: the interpreter is this engine's own, and gives the symbols these types.
        let exports = unsafe {
            let load = interpreter.get::<script::LoadFn>(script::LOAD_SYMBOL);
            load.and_then(|load| {
                Ok((*load, *interpreter.get::<script::TestFn>(script::TEST_SYMBOL)?))
            })
        };
        let (load, test) = exports.map_err(|error| LoadError::Unopenable(error.to_string()))?;
        let mut table = std::ptr::null();
        let loaded = collect_output("load", 0, |out| {
            // SAFETY: the texts outlive the call.
            table = unsafe { load(text(name.as_bytes()), text(source), out) };
            if table.is_null() { abi::INVALID } else { abi::OK }
        });
        loaded.map_err(|why| LoadError::Script(why.to_string()))?;
        // SAFETY: the interpreter returns a table as the header has it.
        let mut library = unsafe { Self::from_table(table, digest)? };
        library.description.abilities.script = true;
        library.run_tests = Some(test);
        // SAFETY: the table is the interpreter's, which gives that extension this type.
        library.audit = unsafe { extension(&*table, script::EXTENSION_AUDIT) };
        Ok(library)
    }

    /// If this is a script, each later call is repeated in a newer copy of it, and is a fault if
    /// the answers differ.
    pub fn begin_audit(&self) {
        if let Some(begin) = self.audit.and_then(|audit| audit.begin) {
            // SAFETY: the function takes nothing, and the interpreter is never unloaded.
            unsafe { begin() }
        }
    }

    /// Whether this is a script that has secrets, but no `sample()` of its own.
    pub fn lacks_sample(&self) -> bool {
        self.audit.is_some_and(|audit| audit.lacks_sample != 0)
    }

    /// Runs a file of tests on this game, which must be a script.
    pub fn test(&self, name: &str, source: &[u8]) -> Result<TestReport, CallError> {
        let run = self.run_tests.ok_or_else(|| CallError::Invalid("it is not a script".into()))?;
        let mut failed = 0;
        // SAFETY: the texts and `failed` outlive the call.
        let report = collect_output("test", MAX_REPORT_BYTES, |out| unsafe {
            run(text(name.as_bytes()), text(source), &mut failed, out)
        })?;
        Ok(TestReport { text: String::from_utf8_lossy(&report.bytes).into_owned(), failed })
    }
}

/// The interpreter needs no NUL after a text.
fn text(bytes: &[u8]) -> abi::Text {
    abi::Text { data: bytes.as_ptr().cast(), size: bytes.len() }
}
