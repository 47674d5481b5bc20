//! Matches each request with its event, or its refusal with a cause.

use parlor_proto::v1 as pb;
use pb::event::Kind;

use super::Outcome;
use super::log::{actor, event, has_ended, is_bot, kind, session};
use super::{Attempt, CheckResult, History, Operation, Rule, WatchMessage};

/// The most offers that a seat may make in a game without their being accepted.
const MAX_UNACCEPTED_OFFERS: usize = 10;

impl History {
    /// The index in the log of the event that this request caused, if there is one.
    fn event_of(&self, operation: &Operation) -> Option<usize> {
        let first_after = |version: u64, is_it: &dyn Fn(&WatchMessage) -> bool| {
            (version as usize..self.log.len()).find(|&index| is_it(&self.log[index]))
        };
        match operation {
            Operation::Join(request) => first_after(
                0,
                &|step| matches!(kind(step), Kind::Joined(it) if it.name == request.name),
            ),
            Operation::Move { seat, request } => {
                let is_move = |step: &WatchMessage| matches!(kind(step), Kind::Moved(_));
                first_after(request.expected_version?, &is_move).filter(|&index| {
                    matches!(kind(&self.log[index]),
                        Kind::Moved(it) if it.seat == *seat && it.r#move == request.r#move)
                })
            }
            Operation::Offer { seat, request } => first_after(request.expected_version?, &|step| {
                matches!(kind(step), Kind::Offered(pb::Offered { offer: Some(it) })
                    if it.seat == *seat && it.kind == request.kind)
            }),
            Operation::Answer { seat, request } => first_after(request.offer_version, &|step| {
                matches!(kind(step), Kind::OfferAnswered(it) if it.seat == *seat
                    && (it.offer_version, it.accepted) == (request.offer_version, request.accept))
            }),
            Operation::Resign { seat, request } => first_after(0, &|step| {
                session(step).game_number == request.game_number
                    && matches!(kind(step), Kind::Resigned(it)
                        if it.seat == *seat && it.whole_match == request.whole_match)
            }),
            Operation::Create(_)
            | Operation::Get(_)
            | Operation::Abort(_)
            | Operation::Leave(_)
            | Operation::Rule(_)
            | Operation::Rematch(_)
            | Operation::Delete(_) => None,
        }
    }

    pub(super) fn each_event_has_one_request(&self) -> CheckResult {
        use Operation::{Abort, Create, Delete, Get, Leave, Rematch, Rule as Ruled};
        let mut answered = vec![false; self.log.len()];
        let mut refused = vec![false; self.log.len()];
        for request in &self.requests {
            let (operation, answer) = (&request.operation, request.answer());
            if matches!(
                operation,
                Create(_) | Get(_) | Abort(_) | Delete(_) | Leave(_) | Ruled(_) | Rematch(_)
            ) {
                continue;
            }
            match (self.event_of(operation), answer) {
                (Some(index), Some(_)) if !answered[index] => answered[index] = true,
                (_, Some(_)) => {
                    let evidence = format!("{operation:?} has no event");
                    return Err(Rule::AnsweredIsStored.violation(evidence));
                }
                (Some(index), None) => refused[index] = true,
                (None, None) => {}
            }
        }
        let is_asked_for = |step| actor(kind(step)).is_some_and(|it| !is_bot(session(step), it));
        let mut steps = self.log.iter().enumerate();
        match steps.find(|&(index, step)| is_asked_for(step) && !answered[index]) {
            None => Ok(()),
            Some((index, step)) => {
                let rule = if refused[index] { Rule::RefusedIsNotStored } else { Rule::StoredOnce };
                Err(rule.violation(format!("nobody was told of {:?}", event(step))))
            }
        }
    }

    pub(super) fn refusals_have_a_cause(&self) -> CheckResult {
        for (operation, attempt) in self.attempts() {
            if let Outcome::Refused(reason) = &attempt.outcome
                && !self.has_cause(operation, attempt, reason)
            {
                return Err(Rule::RefusedForCause.violation(format!("{operation:?} got {reason}")));
            }
        }
        Ok(())
    }

    /// Players send only legal moves, so most refusals are valid only if the session changed after
    /// they read it. Then every later read must show that.
    fn has_cause(&self, operation: &Operation, attempt: &Attempt, reason: &str) -> bool {
        use Operation::{Abort, Answer, Move, Offer, Resign};
        let later_reads_show = |holds: &dyn Fn(u64) -> bool| {
            self.reads().all(|(read, version)| read.began <= attempt.ended || holds(version))
        };
        let changed_after = |seen: Option<u64>| later_reads_show(&|version| Some(version) > seen);
        let holds_at = |version: u64, holds: &dyn Fn(&pb::Session) -> bool| {
            self.log.get(version as usize - 1).map(session).is_some_and(holds)
        };
        match (operation, reason) {
            (_, "SESSION_NOT_FOUND") => self.deletes().any(|it| it.began < attempt.ended),
            (Abort(_), "SESSION_OVER") => {
                self.log.last().map(kind).is_some_and(|last| match last {
                    Kind::Aborted(it) => it.reason.starts_with("no first move"),
                    _ => true,
                })
            }
            (
                Move { .. } | Offer { .. } | Answer { .. } | Resign { .. } | Operation::Rule(_),
                "SESSION_OVER",
            ) => later_reads_show(&|version| holds_at(version, &has_ended)),
            (Move { request, .. }, "SESSION_PAUSED") => {
                let seen = request.expected_version.unwrap_or(1) as usize;
                self.log.iter().skip(seen - 1).any(|step| session(step).paused)
            }
            (Move { request, .. }, "STALE_VERSION" | "NOT_YOUR_TURN") => {
                changed_after(request.expected_version)
            }
            (Offer { request, .. }, "STALE_VERSION") => changed_after(request.expected_version),
            (Offer { seat, request }, "OFFER_NOT_ALLOWED") => self.forbids_offer(*seat, request),
            (Offer { seat, request }, "LIMIT_EXCEEDED") => {
                let game = self.game_back_from(request.expected_version.unwrap_or(0)).map(kind);
                let offers = game.filter(|it| matches!(it, Kind::Offered(_)));
                offers.filter(|it| actor(it) == Some(*seat)).count() >= MAX_UNACCEPTED_OFFERS
            }
            (Answer { request, .. }, "NO_SUCH_OFFER") => changed_after(Some(request.offer_version)),
            (Resign { request, .. }, "STALE_VERSION") => later_reads_show(&|version| {
                holds_at(version, &|session| session.game_number > request.game_number)
            }),
            _ => false,
        }
    }

    /// Whether there was nothing to take back, or another offer was made in the same position.
    fn forbids_offer(&self, seat: u32, request: &pb::MakeOfferRequest) -> bool {
        let seen = request.expected_version.unwrap_or(0);
        let keeps_position = |step: &&WatchMessage| match kind(step) {
            Kind::Moved(_) | Kind::Chance(_) => session(step).offer.is_some(),
            Kind::GameStarted(_) | Kind::TookBack(_) | Kind::Resigned(_) | Kind::TimedOut(_) => {
                false
            }
            _ => true,
        };
        let before = self.game_back_from(seen).take_while(keeps_position).map(kind);
        let after = self.log.iter().skip(seen as usize).take_while(keeps_position).map(kind);
        before.chain(after).any(|kind| matches!(kind, Kind::Offered(_)))
            || request.kind() == pb::OfferKind::Takeback
                && self.takeback_target(seat, seen).is_none()
    }
}
