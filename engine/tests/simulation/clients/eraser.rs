//! A backend that keeps erasing new players.

use std::sync::Arc;

use parlor_proto::v1 as pb;

use super::{Clients, Phase};
use crate::checker::{Operation, Outcome, Replicas, erase_amid_play};

pub async fn keep_erasing(clients: Arc<Clients>) {
    while clients.phase() == Phase::Playing {
        match erase_amid_play(&*clients, clients.cluster.any_hub()).await {
            Ok(endings) => clients.final_state.lock().endings.extend(endings),
            Err(violation) => return clients.world.report(violation),
        }
        clients.world.count("players erased", 1);
        clients.world.pause(0..=2000).await;
    }
}

impl Replicas for Clients {
    async fn send(&self, mut index: usize, operation: Operation) -> Outcome {
        let mut failures = 0;
        loop {
            let outcome = match self.cluster.hub(index) {
                Some(hub) => hub.send(operation.clone()).await,
                None => Outcome::Unknown,
            };
            if outcome != Outcome::Unknown {
                return outcome;
            }
            self.fail_over(&mut index, &mut failures).await;
        }
    }

    async fn erase(&self, mut index: usize, request: pb::ErasePlayerRequest) {
        let mut failures = 0;
        loop {
            if let Some(hub) = self.cluster.hub(index) {
                match hub.while_alive(hub.erase(request.clone())).await {
                    Some(Ok(())) => return,
                    Some(Err(status)) => assert_eq!(Outcome::failed(status), Outcome::Unknown),
                    None => {}
                }
            }
            self.fail_over(&mut index, &mut failures).await;
        }
    }

    fn unique_id(&self) -> String {
        format!("{:016x}", self.world.between(0..=u64::MAX))
    }
}
