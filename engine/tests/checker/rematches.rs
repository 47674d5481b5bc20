//! The check on rematches.

use super::{CheckResult, History, Operation, Rule};

impl History {
    pub(super) fn claims_meet_in_one_rematch(&self) -> CheckResult {
        let mut first_id = None;
        for request in &self.requests {
            let (Operation::Rematch(claim), Some(next)) = (&request.operation, request.answer())
            else {
                continue;
            };
            let seats = next.seats.len() as u32;
            if *first_id.get_or_insert(&next.id) != &next.id
                || next.rematch_of != claim.session_id
                || next.viewer_seat != Some((claim.as_seat() + seats - 1) % seats)
            {
                let evidence = format!("{claim:?} got {next:?}, and the first claim {first_id:?}");
                return Err(Rule::OneRematch.violation(evidence));
            }
        }
        Ok(())
    }
}
