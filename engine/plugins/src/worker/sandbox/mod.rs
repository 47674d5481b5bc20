//! What a worker gives up before it runs any of a library's code.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod system_calls;

use std::fs::{self, File};
use std::os::fd::{AsFd, RawFd};
use std::path::Path;
use std::{fmt, io};

#[cfg(not(target_os = "linux"))]
use elsewhere as system;
#[cfg(target_os = "linux")]
use linux as system;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};
pub use system::{finish_loading, hide_memory};

/// Enough for the loader to open a library and what that needs.
const MAX_OPEN_FILES: u64 = 16;

/// The guards that depend on the kernel.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Enforced {
    memory_cap: bool,
    landlock: bool,
    seccomp: bool,
}

impl Enforced {
    pub fn is_complete(self) -> bool {
        self.memory_cap && self.landlock && self.seccomp
    }
}

impl fmt::Display for Enforced {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [memory_cap, landlock, seccomp] =
            [self.memory_cap, self.landlock, self.seccomp].map(|on| if on { "on" } else { "off" });
        write!(formatter, "memory cap {memory_cap}, Landlock {landlock}, seccomp {seccomp}")
    }
}

/// Closes what the engine itself inherited, and moves the socket off standard input, where a
/// library might read by mistake.
pub fn keep_only_socket() -> io::Result<File> {
    let listing = fs::read_dir("/proc/self/fd").or_else(|_| fs::read_dir("/dev/fd"))?;
    let names: Vec<_> = listing.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    // The listing's own descriptor is among the names, and is closed by now.
    for name in names.iter().filter(|name| name.symlink_metadata().is_ok()) {
        let number = name.file_name().and_then(|name| name.to_str()?.parse::<RawFd>().ok());
        if let Some(descriptor @ 3..) = number {
            // SAFETY: it is open, and this new process has no value that owns it.
            #[allow(unsafe_code)]
            unsafe {
                rustix::io::close(descriptor);
            }
        }
    }
    let socket = io::stdin().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    Ok(socket.into())
}

/// Afterwards the process can do little more than load `library` and compute.
pub fn enter(library: &Path, memory: u64) -> io::Result<Enforced> {
    lower(Resource::Core, 0)?;
    lower(Resource::Nofile, MAX_OPEN_FILES)?;
    lower(Resource::Nproc, 0)?;
    lower(Resource::Fsize, 0)?;
    system::enter(library, memory)
}

fn lower(resource: Resource, limit: u64) -> io::Result<()> {
    let limit = Some(getrlimit(resource).current.map_or(limit, |present| present.min(limit)));
    Ok(setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use std::io;
    use std::path::Path;

    use super::Enforced;

    pub fn enter(_library: &Path, _memory: u64) -> io::Result<Enforced> {
        Ok(Enforced::default())
    }

    pub fn finish_loading(_: Enforced) -> io::Result<()> {
        Ok(())
    }

    pub fn hide_memory() -> io::Result<()> {
        Ok(())
    }
}
