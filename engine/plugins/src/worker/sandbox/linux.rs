//! The sandbox on Linux. A protection that the kernel lacks is reported, and is not an error.

use std::path::Path;
use std::{fs, io};

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    RulesetStatus, Scope, path_beneath_rules,
};
use rustix::fs::{FileType, fstat};
use rustix::process::{self, DumpableBehavior, Resource, Signal};
use rustix::thread;

use super::{Confinement, Protections, lower_limit, system_calls};

/// Where the loader finds what a library links to.
const SYSTEM_LIBRARIES: [&str; 7] = [
    "/etc/ld.so.cache",
    "/lib",
    "/lib64",
    "/nix/store",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
];

pub(crate) fn enter(library: &Path, memory: u64, who: Confinement) -> io::Result<Protections> {
    if who == Confinement::Child {
        thread::set_name(c"parlor-worker")?;
        // Have the kernel kill a worker before anything else when the machine runs out of memory.
        _ = fs::write("/proc/self/oom_score_adj", "1000");
        // A worker in an endless loop would never notice that its socket has closed.
        process::set_parent_process_death_signal(Some(Signal::KILL))?;
        hide_memory()?;
    }
    unbuffer_captured_output();
    thread::set_no_new_privs(true)?;
    let cap = address_space().map(|used| lower_limit(Resource::As, used.saturating_add(memory)));
    Ok(Protections {
        memory_cap: matches!(cap, Some(Ok(()))),
        landlock: restrict_files(library).is_ok_and(|status| status != RulesetStatus::NotEnforced),
        seccomp: system_calls::allow_loading(who).is_ok(),
    })
}

/// Forbids the system calls that were only needed to load the library.
pub(crate) fn finish_loading(protections: Protections, who: Confinement) -> io::Result<()> {
    if protections.seccomp {
        system_calls::allow_computing(who).map_err(io::Error::other)?;
    }
    Ok(())
}

/// Restricts a thread that will call a game. It must be started before its process enters the
/// sandbox, which allows no new threads.
pub fn confine_thread() {
    // As in a worker, a kernel without seccomp is no error.
    _ = system_calls::allow_computing(Confinement::Child);
}

/// The C library holds back what is printed to a pipe, and a crash would then lose it.
fn unbuffer_captured_output() {
    if fstat(io::stdout()).is_ok_and(|it| FileType::from_raw_mode(it.st_mode) == FileType::Fifo) {
        // SAFETY: the C library defines this stream, and nothing has used it yet.
        #[allow(unsafe_code)]
        unsafe {
            unsafe extern "C" {
                static stdout: *mut libc::FILE;
            }
            libc::setvbuf(stdout, std::ptr::null_mut(), libc::_IONBF, 0);
        }
    }
}

/// Keeps the user's other processes from tracing this one or reading its memory and environment.
pub(crate) fn hide_memory() -> io::Result<()> {
    Ok(process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?)
}

/// The size of the address space so far. It is not counted against the library's memory limit.
fn address_space() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let size = status.lines().find_map(|line| line.strip_prefix("VmSize:"))?;
    Some(size.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

fn restrict_files(library: &Path) -> Result<RulesetStatus, RulesetError> {
    let readable = SYSTEM_LIBRARIES.iter().map(Path::new).chain([library]);
    let status = Ruleset::default()
        .handle_access(AccessFs::from_all(ABI::V6))?
        .handle_access(AccessNet::from_all(ABI::V6))?
        .scope(Scope::from_all(ABI::V6))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::ReadFile))?
        .restrict_self()?;
    Ok(status.ruleset)
}
