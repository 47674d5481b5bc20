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
    // One function at a time, or all the calls together might take long enough to count as a hang.
    let [own, others] = &sets;
    own.iter().try_for_each(|call| {
        let what = format_args!("{}() on one of several threads", call.0.function);
        current.under_test.call(what, |library| Ok(interleave(library, call, others)))??;
        let twin = others.iter().find(|(other, _)| other.function == call.0.function);
        current.under_test.call(what, |library| Ok(race(library, [call, twin.unwrap_or(call)])))?
    })
}

/// Pauses a call at its first few writes, while another thread makes all the other calls. Unlike a
/// real race, this needs neither luck nor a second core.
fn interleave(library: &Library, paused: &CallAndAnswer, others: &[CallAndAnswer]) -> Result<()> {
    let (wake, woken) = mpsc::channel::<mpsc::Sender<()>>();
    let others = others.iter().filter(|(it, _)| !it.is_slow() || it.function == paused.0.function);
    rayon_core::in_place_scope(move |scope| {
        scope.spawn(move |_| {
            for done in woken {
                others.clone().for_each(|(call, _)| drop((call.invoke)(library)));
                drop(done);
            }
        });
        let mut writes = 0..WRITES_PAUSED;
        let let_others_run = move || {
            if writes.next().is_some() {
                let (done, wait) = mpsc::channel();
                _ = wake.send(done);
                _ = wait.recv();
            }
        };
        interrupting_writes(let_others_run, || repeat_call(library, paused))
    })
}

fn repeat_call(library: &Library, (call, expected): &CallAndAnswer) -> Result<()> {
    let what = format_args!("{}() gives another answer while other calls run", call.function);
    ensure_equal(expected, &(call.invoke)(library), what)
}

fn race(library: &Library, calls: [&CallAndAnswer; 2]) -> Result<()> {
    let start = Barrier::new(rayon_core::current_num_threads());
    let run = |call: &CallAndAnswer| {
        start.wait();
        let rounds = if call.0.is_slow() { 1 } else { ROUNDS };
        (0..rounds).try_for_each(|_| repeat_call(library, call))
    };
    rayon_core::broadcast(|thread| run(calls[thread.index() % calls.len()])).into_iter().collect()
}
