//! `bench`: plays many sessions at once, and measures the engine.
//!
//! A `slot` plays one session after another and decides which call to send next. A `transport`
//! carries the calls, and a `driver` connects one transport to its slots. All of them run on one
//! thread, which leaves the other cores to the engine.

mod driver;
mod messages;
mod report;
mod run;
mod slot;
mod timers;
mod transport;

use std::future::pending;
use std::rc::Rc;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use parlor_proto::v1::Game;
use tokio::task::{JoinSet, LocalSet};
use tokio::time::sleep;
use tonic::Code;

use crate::args::{Bench, Transport};
use crate::failure::{Failure, Result};
use crate::output::Output;
use crate::remote::Client;
use driver::drive;
use run::{Run, Stage};
use transport::{PlayStream, UnaryCalls};

const TICK: Duration = Duration::from_millis(100);

/// Runs the benchmark. Fails if a call is waiting and the engine sends nothing for `timeout`.
pub async fn run(
    client: &Client,
    game: &Game,
    options: Bench,
    timeout: Duration,
    output: &Output,
) -> Result<()> {
    allow_many_connections();
    let run = Rc::new(Run::new(game, options)?);
    let bar = output.progress_bar();
    let measure = async {
        let mut drivers = start_drivers(client, &run);
        let driving = async {
            while let Some(ended) = drivers.join_next().await {
                ended.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))?;
            }
            Ok(())
        };
        tokio::select! {
            ended = driving => ended,
            ended = run_stages(&run, &bar, output) => ended,
            failure = detect_stall(&run, timeout) => Err(failure),
        }
    };
    let ended = LocalSet::new().run_until(measure).await;
    bar.finish_and_clear();
    ended?;
    if run.options.idle { Ok(()) } else { report::print_results(&run, output) }
}

fn start_drivers(client: &Client, run: &Rc<Run>) -> JoinSet<Result<()>> {
    let (sessions, watchers) = (run.options.sessions as usize, run.watchers());
    let connections: Vec<_> = (0..run.connections()).map(|_| client.new_connection()).collect();
    let mut drivers = JoinSet::new();
    match run.options.transport {
        Transport::Unary => {
            let mut in_turn = connections.iter().cycle().cloned();
            for number in 0..sessions {
                let transport = UnaryCalls::new(in_turn.by_ref().take(watchers).collect());
                drivers.spawn_local(drive(run.clone(), transport, vec![number]));
            }
        }
        Transport::Stream => {
            for (first, connection) in connections.into_iter().enumerate() {
                let numbers = (first..sessions).step_by(run.connections()).collect();
                let run = run.clone();
                drivers.spawn_local(async move {
                    drive(run, PlayStream::open(connection).await?, numbers).await
                });
            }
        }
    }
    drivers
}

/// Takes the run through its stages. The drivers end it, once their last moves are answered.
async fn run_stages(run: &Run, bar: &ProgressBar, output: &Output) -> Result<()> {
    let sessions = u64::from(run.options.sessions);
    bar.set_prefix("opening");
    bar.set_length(sessions);
    while run.counters.borrow().opened < sessions {
        bar.set_position(run.counters.borrow().opened);
        sleep(TICK / 10).await;
    }
    if run.options.idle {
        bar.finish_and_clear();
        report::print_all_open(run, output)?;
        sleep(run.options.seconds.unwrap_or(Duration::MAX)).await;
        return Ok(());
    }
    let (start, total_time) = (Instant::now(), run.options.warm_up + run.window());
    run.play_from(start);
    bar.set_length(total_time.as_millis() as u64);
    while let Some(left) = total_time.checked_sub(start.elapsed()) {
        let is_warm = start.elapsed() >= run.options.warm_up;
        bar.set_prefix(if is_warm { "measuring" } else { "warming up" });
        bar.set_position(start.elapsed().as_millis() as u64);
        bar.set_message(format!("{} moves", run.counters.borrow().moves));
        sleep(left.min(TICK)).await;
    }
    run.stage.send_replace(Stage::Draining);
    pending().await
}

/// Returns only if a call is waiting and the engine has sent nothing for `timeout`.
async fn detect_stall(run: &Run, timeout: Duration) -> Failure {
    let (mut items_received, mut since) = (0, Instant::now());
    while since.elapsed() < timeout {
        sleep(TICK).await;
        let counters = run.counters.borrow();
        if counters.items_received != items_received
            || counters.awaiting_engine == 0 && counters.items_received > 0
        {
            (items_received, since) = (counters.items_received, Instant::now());
        }
    }
    let message = format!("the engine has answered nothing for {timeout:?}");
    Failure::new(Code::Unavailable, "UNREACHABLE", message)
        .with_advice("If watches fill every stream of a connection, raise --connections.")
}

/// Raises the soft limit on open files, which one connection for each seat would soon pass.
fn allow_many_connections() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit, setrlimit};
        let mut limit = getrlimit(Resource::Nofile);
        limit.current = limit.maximum;
        setrlimit(Resource::Nofile, limit).ok();
    }
}
