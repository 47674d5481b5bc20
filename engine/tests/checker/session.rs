//! Runs the checks on one session's history, and holds those that compare replies with the log.

use parlor_proto::v1 as pb;
use pb::event::Kind;

use super::log::{event, kind, session};
use super::{Attempt, CheckResult, History, Operation, Outcome, Rule, Violation};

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
            Self::turns_are_kept,
            Self::offers_bind_only_once_accepted,
            Self::takebacks_restore_the_position,
            Self::takebacks_leave_time,
            Self::match_follows_its_format,
            Self::each_ruling_has_one_request,
            Self::pauses_stop_play,
            Self::claims_meet_in_one_rematch,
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
        for (operation, attempt) in self.attempts_on_log() {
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

    pub(super) fn reads(&self) -> impl Iterator<Item = (&Attempt, u64)> {
        let reads = self.attempts().filter(|(operation, _)| matches!(operation, Operation::Get(_)));
        reads.filter_map(|(_, read)| Some((read, read.outcome.session()?.version)))
    }

    fn reads_go_forward(&self) -> CheckResult {
        let replies =
            self.attempts_on_log().filter_map(|(_, it)| Some((it.ended, it.outcome.session()?)));
        let steps = self.watchers.iter().flat_map(|watcher| &watcher.steps);
        let shown = replies.chain(steps.map(|(at, step)| (*at, session(step))));
        let mut shown: Vec<_> = shown.map(|(at, session)| (at, session.version)).collect();
        shown.sort();
        // Each entry becomes the newest version that had been shown by its time.
        (1..shown.len()).for_each(|index| shown[index].1 = shown[index].1.max(shown[index - 1].1));
        for (read, version) in self.reads() {
            let earlier = &shown[..shown.partition_point(|(at, _)| *at < read.began)];
            if let Some((_, newer)) = earlier.last().filter(|(_, newer)| *newer > version) {
                let evidence = format!("version {version} was read after {newer}");
                return Err(Rule::NoReadGoesBack.violation(evidence));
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
}

/// The fields of a session that are the same for every viewer.
fn common_fields(session: &pb::Session) -> impl PartialEq {
    let board = session.view.as_ref().map(|view| (&view.position, &view.to_move));
    let seats =
        Vec::from_iter(session.seats.iter().map(|seat| (&seat.name, seat.score, seat.clock)));
    let play = (session.game_number, board, seats, &session.offer, &session.winners);
    (&session.id, session.status, session.update_time, play)
}
