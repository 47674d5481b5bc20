//! The runner: a child process that loads the game and checks the positions that each job asks for.

mod history;
mod position;
mod traversal;
mod under_test;

use std::io::{self, BufReader};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;

pub(crate) use history::History;
use parlor_plugins::Library;
pub(crate) use position::{Label, Position};
use rustix::process::{Resource, Rlimit, setrlimit};
pub(crate) use under_test::GameUnderTest;

use super::checks;
use super::wire::{self, Job, Report};

/// A game that allocates without limit crashes at this size, before the machine runs out of memory.
const MAX_MEMORY_BYTES: u64 = 1 << 30;

/// Runs the jobs that arrive on standard input, which must be a socket, until it is closed.
pub fn serve(library: &Path) -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    limit_resources();
    wire::send(&socket, &Report::Alive)?;
    let library = match Library::open(library, "") {
        Ok(library) => library,
        Err(error) => return wire::send(&socket, &Report::Failed(error.to_string())),
    };
    if let Err(why) = checks::description(library.description()) {
        return wire::send(&socket, &Report::Failed(why.to_string()));
    }
    wire::send(&socket, &Report::Loaded(library.description().clone()))?;
    let mut jobs = BufReader::new(&socket);
    while let Ok(job) = rmp_serde::from_read::<_, Job>(&mut jobs) {
        let under_test = GameUnderTest::new(&library, &socket, job.trace);
        let report = traversal::run_job(&under_test, &job);
        wire::send(&socket, &report.unwrap_or_else(|why| Report::Failed(format!("{why:#}"))))?;
    }
    Ok(())
}

/// Limits this process's resources. Errors are ignored: they mean that a limit is already lower.
fn limit_resources() {
    for (resource, limit) in [(Resource::Core, 0), (Resource::Data, MAX_MEMORY_BYTES)] {
        _ = setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) });
    }
    // Otherwise a game in an endless loop would outlive a kit that is killed.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL));
}
