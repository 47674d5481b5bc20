//! Checks that repeating a call gives the same answer.

use std::hint::black_box;

use anyhow::Result;

use super::{Check, CheckContext, Frequency, calls};
use crate::describe::ensure_equal;

pub(crate) const CHECK: Check = Check {
    name: "determinism",
    promise: "the same call gives the same answer",
    frequency: Frequency::Often,
    run,
};

const SLOW_CALLS_ONE_IN: u32 = 4;

fn run(context: &mut CheckContext) -> Result<()> {
    let mut calls = calls::at_position(context.current, context.history.setup, &mut context.rng)?;
    let with_slow_calls = context.one_in(SLOW_CALLS_ONE_IN);
    calls.retain(|call| with_slow_calls || !call.is_slow());
    let invoke = |call: &calls::RepeatableCall, filler| {
        fill_stack(filler);
        call.run_at(context.current)
    };
    let first = calls.iter().map(|call| invoke(call, 0)).collect::<Result<Vec<_>>>()?;
    // Repeat in reverse order, to catch a function that leaves global state for the next one.
    for (call, first) in calls.iter().zip(first).rev() {
        let what = format_args!("{}() gives two answers to one call", call.function);
        ensure_equal(&first, &invoke(call, 0xA5)?, what)?;
    }
    Ok(())
}

/// Overwrites the stack, so that padding that a game leaves uninitialised differs between calls.
#[inline(never)]
fn fill_stack(filler: u8) {
    black_box(&mut [filler; 32 * 1024]);
}
