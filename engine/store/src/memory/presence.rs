//! Replicas' reports in memory, for a simulation in which several engines share this store.

use std::collections::BTreeMap;

use async_trait::async_trait;
use parlor_core::time::Timestamp;

use super::MemoryStore;
use crate::presence::REPORTS_KEPT;
use crate::{Hash, Presence, ReplicaId, Report, Result, SessionKey, Watched};

#[derive(Default)]
pub(crate) struct Replicas(BTreeMap<ReplicaId, Replica>);

struct Replica {
    last_report: i64,
    reported_at: Timestamp,
    watched: BTreeMap<SessionKey, Watched>,
    reports: BTreeMap<i64, Vec<SessionKey>>,
}

impl Replicas {
    fn alive(&self, reported_after: Timestamp) -> impl Iterator<Item = (&ReplicaId, &Replica)> {
        self.0.iter().filter(move |(_, replica)| replica.reported_at > reported_after)
    }

    pub(super) fn waiting_in(
        &self,
        pool: Hash,
        reported_after: Timestamp,
    ) -> impl Iterator<Item = SessionKey> {
        let watched = self.alive(reported_after).flat_map(|(_, replica)| replica.watched.values());
        watched.filter(move |it| it.pool == Some(pool)).map(|it| it.session)
    }
}

#[async_trait]
impl Presence for MemoryStore {
    async fn report(&self, report: Report, now: Timestamp) -> Result<bool> {
        let Report { replica: id, number, changes } = report;
        let replicas = &mut self.lock_if_open()?.replicas.0;
        if number == 0 {
            let (watched, reports) = Default::default();
            replicas.entry(id).or_insert(Replica {
                last_report: 0,
                reported_at: now,
                watched,
                reports,
            });
        }
        let replica = replicas.get_mut(&id).filter(|it| matches!(number - it.last_report, 0 | 1));
        let Some(replica) = replica else { return Ok(false) };
        if number > replica.last_report {
            replica.reports.insert(number, changes.iter().map(|it| it.session).collect());
            replica.reports.remove(&(number - REPORTS_KEPT));
            for change in changes {
                match change.seats.is_empty() {
                    true => replica.watched.remove(&change.session),
                    false => replica.watched.insert(change.session, change),
                };
            }
        }
        (replica.last_report, replica.reported_at) = (number, now);
        Ok(true)
    }

    async fn replicas(&self, reported_after: Timestamp) -> Result<Vec<(ReplicaId, i64)>> {
        let replicas = &self.lock_if_open()?.replicas;
        Ok(replicas.alive(reported_after).map(|(&id, it)| (id, it.last_report)).collect())
    }

    async fn reported_since(
        &self,
        replica: ReplicaId,
        known: i64,
    ) -> Result<Option<Vec<SessionKey>>> {
        let replicas = &self.lock_if_open()?.replicas.0;
        let replica = replicas.get(&replica).filter(|it| it.reports.contains_key(&(known + 1)));
        Ok(replica.map(|it| it.reports.range(known + 1..).flat_map(|it| it.1).copied().collect()))
    }

    async fn watched_seats(
        &self,
        replicas: &[ReplicaId],
        sessions: &[SessionKey],
    ) -> Result<Vec<(SessionKey, Vec<u8>)>> {
        let all = &self.lock_if_open()?.replicas.0;
        let watched = (replicas.iter().filter_map(|id| all.get(id)))
            .flat_map(|replica| sessions.iter().filter_map(|key| replica.watched.get(key)));
        Ok(watched.map(|it| (it.session, it.seats.clone())).collect())
    }

    async fn forget_replicas(&self, silent_since: Timestamp) -> Result<()> {
        self.lock_if_open()?.replicas.0.retain(|_, replica| replica.reported_at > silent_since);
        Ok(())
    }
}
