//! What the faults did and when, in store time, and the checks on clocks that need to know that.

use std::ops::Range;

use parlor_proto::v1::event::Kind;

use crate::checker::log::{deadline, event, is_bot, kind, millis, time_millis, to_move};
use crate::checker::{History, Rule, Violation};

/// The setting `outage_after`. An engine may take a shorter outage for none.
const OUTAGE_AFTER_MILLIS: i64 = 2000;
/// How far an engine's time may be from the store's.
const MAX_SKEW_MILLIS: i64 = 600;
/// A healthy engine runs a timer, or a bot's turn, within this time.
const PROMPT_MILLIS: i64 = 1000;

#[derive(Default)]
pub struct Timeline {
    /// The times that no clock may be charged for. They do not overlap.
    downtime: Vec<Range<i64>>,
    /// The times in which a fault may have delayed an engine.
    troubles: Vec<Range<i64>>,
}

impl Timeline {
    pub fn add_downtime(&mut self, mut new: Range<i64>) {
        if new.end - new.start <= OUTAGE_AFTER_MILLIS + MAX_SKEW_MILLIS {
            return;
        }
        let Range { start, end } = new;
        for old in self.downtime.extract_if(.., |old| old.start <= end && start <= old.end) {
            new = new.start.min(old.start)..new.end.max(old.end);
        }
        self.downtime.push(new);
    }

    /// Returns the number with which to end it.
    pub fn begin_trouble(&mut self, now: i64) -> usize {
        self.troubles.push(now - MAX_SKEW_MILLIS..i64::MAX);
        self.troubles.len() - 1
    }

    pub fn end_trouble(&mut self, number: usize, now: i64) {
        self.troubles[number].end = now;
    }

    /// `set_back` is how far store time is ahead of the times in the session's log.
    pub fn check(&self, history: &History, set_back: i64) -> Result<(), Violation> {
        for (before, step) in history.steps() {
            let [since, now] = [before.update_time, event(step).time].map(time_millis);
            let (since, now) = (since + set_back, now + set_back);
            let broken = |rule: Rule, why: String| {
                Err(rule.violation(format!("{why}: {:?} came in {before:?}", event(step))))
            };
            let given_back = match kind(step) {
                Kind::TimeGivenBack(it) => millis(it.duration),
                Kind::Aborted(it) if it.reason.starts_with("expired") => {
                    return broken(Rule::DowntimeIsFree, "a session expired".into());
                }
                // The owner may end a session even while time cannot be given back.
                Kind::Aborted(it) if !it.reason.starts_with("no first move") => continue,
                Kind::Adjudicated(_) => continue,
                _ => 0,
            };
            let Some(&seat) = to_move(before).first() else { continue };
            let first_move = before.seats[seat as usize].first_move_deadline;
            let due = deadline(before, seat).or(first_move.map(|due| time_millis(Some(due))));
            let Some(due) = due.map(|due| due + set_back) else { continue };
            let charged = self.downtime_within(since..now) - given_back;
            if charged > MAX_SKEW_MILLIS {
                return broken(Rule::DowntimeIsFree, format!("{charged} ms were charged"));
            }
            if matches!(kind(step), Kind::TimedOut(_) | Kind::Aborted(_))
                && self.is_calm(since..now)
            {
                if now - due > PROMPT_MILLIS {
                    return broken(Rule::ClocksRunOn, format!("it was {} ms late", now - due));
                }
                if is_bot(before, seat) && due - since >= PROMPT_MILLIS {
                    return broken(Rule::BotsPlay, "nothing hindered the bot".into());
                }
            }
        }
        Ok(())
    }

    /// Leaves out downtime that had only just begun, since no engine could know of it yet.
    fn downtime_within(&self, time: Range<i64>) -> i64 {
        let noticed_by = time.end - OUTAGE_AFTER_MILLIS - MAX_SKEW_MILLIS;
        let noticed = self.downtime.iter().filter(|it| it.start < noticed_by);
        noticed.map(|it| (it.end.min(time.end) - it.start.max(time.start)).max(0)).sum()
    }

    fn is_calm(&self, time: Range<i64>) -> bool {
        self.troubles.iter().all(|it| it.end < time.start || time.end < it.start)
    }
}
