use std::sync::{Barrier, mpsc};
use std::thread;

use anyhow::{Result, anyhow};
use parlor_plugins::{CallError, Library, interrupting_writes};

use super::probe::alike;
use super::questions::{self, Answer, Question};
use super::{Check, Probe, When};

pub const CHECK: Check = Check {
    name: "threads",
    promise: "calls on several threads at once do not disturb each other",
    when: When::Sometimes,
    run,
};

const THREADS: usize = 4;
const WRITES_HELD: usize = 4;
const ROUNDS: usize = 8;

type Answered = (Question, Result<Answer, CallError>);

/// Asks about two positions, since a shared buffer does no harm while all write the same to it.
fn run(probe: &mut Probe) -> Result<()> {
    let (here, noise) = (probe.here, &mut probe.noise);
    let next = here.random_play(noise).next().transpose()?;
    let previous = probe.trail.past.last().map(|(position, _)| position);
    let mut sets = [Vec::new(), Vec::new()];
    for (set, position) in sets.iter_mut().zip([here, next.as_ref().or(previous).unwrap_or(here)]) {
        for question in questions::about(position, probe.trail.setup, noise)? {
            let answer = question.put(position)?;
            set.push((question, answer));
        }
    }
    let what = format_args!("a call on one of several threads");
    here.subject.call(what, |library| Ok(interleave(library, &sets)))??;
    here.subject.call(what, |library| Ok(race(library, &sets)))?
}

/// Holds each call in its first writes while another thread makes all the other set's calls.
/// Unlike a race, this needs no luck and no second core.
fn interleave(library: &Library, [held, others]: &[Vec<Answered>; 2]) -> Result<()> {
    let (wake, woken) = mpsc::channel::<mpsc::Sender<()>>();
    thread::scope(move |scope| {
        scope.spawn(move || {
            for done in woken {
                others.iter().for_each(|(question, _)| drop((question.ask)(library)));
                drop(done);
            }
        });
        held.iter().try_for_each(move |asked| {
            let (wake, mut writes) = (wake.clone(), 0..WRITES_HELD);
            let let_others_run = move || {
                if writes.next().is_some() {
                    let (done, wait) = mpsc::channel();
                    _ = wake.send(done);
                    _ = wait.recv();
                }
            };
            interrupting_writes(let_others_run, || ask_again(library, asked))
        })
    })
}

fn ask_again(library: &Library, (question, alone): &Answered) -> Result<()> {
    let what = format_args!("{}() gives another answer while other calls run", question.function);
    alike(alone, &(question.ask)(library), what)
}

fn race(library: &Library, sets: &[Vec<Answered>; 2]) -> Result<()> {
    let start = Barrier::new(THREADS);
    let run = |set: &[Answered]| {
        start.wait();
        set.iter().try_for_each(|asked| (0..ROUNDS).try_for_each(|_| ask_again(library, asked)))
    };
    thread::scope(|scope| {
        let sets = sets.iter().cycle().take(THREADS);
        let threads: Vec<_> = sets.map(|set| scope.spawn(|| run(set))).collect();
        threads
            .into_iter()
            .try_for_each(|it| it.join().map_err(|_| anyhow!("a thread panicked"))?)
    })
}
