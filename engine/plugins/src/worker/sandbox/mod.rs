//! The sandbox that a worker enters before it runs any of a library's code.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod system_calls;

use std::fs::{self, File};
use std::os::fd::{AsFd, RawFd};
use std::path::Path;
use std::{fmt, io};

#[cfg(target_os = "linux")]
use linux as system;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};
pub use system::confine_thread;
pub(crate) use system::{finish_loading, hide_memory};
#[cfg(not(target_os = "linux"))]
use unsupported as system;

/// Enough for the dynamic loader to open a library and its dependencies.
const MAX_OPEN_FILES: u64 = 16;

/// Who enters the sandbox. The game is allowed the same in both.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Confinement {
    /// A process that exists only to run the game for its parent.
    Child,
    /// The thread of a tool that prints to the user's terminal or file.
    Tool,
}

/// Which of the protections that depend on the kernel are in force.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Protections {
    memory_cap: bool,
    landlock: bool,
    seccomp: bool,
}

impl Protections {
    pub(crate) fn is_complete(self) -> bool {
        self.memory_cap && self.landlock && self.seccomp
    }
}

impl fmt::Display for Protections {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [memory_cap, landlock, seccomp] =
            [self.memory_cap, self.landlock, self.seccomp].map(|on| if on { "on" } else { "off" });
        write!(formatter, "memory cap {memory_cap}, Landlock {landlock}, seccomp {seccomp}")
    }
}

/// Closes the descriptors that were inherited through the engine, and returns the socket. The
/// socket is moved off standard input, where a library might read from it by mistake.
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
pub(crate) fn enter(library: &Path, memory: u64, who: Confinement) -> io::Result<Protections> {
    if who == Confinement::Child {
        lower_limit(Resource::Core, 0)?;
        lower_limit(Resource::Nofile, MAX_OPEN_FILES)?;
        lower_limit(Resource::Nproc, 0)?;
        lower_limit(Resource::Fsize, 0)?;
    }
    system::enter(library, memory, who)
}

fn lower_limit(resource: Resource, limit: u64) -> io::Result<()> {
    let limit = Some(getrlimit(resource).current.map_or(limit, |present| present.min(limit)));
    Ok(setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}

#[cfg(not(target_os = "linux"))]
mod unsupported {
    use std::io;
    use std::path::Path;

    use super::{Confinement, Protections};

    pub(crate) fn enter(_: &Path, _memory: u64, _: Confinement) -> io::Result<Protections> {
        Ok(Protections::default())
    }

    pub(crate) fn finish_loading(_: Protections, _: Confinement) -> io::Result<()> {
        Ok(())
    }

    pub fn confine_thread() {}

    pub(crate) fn hide_memory() -> io::Result<()> {
        Ok(())
    }
}
