//! The runner: a child process that loads the game and checks the positions that each job asks for.

mod actions;
mod cycles;
mod history;
mod moves;
mod position;
mod traversal;
mod under_test;

use std::io::{self, BufReader};

pub(crate) use actions::{LOOKING_AHEAD, STEPS_NAMED};
pub(crate) use history::History;
pub(crate) use moves::{Listed, random_order};
use parlor_plugins::worker::{LoadSpec, confine_thread, keep_only_socket};
pub(crate) use position::Position;
pub(crate) use under_test::GameUnderTest;

use super::checks;
use super::wire::{self, Job, Report};

/// How many threads the `threads` check has.
const THREADS: usize = 4;

/// Runs the jobs that arrive on standard input, which must be a socket, until it is closed. The
/// game is in the same sandbox as in an engine's worker.
pub fn serve(spec: &LoadSpec) -> io::Result<()> {
    let socket = keep_only_socket()?;
    start_threads()?;
    let sandbox = spec.enter_sandbox()?;
    wire::send(&socket, &Report::Alive)?;
    let library = match sandbox.load()? {
        Ok(library) => library,
        Err(error) => return wire::send(&socket, &Report::Failed(error.to_string())),
    };
    if let Err(why) = checks::description(library.description()) {
        return wire::send(&socket, &Report::Failed(why.to_string()));
    }
    wire::send(&socket, &Report::Loaded(library.description().clone()))?;
    library.begin_audit();
    let mut jobs = BufReader::new(&socket);
    while let Ok(job) = rmp_serde::from_read::<_, Job>(&mut jobs) {
        let under_test = GameUnderTest::new(&library, &socket, job.trace);
        let report = traversal::run_job(&under_test, &job);
        wire::send(&socket, &report.unwrap_or_else(|why| Report::Failed(format!("{why:#}"))))?;
    }
    Ok(())
}

/// Starts Rayon's global pool now, because the sandbox allows no new threads.
fn start_threads() -> io::Result<()> {
    let pool = rayon_core::ThreadPoolBuilder::new().num_threads(THREADS);
    pool.build_global().map_err(io::Error::other)?;
    rayon_core::broadcast(|_| confine_thread());
    Ok(())
}
