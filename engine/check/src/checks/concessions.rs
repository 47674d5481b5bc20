use anyhow::{Result, ensure};

use super::{Check, Probe, When};

pub const CHECK: Check = Check {
    name: "concessions",
    promise: "the values at which a seat may concede are well formed, cheapest first",
    when: When::Often,
    run,
};

fn run(probe: &mut Probe) -> Result<()> {
    let here = probe.here;
    for seat in probe.stayers() {
        let what = format_args!("concessions(seat {seat})");
        let values = here.subject.call(what, |game| game.concessions(&here.state, seat))?;
        ensure!(values.is_sorted_by_key(|value| value.points), "{what} is not cheapest first");
    }
    Ok(())
}
