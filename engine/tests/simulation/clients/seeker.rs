//! Strangers who look for a game, on any hub, and repeat their requests.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use futures_util::TryStreamExt;
use futures_util::future::join_all;
use parking_lot::Mutex;
use parlor_proto::v1 as pb;
use tokio::time::timeout;

use super::{Clients, Phase};
use crate::checker::{Ending, FindAnswer, Finds, Operation};
use crate::cluster::games::NOUGHTS;

const SEEKERS: usize = 3;

struct Seekers {
    clients: Arc<Clients>,
    finds: Mutex<Finds>,
    requests: AtomicU64,
}

/// Looks for games until play stops, and then checks the tables.
pub async fn keep_finding(clients: Arc<Clients>) {
    let seekers = Seekers { clients, finds: Mutex::default(), requests: 0.into() };
    join_all((0..SEEKERS).map(|_| seekers.keep_seeking())).await;

    let (Clients { world, cluster, final_state, .. }, mut finds) =
        (&*seekers.clients, seekers.finds.into_inner());
    for session_id in finds.table_ids() {
        let read = Operation::Get(pb::GetSessionRequest { session_id, ..Default::default() });
        let outcome = cluster.hub(cluster.any_hub()).expect("no fault is left").send(read).await;
        if let Some(table) = outcome.session() {
            final_state.lock().endings.insert(table.id.clone(), Ending::of(table));
            finds.tables.insert(table.id.clone(), table.clone());
            world.count("tables filled by finds", usize::from(table.view.is_some()));
        }
    }
    finds.violations().into_iter().for_each(|violation| world.report(violation));
}

impl Seekers {
    async fn keep_seeking(&self) {
        let world = &self.clients.world;
        while self.clients.phase() == Phase::Playing {
            let number = self.requests.fetch_add(1, Relaxed);
            let copies = (0..world.pick(&[1, 1, 2, 3])).map(|_| self.find(number));
            if let Some(Ok(found)) = join_all(copies).await.pop() {
                self.wait_or_leave(found).await;
            }
            if world.chance(0.2) {
                _ = self.find(world.between(0..=number)).await;
            }
            world.count("finds", 1);
            world.pause(0..=world.pick(&[0, 5, 500, 2000])).await;
        }
    }

    async fn find(&self, number: u64) -> FindAnswer {
        let (Clients { world, cluster, .. }, request) =
            (&*self.clients, Finds::request(number, NOUGHTS));
        let (mut index, mut failures) = (cluster.any_hub(), 0);
        loop {
            if let Some(hub) = cluster.hub(index)
                && let Some(outcome) = hub.while_alive(hub.find(request.clone())).await
                && let Some(answer) = Finds::answer(outcome)
            {
                world.observe_message(answer.as_ref().ok());
                self.finds.lock().note(&request, answer.clone());
                return answer;
            }
            world.count("finds left in doubt", 1);
            self.clients.fail_over(&mut index, &mut failures).await;
        }
    }

    /// Neither is tried again if it fails.
    async fn wait_or_leave(&self, found: pb::FindSessionResponse) {
        let Clients { world, cluster, .. } = &*self.clients;
        let (Some(session), Some(hub)) = (found.session, cluster.hub(cluster.any_hub())) else {
            return;
        };
        let (session_id, seat_token) = (session.id, found.seat_token);
        if world.chance(0.1) {
            let leave = pb::LeaveSessionRequest { session_id, seat_token, ..Default::default() };
            hub.send(Operation::Leave(leave)).await;
        } else if world.chance(0.3) {
            let request = pb::WatchSessionRequest {
                session_id,
                seat_token,
                include_connected: true,
                ..Default::default()
            };
            let observe = async |message| {
                world.observe_message(Some(&message));
                Ok(())
            };
            let watch = async { hub.watch(request).await?.try_for_each(observe).await };
            _ = timeout(world.millis(0..=world.pick(&[1000, 15_000])), hub.while_alive(watch))
                .await;
        }
    }
}
