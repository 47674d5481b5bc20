//! The checks on the players' clocks.

use parlor_proto::v1 as pb;
use pb::event::Kind;

use super::log::{deadline, event, kind, millis, session, time_millis};
use super::{CheckResult, History, Rule, WatchMessage};

impl History {
    /// Each timeout in the log: the session before it, its own message, and the seat.
    pub fn timeouts(&self) -> impl Iterator<Item = (&pb::Session, &WatchMessage, u32)> {
        self.steps().filter_map(|(before, step)| match kind(step) {
            Kind::TimedOut(timeout) => Some((before, step, timeout.seat)),
            _ => None,
        })
    }

    pub(super) fn timed_out_once(&self) -> CheckResult {
        let count = self.timeouts().count();
        if count > 1 || self.waited_for_timeout && count == 0 {
            return Err(Rule::FlagFallsOnce.violation(format!("{count} timeouts")));
        }
        for (before, timeout, seat) in self.timeouts() {
            let (time, due) = (time_millis(event(timeout).time), deadline(before, seat));
            if due.is_none_or(|due| time < due) {
                let evidence = format!("a timeout came at {time}, and was due at {due:?}");
                return Err(Rule::FlagFallsOnce.violation(evidence));
            }
        }
        Ok(())
    }

    /// A takeback may remove increments, but must leave one of them, or half of the initial time.
    pub(super) fn takebacks_leave_time(&self) -> CheckResult {
        for (before, step) in self.steps() {
            let (Kind::TookBack(_), Some(control)) = (kind(step), before.clock) else { continue };
            let enough = millis(control.increment).min(millis(control.initial) / 2).max(1);
            for (old, new) in before.seats.iter().zip(&session(step).seats) {
                let [had, has] = [old, new].map(|it| millis(it.clock.and_then(|it| it.remaining)));
                if has < had.min(enough) {
                    let evidence = format!("{:?} took a clock from {had} to {has} ms", event(step));
                    return Err(Rule::TakebackLeavesTime.violation(evidence));
                }
            }
        }
        Ok(())
    }
}
