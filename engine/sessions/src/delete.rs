//! Deletes sessions, at their owner's request or when their retention ends.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use parlor_core::error::{Reason, Result};
use parlor_core::referee::{Event, Session, Status, TokenHash};
use parlor_core::rules::Seats;
use parlor_core::time::Timestamp;
use parlor_store::{Commit, Deletion, FoundSession, ReadOutcome, Store, Tag, WriteOutcome};

use crate::heartbeat::Heartbeat;
use crate::live::LiveSessions;
use crate::session_id::not_found;
use crate::stored::{self, Details, LogId, decode_commit};
use crate::{Credentials, SessionId, Summary, Tombstone};

/// For this long a repeated delete succeeds, and a repeated create cannot bring the session back.
pub(crate) const TOMBSTONE_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_ATTEMPTS: usize = 8;
const RETENTION_BATCH: usize = 256;
const OUTSIDE_DELETIONS_INTERVAL: Duration = Duration::from_secs(1);

pub struct Deleter {
    store: Arc<dyn Store>,
    live: Arc<LiveSessions>,
    heartbeat: Arc<Heartbeat>,
    retention: Option<Duration>,
}

impl Deleter {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        live: Arc<LiveSessions>,
        heartbeat: &Arc<Heartbeat>,
        retention: Option<Duration>,
    ) -> Self {
        Self { store, live, heartbeat: heartbeat.clone(), retention }
    }

    pub async fn delete(&self, id: &SessionId, credentials: &Credentials) -> Result<Tombstone> {
        match self.delete_if(id, |session| credentials.role_in(session)?.require_owner()).await {
            Err(refusal) if refusal.reason == Reason::SessionNotFound => {
                self.deleted_before(id, credentials).await?.ok_or(refusal)
            }
            Err(refusal) if refusal.reason == Reason::DataLoss => {
                self.delete_damaged(id, credentials).await?.ok_or(refusal)
            }
            outcome => outcome,
        }
    }

    /// Removes old tombstones, and deletes the sessions that ended longer ago than the retention.
    /// Downtime counts towards neither, since it cannot be told from a jump of the clock.
    pub(crate) async fn delete_expired(&self) -> Result<()> {
        let deleted_by = self.heartbeat.uptime_ago(TOMBSTONE_LIFETIME).await?;
        self.store.purge(deleted_by.after(TOMBSTONE_LIFETIME)).await?;
        let Some(retention) = self.retention else { return Ok(()) };
        let oldest_kept = self.heartbeat.uptime_ago(retention).await?;
        // Sessions that could not be deleted stay at the front of the list, and are skipped.
        let mut failed = 0;
        loop {
            let ids = self.store.ended_before(oldest_kept, failed + RETENTION_BATCH).await?;
            let deletions = ids.iter().skip(failed).map(|id| async {
                match self
                    .delete_if(&SessionId::parse(id)?, |it| self.check_end(it, oldest_kept))
                    .await
                {
                    Err(refusal) if refusal.reason != Reason::SessionNotFound => Err(refusal),
                    _ => Ok(()),
                }
            });
            let outcomes = join_all(deletions).await;
            if outcomes.len() < RETENTION_BATCH {
                return outcomes.into_iter().collect();
            }
            failed += outcomes.iter().filter(|outcome| outcome.is_err()).count();
        }
    }

    /// Drops from memory the sessions in play that an operator's command deletes, and so ends their
    /// watches.
    pub(crate) async fn follow_outside_deletions(&self) -> Infallible {
        loop {
            tokio::time::sleep(OUTSIDE_DELETIONS_INTERVAL).await;
            // An error is not logged here, since the heartbeat reports a store that is down.
            let ids = self.store.take_outside_deletions().await.unwrap_or_default();
            for id in ids.iter().filter_map(|id| SessionId::parse(id).ok()) {
                self.live.cache.lock(&id).await.clear();
            }
        }
    }

    /// The store's index has no checksum, so the log must confirm when the session ended.
    fn check_end(&self, session: &Session, oldest_kept: Timestamp) -> Result<()> {
        // Release 1 indexes the session's own time, which may be earlier than store time.
        if session.updated < oldest_kept {
            return Ok(());
        }
        let refusal = stored::damaged("time of ending");
        self.live.logs.damage.report(&session.config.id, &refusal);
        Err(refusal)
    }

    async fn delete_if(
        &self,
        id: &SessionId,
        check_allowed: impl Fn(&Session) -> Result<()>,
    ) -> Result<Tombstone> {
        let mut slot = self.live.cache.lock(id).await;
        // An ended session gets no more events. So a conflict means that a player was erased from
        // it, or that someone else deleted it, and loading it again shows which.
        for _ in 0..MAX_ATTEMPTS {
            let live = self.live.load_for_read(&mut slot, id).await?;
            let session = &live.table.session;
            check_allowed(session)?;
            if !session.status.has_ended() {
                let why = "only a finished or aborted session can be deleted; abort it first";
                return Err(Reason::SessionNotOver.because(why));
            }
            let tombstone = Tombstone::of(session);
            let (log, tags) = (live.log_id(), stored::tags(session));
            let version = Some(session.version);
            slot.clear();
            if self.erase(&log, version, tags, &tombstone).await? == WriteOutcome::Stored {
                return Ok(tombstone);
            }
        }
        Err(Reason::StoreUnavailable.because("the session keeps changing in the store"))
    }

    /// Returns `None` unless what is left of the session shows that the caller owns it. It need not
    /// have ended, since it cannot be aborted.
    async fn delete_damaged(&self, id: &SessionId, who: &Credentials) -> Result<Option<Tombstone>> {
        let mut slot = self.live.cache.lock(id).await;
        let ReadOutcome::Found(found) = self.store.read(id).await? else {
            return self.deleted_before(id, who).await;
        };
        let (FoundSession { row, tenant, tail, .. }, log) = (&*found, LogId::of_found(&found));
        let remains = Remains {
            log: log.clone(),
            tenant,
            summary: &row.summary,
            version: row.head.version,
            first_commit: tail.commits.first(),
        };
        let (tombstone, tags) = remains.tombstone_and_tags();
        if !who.is_owner(&tombstone.tenant, &tombstone.owner) {
            return Ok(None);
        }
        slot.clear();
        match self.erase(&log, None, tags, &tombstone).await? {
            WriteOutcome::Stored => Ok(Some(tombstone)),
            WriteOutcome::Conflict => Err(not_found(id)),
        }
    }

    async fn erase(
        &self,
        &LogId { key, revision, ref id, .. }: &LogId,
        expected_version: Option<u64>,
        tags: Vec<Tag>,
        tombstone: &Tombstone,
    ) -> Result<WriteOutcome> {
        let purge_at = self.store.now().after(TOMBSTONE_LIFETIME);
        let tombstone = tombstone.encode(id)?;
        let deletion = Deletion { key, expected_version, revision, tags, tombstone, purge_at };
        Ok(self.store.delete(deletion).await?)
    }

    async fn deleted_before(&self, id: &str, who: &Credentials) -> Result<Option<Tombstone>> {
        let ReadOutcome::Deleted { tombstone } = self.store.read(id).await? else {
            return Ok(None);
        };
        let tombstone = Tombstone::decode(id, &tombstone)?;
        Ok(who.is_owner(&tombstone.tenant, &tombstone.owner).then_some(tombstone))
    }
}

/// What the store has of a damaged session.
pub(crate) struct Remains<'a> {
    pub log: LogId,
    pub tenant: &'a str,
    pub summary: &'a [u8],
    pub version: u64,
    pub first_commit: Option<&'a Commit>,
}

impl Remains<'_> {
    /// Uses whatever can still be read. Unless that shows how the session ended, it counts as aborted.
    pub(crate) fn tombstone_and_tags(self) -> (Tombstone, Vec<Tag>) {
        let Self { log, tenant, summary, version, first_commit } = self;
        let first = first_commit.and_then(|commit| decode_commit(&log, 0, commit).ok());
        let config = match first.as_ref().and_then(|(entries, _)| entries.first()) {
            Some((_, Event::Created(config))) => Some(config),
            _ => None,
        };
        let summary = Summary::decode(&log.id, tenant, summary).ok();
        let ended = summary.as_ref().filter(|summary| summary.status.has_ended());
        let owner = summary.as_ref().and_then(|it| it.owner).or(config.map(|it| it.owner));
        let game = summary.as_ref().map(|it| &it.game).or(config.map(|it| &it.game));
        let details = summary.clone().map(Details::from).unwrap_or_default();
        let tombstone = Tombstone {
            game: game.cloned().unwrap_or_default(),
            version,
            status: ended.map_or(Status::Aborted, |it| it.status),
            winners: ended.map_or(Seats::NONE, |it| it.winners),
            scores: summary.iter().flat_map(|it| &it.seats).map(|seat| seat.score).collect(),
            tenant: tenant.into(),
            // No token has this hash.
            owner: owner.unwrap_or(TokenHash::new([0; 32])),
            details: Box::new(details),
        };
        let tags = summary.as_ref().map(Summary::tags).or(config.map(|it| stored::first_tags(it)));
        (tombstone, tags.unwrap_or_default())
    }
}
