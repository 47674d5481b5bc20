//! The guards that Linux has. Those that a kernel may lack are reported instead of required.

use std::path::Path;
use std::{fs, io};

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    RulesetStatus, Scope, path_beneath_rules,
};
use rustix::process::{self, DumpableBehavior, Resource, Signal};
use rustix::thread;

use super::{Enforced, lower, system_calls};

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

pub fn enter(library: &Path, memory: u64) -> io::Result<Enforced> {
    thread::set_name(c"parlor-worker")?;
    // When the machine runs out of memory, a worker is the cheapest thing to lose.
    _ = fs::write("/proc/self/oom_score_adj", "1000");
    // A worker in an endless loop would never notice that its socket has closed.
    process::set_parent_process_death_signal(Some(Signal::KILL))?;
    thread::set_no_new_privs(true)?;
    let cap = address_space().map(|used| lower(Resource::As, used.saturating_add(memory)));
    hide_memory()?;
    Ok(Enforced {
        memory_cap: matches!(cap, Some(Ok(()))),
        landlock: restrict_files(library).is_ok_and(|status| status != RulesetStatus::NotEnforced),
        seccomp: system_calls::allow_loading().is_ok(),
    })
}

/// Takes away what only the loader needed.
pub fn finish_loading(enforced: Enforced) -> io::Result<()> {
    if enforced.seccomp {
        system_calls::allow_computing().map_err(io::Error::other)?;
    }
    Ok(())
}

/// Keeps the user's other processes from tracing this one or reading its memory and environment.
pub fn hide_memory() -> io::Result<()> {
    Ok(process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?)
}

/// The bytes mapped so far, which are the engine's binary and not the library's doing.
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
