//! The checks on the owner's calls, and on leaving a table.

use parlor_proto::v1 as pb;
use pb::event::Kind;

use super::log::{event, kind, session};
use super::{CheckResult, History, Operation, Rule, Ruling};

/// The event that the request must add, and how many more follow it in the same answer.
fn expected_event(operation: &Operation, answer: &pb::Session) -> Option<(Kind, u64)> {
    let kind = match operation {
        Operation::Leave(_) => {
            Kind::Left(pb::Left { seat: answer.seats.iter().position(|seat| seat.open)? as u32 })
        }
        Operation::Rule(Ruling::Adjudicate(it)) => {
            let (winners, reason) = (it.winners.clone(), it.reason.clone());
            return Some((Kind::Adjudicated(pb::Adjudicated { winners, reason }), 2));
        }
        Operation::Rule(Ruling::AdjustClock(it)) => {
            Kind::ClockAdjusted(pb::ClockAdjusted { seat: it.seat, add: it.add })
        }
        Operation::Rule(Ruling::Pause(_)) => Kind::Paused(pb::Paused {}),
        Operation::Rule(Ruling::Resume(_)) => Kind::Resumed(pb::Resumed {}),
        Operation::Rule(Ruling::Replace(it)) => {
            let (name, bot) = (it.name.clone(), it.bot.clone());
            Kind::SeatReplaced(pb::SeatReplaced { seat: it.seat, name, bot })
        }
        _ => return None,
    };
    Some((kind, 0))
}

impl History {
    pub(super) fn each_ruling_has_one_request(&self) -> CheckResult {
        use Kind::{Adjudicated, ClockAdjusted, Left, Paused, Resumed, SeatReplaced};
        let mut unclaimed = Vec::from_iter(self.log.iter().map(event).filter(|event| {
            matches!(
                event.kind,
                Some(
                    Adjudicated(_)
                        | ClockAdjusted(_)
                        | Left(_)
                        | Paused(_)
                        | Resumed(_)
                        | SeatReplaced(_)
                )
            )
        }));
        for request in &self.requests {
            let Some(answer) = request.answer() else { continue };
            let Some((kind, later)) = expected_event(&request.operation, answer) else { continue };
            let is_it = |it: &&pb::Event| {
                it.version + later == answer.version && it.kind.as_ref() == Some(&kind)
            };
            let Some(index) = unclaimed.iter().position(is_it) else {
                let evidence = format!("{:?} has no event", request.operation);
                return Err(Rule::AnsweredIsStored.violation(evidence));
            };
            unclaimed.remove(index);
        }
        match unclaimed.first() {
            Some(event) => Err(Rule::StoredOnce.violation(format!("nobody was told of {event:?}"))),
            None => Ok(()),
        }
    }

    pub(super) fn pauses_stop_play(&self) -> CheckResult {
        let remaining = |session: &pb::Session| {
            Vec::from_iter(session.seats.iter().map(|seat| seat.clock.map(|it| it.remaining)))
        };
        for (before, step) in self.steps().filter(|(before, _)| before.paused) {
            let is_right = match kind(step) {
                Kind::Resumed(_) | Kind::SeatReplaced(_) => {
                    remaining(before) == remaining(session(step))
                }
                Kind::ClockAdjusted(_) | Kind::Aborted(_) => true,
                Kind::Adjudicated(_) | Kind::GameEnded(_) | Kind::Finished(_) => true,
                _ => false,
            };
            if !is_right {
                let evidence = format!("{step:?} came in {before:?}");
                return Err(Rule::PauseStopsPlay.violation(evidence));
            }
        }
        Ok(())
    }
}
