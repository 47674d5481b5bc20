//! Guesses which of the sandbox's restrictions made a library fail.
//!
//! The sandbox only makes a system call fail, and what a library does then is up to it. So the
//! evidence is the text of the failure, and the names that the library's file contains.

use memchr::memmem;

const MISSING_LIBRARY: &str = "a plugin can link only to libraries in the system's folders, such \
    as /usr/lib and /usr/local/lib, so link this one statically";
const GO: &str = "it is written in Go, whose runtime needs threads, and the sandbox forbids them";
const PYTHON: &str = "it embeds CPython, which needs files, and the sandbox forbids them";
const THREADS: &str = "it has code to start a thread, which the sandbox forbids";
const FILES: &str =
    "it has code to open a file, which the sandbox forbids, so compile its data into the library";

const THREAD_SYMBOLS: [&str; 4] =
    ["\0pthread_create\0", "\0thrd_create\0", "_M_start_thread", "\0GOMP_parallel\0"];
const FILE_SYMBOLS: [&str; 7] = [
    "\0fopen\0",
    "\0fopen64\0",
    "\0open\0",
    "\0openat\0",
    "\0opendir\0",
    "basic_ifstream",
    "basic_filebuf",
];
/// How Rust's standard library reports a forbidden call.
const REFUSALS: [&str; 3] = ["PermissionDenied", "(os error 1)", "(os error 13)"];

/// A possible cause of a failure of this library, if the sandbox may be behind it.
pub(crate) fn possible_cause(library: &[u8], failure: &str) -> Option<String> {
    let has = |name: &str| memmem::find(library, name.as_bytes()).is_some();
    if failure.contains("cannot open shared object file") {
        return Some(MISSING_LIBRARY.into());
    } else if has(" Go buildinf:") {
        return Some(GO.into());
    } else if has("\0Py_Initialize") {
        return Some(PYTHON.into());
    }
    let symbols = dynamic_symbols(library);
    let imports = |name: &str| memmem::find(symbols, name.as_bytes()).is_some();
    let threads = THREAD_SYMBOLS.into_iter().any(imports);
    // Every Rust library has open64(), for backtraces.
    let files = FILE_SYMBOLS.into_iter().any(imports)
        || imports("\0open64\0") && !has("/rustc/")
        || !threads && REFUSALS.iter().any(|words| failure.contains(words));
    let causes =
        Vec::from_iter(files.then_some(FILES).into_iter().chain(threads.then_some(THREADS)));
    (!causes.is_empty()).then(|| causes.join("; "))
}

/// The start of a library, up to the end of the names that it imports and exports. Linkers put those
/// first. Later parts, such as debugging information, name many functions that it never calls.
fn dynamic_symbols(library: &[u8]) -> &[u8] {
    let entry = memmem::find(library, parlor_abi::ENTRY_SYMBOL.as_bytes());
    let end = entry.and_then(|entry| Some(entry + memmem::find(&library[entry..], b"\0\0")?));
    &library[..end.map_or(0, |end| end + 1)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_runtime_is_named_before_the_calls_that_it_makes() {
        let cause = |library: &[u8]| possible_cause(library, "it crashed").unwrap();
        assert_eq!(cause(b"\0pthread_create\0\xff Go buildinf:"), GO);
        assert_eq!(cause(b"\0fopen\0Py_InitializeEx\0"), PYTHON);
    }

    #[test]
    fn a_rust_library_is_suspected_only_if_its_failure_tells_of_a_refusal() {
        let library = b"\0open64\0parlor_game\0\0/rustc/\0open\0pthread_create\0";
        assert_eq!(possible_cause(library, "index out of bounds"), None);
        assert_eq!(
            possible_cause(library, "Os { code: 1, kind: PermissionDenied }").unwrap(),
            FILES
        );
    }
}
