use std::hint::black_box;

use anyhow::Result;

use super::probe::alike;
use super::{Check, Probe, When, questions};

pub const CHECK: Check = Check {
    name: "determinism",
    promise: "the same call gives the same answer",
    when: When::Often,
    run,
};

fn run(probe: &mut Probe) -> Result<()> {
    let questions = questions::about(probe.here, probe.trail.setup, &mut probe.noise)?;
    let ask = |question: &questions::Question, filler| {
        fill_stack(filler);
        question.put(probe.here)
    };
    let first = questions.iter().map(|question| ask(question, 0)).collect::<Result<Vec<_>>>()?;
    // In another order, to catch a function that leaves something behind for the next.
    for (question, first) in questions.iter().zip(first).rev() {
        let what = format_args!("{}() gives two answers to one call", question.function);
        alike(&first, &ask(question, 0xA5)?, what)?;
    }
    Ok(())
}

/// So that padding which a game leaves unset differs between two calls.
#[inline(never)]
fn fill_stack(filler: u8) {
    black_box(&mut [filler; 32 * 1024]);
}
