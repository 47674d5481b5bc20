//! Checks the list of concessions that a game offers.

use anyhow::{Result, ensure};

use super::{Check, CheckContext, Frequency};

pub(crate) const CHECK: Check = Check {
    name: "concessions",
    promise: "the values at which a seat may concede are well formed, cheapest first",
    frequency: Frequency::Often,
    run,
};

fn run(context: &mut CheckContext) -> Result<()> {
    let current = context.current;
    for seat in context.active_seats() {
        let what = format_args!("concessions(seat {seat})");
        let values =
            current.under_test.call(what, |game| game.concessions(&current.state, seat))?;
        ensure!(values.is_sorted_by_key(|value| value.points), "{what} is not cheapest first");
    }
    Ok(())
}
