//! `bench`: plays many sessions at once, and measures the engine.
//!
//! A `table` decides what one session sends next, a `wire` carries it, and a `driver` joins one
//! wire to its tables. All run on one thread, which leaves the other cores to an engine.

mod alarms;
mod driver;
mod heard;
mod plan;
mod report;
mod table;
mod wire;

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
use plan::{Plan, Stage};
use wire::{PlayStream, SingleCalls};

const TICK: Duration = Duration::from_millis(100);

/// Gives up if the engine owes an answer and says nothing for `patience`.
pub async fn run(
    client: &Client,
    game: &Game,
    options: Bench,
    patience: Duration,
    output: &Output,
) -> Result<()> {
    allow_many_connections();
    let plan = Rc::new(Plan::new(game, options)?);
    let bar = output.progress_bar();
    let measure = async {
        let mut drivers = start_drivers(client, &plan);
        let driving = async {
            while let Some(ended) = drivers.join_next().await {
                ended.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))?;
            }
            Ok(())
        };
        tokio::select! {
            ended = driving => ended,
            ended = conduct(&plan, &bar, output) => ended,
            failure = stall(&plan, patience) => Err(failure),
        }
    };
    let ended = LocalSet::new().run_until(measure).await;
    bar.finish_and_clear();
    ended?;
    if plan.options.idle { Ok(()) } else { report::figures(&plan, output) }
}

fn start_drivers(client: &Client, plan: &Rc<Plan>) -> JoinSet<Result<()>> {
    let (sessions, watchers) = (plan.options.sessions as usize, plan.watchers());
    let connections: Vec<_> = (0..plan.connections()).map(|_| client.new_connection()).collect();
    let mut drivers = JoinSet::new();
    match plan.options.transport {
        Transport::Unary => {
            let mut in_turn = connections.iter().cycle().cloned();
            for number in 0..sessions {
                let wire = SingleCalls::new(in_turn.by_ref().take(watchers).collect());
                drivers.spawn_local(drive(plan.clone(), wire, vec![number]));
            }
        }
        Transport::Stream => {
            for (first, connection) in connections.into_iter().enumerate() {
                let numbers = (first..sessions).step_by(plan.connections()).collect();
                let plan = plan.clone();
                drivers.spawn_local(async move {
                    drive(plan, PlayStream::open(connection).await?, numbers).await
                });
            }
        }
    }
    drivers
}

/// Moves the run from stage to stage. The drivers end it, once their last moves are answered.
async fn conduct(plan: &Plan, bar: &ProgressBar, output: &Output) -> Result<()> {
    let sessions = u64::from(plan.options.sessions);
    bar.set_prefix("opening");
    bar.set_length(sessions);
    while plan.tally.borrow().opened < sessions {
        bar.set_position(plan.tally.borrow().opened);
        sleep(TICK / 10).await;
    }
    if plan.options.idle {
        bar.finish_and_clear();
        report::all_open(plan, output)?;
        sleep(plan.options.seconds.unwrap_or(Duration::MAX)).await;
        return Ok(());
    }
    let (start, whole) = (Instant::now(), plan.options.warm_up + plan.window());
    plan.play_from(start);
    bar.set_length(whole.as_millis() as u64);
    while let Some(left) = whole.checked_sub(start.elapsed()) {
        let is_warm = start.elapsed() >= plan.options.warm_up;
        bar.set_prefix(if is_warm { "measuring" } else { "warming up" });
        bar.set_position(start.elapsed().as_millis() as u64);
        bar.set_message(format!("{} moves", plan.tally.borrow().moves));
        sleep(left.min(TICK)).await;
    }
    plan.stage.send_replace(Stage::Draining);
    pending().await
}

async fn stall(plan: &Plan, patience: Duration) -> Failure {
    let (mut heard, mut since) = (0, Instant::now());
    while since.elapsed() < patience {
        sleep(TICK).await;
        let tally = plan.tally.borrow();
        if tally.heard != heard || tally.owed == 0 && tally.heard > 0 {
            (heard, since) = (tally.heard, Instant::now());
        }
    }
    let message = format!("the engine has answered nothing for {patience:?}");
    Failure::new(Code::Unavailable, "UNREACHABLE", message)
        .with_advice("If watches fill every stream of a connection, raise --connections.")
}

/// A connection for each seat soon passes the usual soft limit on open files.
fn allow_many_connections() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit, setrlimit};
        let mut limit = getrlimit(Resource::Nofile);
        limit.current = limit.maximum;
        setrlimit(Resource::Nofile, limit).ok();
    }
}
