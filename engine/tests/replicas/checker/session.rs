//! The checks on one session's history.

use super::{Attempt, History, Operation, Outcome, Rule, Violation, WatchMessage};
use crate::support::pb::event::Kind;
use crate::support::pb::{self};

type CheckResult = Result<(), Violation>;

impl History {
    /// Runs every check, and returns the first violation that each finds.
    pub fn violations(&self) -> Vec<Violation> {
        // The other checks look events up by version, so they need a complete log.
        if let Err(violation) = self.log_is_complete() {
            return vec![violation];
        }
        let checks = [
            Self::answers_are_in_the_log,
            Self::each_event_has_one_request,
            Self::retries_agree,
            Self::reads_go_forward,
            Self::refusals_have_a_cause,
            Self::watchers_saw_the_log,
            Self::deletion_is_final,
            Self::timed_out_once,
        ];
        checks.iter().filter_map(|check| check(self).err()).collect()
    }

    fn log_is_complete(&self) -> CheckResult {
        let versions: Vec<u64> = self.log.iter().map(|step| event(step).version).collect();
        let last = self.log.last().map(kind);
        if !matches!(last, Some(Kind::Finished(_) | Kind::Aborted(_)))
            || !versions.iter().copied().eq(1..=versions.len() as u64)
        {
            return Err(Rule::OneHistory.violation(format!("the log is {versions:?}, to {last:?}")));
        }
        Ok(())
    }

    fn answers_are_in_the_log(&self) -> CheckResult {
        for (operation, attempt) in
            self.attempts().filter(|(operation, _)| !matches!(operation, Operation::Delete(_)))
        {
            let Some(shown) = attempt.outcome.session() else { continue };
            let stored = self.log.get(shown.version as usize - 1).map(session);
            if stored.map(common_fields) != Some(common_fields(shown)) {
                let evidence =
                    format!("{operation:?} was answered {shown:?}; the log has {stored:?}");
                return Err(Rule::AnsweredIsStored.violation(evidence));
            }
        }
        Ok(())
    }

    /// The index in the log of the event that this request caused, if there is one.
    fn event_of(&self, operation: &Operation) -> Option<usize> {
        let mut kinds = self.log.iter().map(kind).enumerate();
        match operation {
            Operation::Move { seat, request } => {
                let mut later = kinds.skip(request.expected_version? as usize);
                let (index, moved) = later.find_map(|(index, kind)| match kind {
                    Kind::Moved(moved) => Some((index, moved)),
                    _ => None,
                })?;
                (moved.seat == *seat && moved.r#move == request.r#move).then_some(index)
            }
            Operation::Join(request) => {
                kinds.position(|(_, it)| matches!(it, Kind::Joined(it) if it.name == request.name))
            }
            _ => None,
        }
    }

    fn each_event_has_one_request(&self) -> CheckResult {
        let mut answered = vec![false; self.log.len()];
        let mut refused = vec![false; self.log.len()];
        for request in &self.requests {
            let (operation, answer) = (&request.operation, request.answer());
            if !matches!(operation, Operation::Move { .. } | Operation::Join(_)) {
                continue;
            }
            match (self.event_of(operation), answer) {
                (Some(index), Some(_)) if !answered[index] => answered[index] = true,
                (_, Some(_)) => {
                    return Err(
                        Rule::AnsweredIsStored.violation(format!("{operation:?} has no event"))
                    );
                }
                (Some(index), None) => refused[index] = true,
                (None, None) => {}
            }
        }
        let is_asked_for = |step| matches!(kind(step), Kind::Moved(_) | Kind::Joined(_));
        let mut steps = self.log.iter().enumerate();
        match steps.find(|&(index, step)| is_asked_for(step) && !answered[index]) {
            None => Ok(()),
            Some((index, step)) => {
                let rule = if refused[index] { Rule::RefusedIsNotStored } else { Rule::StoredOnce };
                Err(rule.violation(format!("nobody was told of {:?}", event(step))))
            }
        }
    }

    fn retries_agree(&self) -> CheckResult {
        for request in
            self.requests.iter().filter(|request| !matches!(request.operation, Operation::Get(_)))
        {
            let outcomes = request.attempts.iter().map(|attempt| &attempt.outcome);
            let known: Vec<_> =
                outcomes.filter(|it| **it != Outcome::Unknown && !it.is_not_found()).collect();
            if request.answer().is_some() && known.windows(2).any(|pair| pair[0] != pair[1]) {
                let evidence = format!("{:?} got {known:?}", request.operation);
                return Err(Rule::RetryGetsFirstAnswer.violation(evidence));
            }
        }
        Ok(())
    }

    fn reads(&self) -> impl Iterator<Item = (&Attempt, u64)> {
        let reads = self.attempts().filter(|(operation, _)| matches!(operation, Operation::Get(_)));
        reads.filter_map(|(_, read)| Some((read, read.outcome.session()?.version)))
    }

    fn reads_go_forward(&self) -> CheckResult {
        let replies = self.attempts().filter_map(|(_, it)| Some((it.ended, it.outcome.session()?)));
        let steps = self.watchers.iter().flat_map(|watcher| &watcher.steps);
        let shown: Vec<_> = replies.chain(steps.map(|(at, step)| (*at, session(step)))).collect();
        for (read, version) in self.reads() {
            let mut earlier = shown.iter().filter(|(at, _)| *at < read.began);
            if let Some((_, newer)) = earlier.find(|(_, session)| session.version > version) {
                let evidence = format!("version {version} was read after {}", newer.version);
                return Err(Rule::NoReadGoesBack.violation(evidence));
            }
        }
        Ok(())
    }

    /// Players send only legal moves, so a refusal is valid only if the session changed after they
    /// read it.
    fn refusals_have_a_cause(&self) -> CheckResult {
        for (operation, attempt) in self.attempts() {
            let Outcome::Refused(reason) = &attempt.outcome else { continue };
            let has_cause = match (operation, reason.as_str()) {
                (_, "SESSION_NOT_FOUND") => self.deletes().any(|it| it.began < attempt.ended),
                (Operation::Abort(_), "SESSION_OVER") => self.timeouts().next().is_some(),
                (
                    Operation::Move { request, .. },
                    "STALE_VERSION" | "NOT_YOUR_TURN" | "SESSION_OVER",
                ) => {
                    let mut later = self.reads().filter(|(read, _)| read.began > attempt.ended);
                    later.all(|(_, version)| Some(version) > request.expected_version)
                }
                _ => false,
            };
            if !has_cause {
                return Err(Rule::RefusedForCause.violation(format!("{operation:?} got {reason}")));
            }
        }
        Ok(())
    }

    fn watchers_saw_the_log(&self) -> CheckResult {
        for watcher in &self.watchers {
            let mut seen = watcher.steps.iter().map(|(_, step)| step);
            let mut stored = self.log.iter().skip(watcher.after as usize);
            let pairs = std::iter::from_fn(|| Some((seen.next(), stored.next())));
            let mut pairs = pairs.take_while(|(seen, stored)| seen.is_some() || stored.is_some());
            if let Some((seen, stored)) = pairs.find(|(seen, stored)| seen != stored) {
                let refusal = &watcher.refusal;
                let evidence = format!("a watcher got {seen:?} for {stored:?}, and {refusal:?}");
                return Err(Rule::OneHistory.violation(evidence));
            }
        }
        Ok(())
    }

    fn deletion_is_final(&self) -> CheckResult {
        let answered = self.deletes().filter(|delete| delete.outcome.session().is_some());
        let Some(deleted) = answered.map(|delete| delete.ended).min() else { return Ok(()) };
        for (operation, attempt) in self.attempts().filter(|(_, attempt)| attempt.began > deleted) {
            let is_right = match operation {
                Operation::Delete(_) => attempt.outcome.session().is_some(),
                _ => attempt.outcome.is_not_found(),
            };
            if !is_right && attempt.outcome != Outcome::Unknown {
                let evidence = format!("after the delete, {operation:?} got {:?}", attempt.outcome);
                return Err(Rule::DeletedStaysDeleted.violation(evidence));
            }
        }
        Ok(())
    }

    /// Each timeout in the log: the message before it, its own message, and the seat.
    pub fn timeouts(&self) -> impl Iterator<Item = (&WatchMessage, &WatchMessage, usize)> {
        self.log.windows(2).filter_map(|pair| match kind(&pair[1]) {
            Kind::TimedOut(timeout) => Some((&pair[0], &pair[1], timeout.seat as usize)),
            _ => None,
        })
    }

    fn timed_out_once(&self) -> CheckResult {
        let count = self.timeouts().count();
        if count > 1 || self.waited_for_timeout && count == 0 {
            return Err(Rule::FlagFallsOnce.violation(format!("{count} timeouts")));
        }
        let instant = |time: Option<prost_types::Timestamp>| time.map(|it| (it.seconds, it.nanos));
        for (before, timeout, seat) in self.timeouts() {
            let deadline = instant(session(before).seats[seat].clock.and_then(|it| it.deadline));
            let timed_out_at = instant(event(timeout).time);
            if deadline.is_none() || timed_out_at < deadline {
                let evidence =
                    format!("a timeout came at {timed_out_at:?}, and was due at {deadline:?}");
                return Err(Rule::FlagFallsOnce.violation(evidence));
            }
        }
        Ok(())
    }
}

/// The fields of a session that are the same for every viewer.
fn common_fields(session: &pb::Session) -> impl PartialEq {
    let board = session.view.as_ref().map(|view| (&view.position, &view.to_move));
    (&session.id, session.status, session.update_time, session.game_number, board)
}

fn session(step: &WatchMessage) -> &pb::Session {
    step.session.as_ref().expect("every step has a session")
}

fn event(step: &WatchMessage) -> &pb::Event {
    step.event.as_ref().expect("a watch from a version has only events")
}

fn kind(step: &WatchMessage) -> &Kind {
    event(step).kind.as_ref().expect("the event is of a known kind")
}
