//! A backend that follows `WatchSessions`, and often resumes from its cursor on the next hub.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::TryStreamExt;
use parking_lot::Mutex;
use parlor_proto::v1 as pb;
use tonic::Status;

use super::Clients;
use crate::checker::{Ending, FinalState, Outcome};
use crate::cluster::Hub;

#[derive(Default)]
pub struct Follower {
    /// The last state that the feed reported for each session.
    reported: Mutex<BTreeMap<String, Ending>>,
    refusal: Mutex<Option<String>>,
}

impl Follower {
    pub fn start(clients: &Arc<Clients>) -> Arc<Self> {
        let follower = Arc::<Self>::default();
        tokio::spawn(follower.clone().follow(clients.clone()));
        follower
    }

    /// Adds what this follower was told.
    pub fn complete(&self, state: FinalState) -> FinalState {
        let (from_feed, feed_refusal) = (self.reported.lock().clone(), self.refusal.lock().clone());
        FinalState { from_feed, feed_refusal, ..state }
    }

    async fn follow(self: Arc<Self>, clients: Arc<Clients>) {
        let (mut cursor, mut index, mut failures) = (String::new(), clients.cluster.any_hub(), 0);
        loop {
            if let Some(hub) = clients.cluster.hub(index) {
                let outcome = hub.while_alive(self.read(&clients, &hub, &mut cursor)).await;
                match outcome.map(|outcome| outcome.map_err(Outcome::failed)) {
                    Some(Ok(())) => failures = 0,
                    Some(Err(Outcome::Refused(why))) => return *self.refusal.lock() = Some(why),
                    _ => {}
                }
            }
            clients.world.count("feeds resumed", 1);
            clients.fail_over(&mut index, &mut failures).await;
        }
    }

    async fn read(&self, clients: &Clients, hub: &Hub, cursor: &mut String) -> Result<(), Status> {
        let world = &clients.world;
        let request = pb::WatchSessionsRequest { cursor: cursor.clone(), from_now: false };
        let mut changes = hub.follow_feed(request).await?;
        while let Some(change) = changes.try_next().await? {
            // A cursor holds the store's identity, which is random, so it stays out of the digest.
            world.observe_message(change.session.as_ref());
            if let Some(pb::SessionSummary { id, version, status, .. }) = change.session {
                self.reported
                    .lock()
                    .insert(id, Ending { version, status, deleted: change.deleted });
            }
            *cursor = change.cursor;
            if world.chance(0.02) {
                world.pause(0..=1000).await;
            } else if world.chance(0.005) {
                break;
            }
        }
        Ok(())
    }
}
