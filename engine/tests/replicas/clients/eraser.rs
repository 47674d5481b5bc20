//! A backend that keeps erasing new players.

use std::sync::Arc;

use super::{Route, SharedState};
use crate::checker::{Operation, Outcome, Replicas, erase_amid_play};
use crate::support::*;

pub async fn keep_erasing(shared: Arc<SharedState>) {
    for first in (0..).take_while(|_| !shared.is_closing()) {
        match erase_amid_play(&*shared, first).await {
            Ok(endings) => shared.final_state.lock().endings.extend(endings),
            Err(violation) => return shared.violations.lock().push(violation),
        }
        shared.count("players erased", 1);
    }
}

impl Replicas for SharedState {
    async fn send(&self, replica: usize, operation: Operation) -> Outcome {
        let (mut route, mut failures) = (Route::unary(replica), 0);
        loop {
            match self.balancer.pick(route).send(operation.clone(), false).await {
                Outcome::Unknown => route.fail_over(&mut failures).await,
                outcome => return outcome,
            }
        }
    }

    async fn erase(&self, replica: usize, request: pb::ErasePlayerRequest) {
        let (mut route, mut failures) = (Route::unary(replica), 0);
        while let Err(status) = request.clone().send(&self.balancer.pick(route).client).await {
            assert_eq!(Outcome::failed(status), Outcome::Unknown);
            route.fail_over(&mut failures).await;
        }
    }

    fn unique_id(&self) -> String {
        unique_id()
    }
}
