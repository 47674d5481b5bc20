//! Checks that a game's functions are thread-safe.

use std::sync::{Barrier, mpsc};

use anyhow::Result;
use parlor_plugins::{CallError, Library, interrupting_writes};

use super::calls::{self, Answer, RepeatableCall};
use super::{Check, CheckContext, Frequency};
use crate::describe::ensure_equal;

pub(crate) const CHECK: Check = Check {
    name: "threads",
    promise: "calls on several threads at once do not disturb each other",
    frequency: Frequency::Sometimes,
    run,
};

const WRITES_PAUSED: usize = 4;
const ROUNDS: usize = 8;

type CallAndAnswer = (RepeatableCall, Result<Answer, CallError>);

/// Uses two positions, because a shared buffer goes unnoticed if every thread writes the same
/// bytes.
fn run(context: &mut CheckContext) -> Result<()> {
    // A script only ever runs in workers, which have one thread.
    if context.current.under_test.library.description().abilities.script {
        return Ok(());
    }
    let (current, rng) = (context.current, &mut context.rng);
    let other = match context.history.past.last() {
        Some((previous, _)) => previous.clone(),
        None => current.random_play(1, rng, |_| Ok(()))?,
    };
    let mut sets = [Vec::new(), Vec::new()];
    for (set, position) in sets.iter_mut().zip([current, &other]) {
        for call in calls::at_position(position, context.history.setup, rng)? {
            let answer = call.run_at(position)?;
            set.push((call, answer));
        }
    }
    let what = format_args!("a call on one of several threads");
    current.under_test.call(what, |library| Ok(interleave(library, &sets)))??;
    current.under_test.call(what, |library| Ok(race(library, &sets)))?
}

/// Pauses each call at its first few writes, while another thread makes all the other set's calls.
/// Unlike a real race, this needs neither luck nor a second core.
fn interleave(library: &Library, [paused, others]: &[Vec<CallAndAnswer>; 2]) -> Result<()> {
    let (wake, woken) = mpsc::channel::<mpsc::Sender<()>>();
    rayon_core::in_place_scope(move |scope| {
        scope.spawn(move |_| {
            for done in woken {
                others.iter().for_each(|(call, _)| drop((call.invoke)(library)));
                drop(done);
            }
        });
        paused.iter().try_for_each(move |call_and_answer| {
            let (wake, mut writes) = (wake.clone(), 0..WRITES_PAUSED);
            let let_others_run = move || {
                if writes.next().is_some() {
                    let (done, wait) = mpsc::channel();
                    _ = wake.send(done);
                    _ = wait.recv();
                }
            };
            interrupting_writes(let_others_run, || repeat_call(library, call_and_answer))
        })
    })
}

fn repeat_call(library: &Library, (call, expected): &CallAndAnswer) -> Result<()> {
    let what = format_args!("{}() gives another answer while other calls run", call.function);
    ensure_equal(expected, &(call.invoke)(library), what)
}

fn race(library: &Library, sets: &[Vec<CallAndAnswer>; 2]) -> Result<()> {
    let start = Barrier::new(rayon_core::current_num_threads());
    let run = |set: &[CallAndAnswer]| {
        start.wait();
        set.iter().try_for_each(|call_and_answer| {
            (0..ROUNDS).try_for_each(|_| repeat_call(library, call_and_answer))
        })
    };
    rayon_core::broadcast(|thread| run(&sets[thread.index() % sets.len()])).into_iter().collect()
}
