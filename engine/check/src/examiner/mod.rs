//! The child process: it loads the game, and visits the positions that each job asks for.

mod position;
mod routes;
mod subject;
mod trail;

use std::io::{self, BufReader};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;

use parlor_plugins::Library;
pub use position::{Position, Who};
use rustix::process::{Resource, Rlimit, setrlimit};
pub use subject::Subject;
pub use trail::Trail;

use super::checks;
use super::wire::{self, Job, Note};

/// A game that hoards memory crashes here before the machine suffers.
const MAX_MEMORY_BYTES: u64 = 1 << 30;

/// Takes jobs from the socket that is standard input, until that closes.
pub fn serve(library: &Path) -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    confine();
    wire::send(&socket, &Note::Alive)?;
    let library = match Library::open(library, "") {
        Ok(library) => library,
        Err(error) => return wire::send(&socket, &Note::Failed(error.to_string())),
    };
    if let Err(why) = checks::description(library.description()) {
        return wire::send(&socket, &Note::Failed(why.to_string()));
    }
    wire::send(&socket, &Note::Loaded(library.description().clone()))?;
    let mut jobs = BufReader::new(&socket);
    while let Ok(job) = rmp_serde::from_read::<_, Job>(&mut jobs) {
        let subject = Subject::new(&library, &socket, job.trace);
        let note = routes::travel(&subject, &job);
        wire::send(&socket, &note.unwrap_or_else(|why| Note::Failed(format!("{why:#}"))))?;
    }
    Ok(())
}

/// A limit that cannot be set is already lower.
fn confine() {
    for (resource, most) in [(Resource::Core, 0), (Resource::Data, MAX_MEMORY_BYTES)] {
        _ = setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
    }
    // Otherwise a game in an endless loop would outlive a kit that is killed.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL));
}
