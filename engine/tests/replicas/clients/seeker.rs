//! Strangers who look for a game, and send each request to two replicas at once.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;

use super::{Route, SharedState};
use crate::checker::{Ending, FindAnswer, Finds, Operation, Outcome};
use crate::support::*;

/// How many requests are sent together, after each so many moves of the other clients.
const CROWD: u64 = 3;
const MOVES_BETWEEN_CROWDS: u64 = 20;
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Looks for games until the round closes, and then checks the tables.
pub async fn keep_finding(shared: Arc<SharedState>) {
    // Rounds share a store, so each has requests and pools of its own.
    let (round, mut finds) = (unique_id(), Finds::default());
    for first in (0..).step_by(CROWD as usize).take_while(|_| !shared.is_closing()) {
        let copies = (first..first + CROWD).flat_map(|number| [(number, 0), (number, 1)]);
        let calls = copies.map(async |(number, copy)| {
            let mut request = Finds::request(number, NOUGHTS);
            request.request_id += &round;
            request.pool += &round;
            let answer = find(&shared, &request, Route::unary(number as usize + copy)).await;
            (request, answer)
        });
        join_all(calls)
            .await
            .into_iter()
            .for_each(|(request, answer)| finds.note(&request, answer));
        shared.count("finds", CROWD as usize);
        let due = shared.counter("moves") + MOVES_BETWEEN_CROWDS;
        while !shared.is_closing() && shared.counter("moves") < due {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }
    for session_id in finds.table_ids() {
        let read = Operation::Get(pb::GetSessionRequest { session_id, ..Default::default() });
        let (mut route, mut failures) = (Route::unary(0), 0);
        let outcome = loop {
            match shared.balancer.pick(route).send(read.clone(), false).await {
                Outcome::Unknown => route.fail_over(&mut failures).await,
                outcome => break outcome,
            }
        };
        if let Some(table) = outcome.session() {
            shared.final_state.lock().endings.insert(table.id.clone(), Ending::of(table));
            finds.tables.insert(table.id.clone(), table.clone());
        }
    }
    shared.violations.lock().extend(finds.violations());
}

async fn find(
    shared: &SharedState,
    request: &pb::FindSessionRequest,
    mut route: Route,
) -> FindAnswer {
    let mut failures = 0;
    loop {
        let replica = shared.balancer.pick(route);
        let outcome = replica.while_healthy(request.clone().send(&replica.client)).await;
        if let Some(answer) = outcome.and_then(Finds::answer) {
            return answer;
        }
        shared.count("finds left in doubt", 1);
        route.fail_over(&mut failures).await;
    }
}
