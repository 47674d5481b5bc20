//! Checks that each `FindSession` request holds exactly one seat, and always gets the same answer.

use std::collections::{BTreeMap, BTreeSet};

use parlor_proto::v1 as pb;
use tonic::Status;

use super::{Outcome, Rule, Violation};

/// The seat that was found, or the reason for a refusal.
pub type FindAnswer = Result<pb::FindSessionResponse, String>;

#[derive(Clone, Default)]
pub struct Finds {
    /// The answers to each request, under its player's name, which no other request has.
    pub answers: BTreeMap<String, Vec<FindAnswer>>,
    /// Each table as it was after the last call. A table that no answer names is found by the feed.
    pub tables: BTreeMap<String, pb::Session>,
}

impl Finds {
    /// The request with this number. Few pools and players are used, so that callers compete.
    pub fn request(number: u64, game: &str) -> pb::FindSessionRequest {
        pb::FindSessionRequest {
            game_id: game.into(),
            pool: if number.is_multiple_of(7) { "rare" } else { "" }.into(),
            name: format!("seeker {number}"),
            player_id: ["", "ann", "ann", "bob", "cat"][(number % 5) as usize].into(),
            request_id: format!("find-{number:016}"),
            ..Default::default()
        }
    }

    /// `None` if the call should be tried again.
    pub fn answer(outcome: Result<pb::FindSessionResponse, Status>) -> Option<FindAnswer> {
        match outcome.map_err(Outcome::failed) {
            Ok(reply) => Some(Ok(reply)),
            Err(Outcome::Refused(why)) if why != "OVERLOADED" => Some(Err(why)),
            Err(_) => None,
        }
    }

    pub fn note(&mut self, request: &pb::FindSessionRequest, answer: FindAnswer) {
        self.answers.entry(request.name.clone()).or_default().push(answer);
    }

    pub fn table_ids(&self) -> BTreeSet<String> {
        let replies = self.answers.values().flatten().flatten();
        replies.filter_map(|reply| Some(reply.session.as_ref()?.id.clone())).collect()
    }

    pub fn violations(&self) -> Vec<Violation> {
        let (mut violations, mut held) = (Vec::new(), BTreeMap::<&str, Vec<_>>::new());
        for (id, table) in &self.tables {
            let taken = || (0..).zip(&table.seats).filter(|(_, seat)| !seat.open);
            taken().for_each(|(seat, it)| held.entry(&it.name).or_default().push((id, seat)));
            let mut players = BTreeSet::new();
            if taken().any(|(_, it)| !it.player_id.is_empty() && !players.insert(&it.player_id)) {
                violations
                    .push(Rule::FindTakesOneSeat.violation(format!("{id} has a player twice")));
            }
        }
        for (name, answers) in &self.answers {
            if answers.iter().any(|answer| *answer != answers[0]) {
                violations
                    .push(Rule::RetryGetsFirstAnswer.violation(format!("{name}: {answers:?}")));
            }
            let (given, held) = match &answers[0] {
                Ok(reply) => {
                    (reply.session.as_ref().map(|it| (&it.id, reply.seat)), held.get(&**name))
                }
                Err(why) => {
                    violations.push(Rule::RefusedForCause.violation(format!("{name} got {why}")));
                    continue;
                }
            };
            if held.map(Vec::as_slice) != Some(given.as_slice()) {
                let evidence = format!("{name} was given {given:?}, and holds {held:?}");
                violations.push(Rule::FindTakesOneSeat.violation(evidence));
            }
        }
        violations
    }
}
