//! Reads sessions' logs from the store, and checks them.
//!
//! A long log has a snapshot every so many events, so a read costs one segment however long the log
//! is. A log whose snapshots are missing or cannot be used is read whole, once, in the background,
//! and gets new ones.

mod cache;
mod damage;
mod rebuild;
mod revision;
mod session_log;

use std::sync::Arc;

use cache::SegmentCache;
pub(crate) use damage::DamageReports;
use parlor_core::error::Result;
use parlor_core::referee::{History, Segment, SessionConfig, Table};
use parlor_core::registry::Registry;
use parlor_core::rules::Rules;
use parlor_store::{FoundSession, MAX_SEGMENT_COMMITS, ReadOutcome, Revision, SessionKey, Store};
pub(crate) use revision::REVISION_TRUSTED_FOR;
pub(crate) use session_log::SessionLog;

use crate::access::{Receipt, Receipts};
use crate::background::Background;
use crate::session_id::not_found;
use crate::stored::{self, LogId, Summary, damaged, decode_commit, has_checksum, snapshot};
use crate::tasks::spawn_detached;

/// More than this is not decoded on a thread that serves calls.
const LARGE_SEGMENT_BYTES: usize = 512 * 1024;

pub(crate) struct LogReader {
    store: Arc<dyn Store>,
    games: Arc<Registry>,
    background: Arc<Background>,
    cache: SegmentCache,
    pub damage: DamageReports,
}

/// The end of a session's log.
pub(crate) struct Tail {
    pub key: SessionKey,
    pub revision: Revision,
    /// The session after its last event, without its game.
    pub table: Table,
    pub segment: Arc<Segment>,
    pub receipts: Receipts,
}

impl LogReader {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        games: Arc<Registry>,
        background: Arc<Background>,
    ) -> Self {
        Self { store, games, background, cache: Default::default(), damage: Default::default() }
    }

    pub(crate) async fn tail(self: &Arc<Self>, id: &str) -> Result<Tail> {
        self.read_tail(id).await.inspect_err(|refusal| self.damage.report(id, refusal))
    }

    async fn read_tail(self: &Arc<Self>, id: &str) -> Result<Tail> {
        let found = self.find(id).await?;
        if let Some(tail) = self.decode_tail(&found)? {
            return Ok(tail);
        }
        let log = LogId::of_found(&found);
        let FoundSession { row, tenant, revision, .. } = *found;
        let lock = self.cache.lock_of((log.key, revision)).lock_owned().await;
        // Another call may have rebuilt the snapshots meanwhile.
        if let Some(tail) = self.decode_tail(&*self.find(id).await?)? {
            return Ok(tail);
        }
        let game = Summary::decode(id, &tenant, &row.summary).ok().map(|summary| summary.game);
        let logs = self.clone();
        let rebuild = async move {
            let _lock = lock;
            logs.rebuild(log, &tenant, game.as_deref()).await
        };
        let rebuilt = spawn_detached(rebuild).await?;
        let segment = rebuilt.history.last_segment()?.clone();
        let table = segment.without_rules()?;
        if table.session.version < row.head.version {
            return Err(damaged("head"));
        }
        Ok(Tail { key: row.key, revision, table, segment, receipts: rebuilt.receipts })
    }

    async fn find(&self, id: &str) -> Result<Box<FoundSession>> {
        match self.store.read(id).await? {
            ReadOutcome::Found(found) if found.row.head.version == 0 => Err(damaged("head")),
            ReadOutcome::Found(found) => Ok(found),
            ReadOutcome::Missing | ReadOutcome::Deleted { .. } => Err(not_found(id)),
        }
    }

    /// Returns `None` if the log needs new snapshots first.
    fn decode_tail(&self, found: &FoundSession) -> Result<Option<Tail>> {
        let (FoundSession { row, tail, .. }, log) = (found, LogId::of_found(found));
        if size_of_commits(tail) > LARGE_SEGMENT_BYTES {
            return Ok(None);
        }
        let Some((segment, receipts)) = self.decode_segment(&log, tail)? else { return Ok(None) };
        let table = segment.without_rules()?;
        // Whoever wrote the last commit also wrote the head.
        let is_head_checked = tail.commits.last().is_some_and(|last| has_checksum(&last.data));
        let expected = stored::head(&table.session);
        if expected.version != row.head.version
            || is_head_checked && expected.checksum != row.head.checksum
        {
            return Err(damaged("head"));
        }
        if is_head_checked && expected != row.head {
            self.damage.report(&row.id, &damaged("head"));
        }
        Ok(Some(Tail {
            key: row.key,
            revision: log.revision,
            table,
            segment: Arc::new(segment),
            receipts,
        }))
    }

    /// Returns `None` if the log needs new snapshots first.
    fn decode_segment(
        &self,
        log: &LogId,
        stored: &parlor_store::Segment,
    ) -> Result<Option<(Segment, Receipts)>> {
        if stored.commits.len() >= MAX_SEGMENT_COMMITS {
            return Ok(None);
        }
        let base = match stored.snapshot.as_ref().map(|it| snapshot::decode(log, it, &self.games)) {
            None => None,
            Some(Ok(Some(table))) => Some(Arc::new(table)),
            Some(Ok(None)) => return Ok(None),
            Some(Err(refusal)) => {
                self.damage.report(&log.id, &refusal);
                return Ok(None);
            }
        };
        let mut segment = Segment { base, entries: Vec::with_capacity(stored.commits.len()) };
        let mut receipts = Receipts::after(segment.start());
        for commit in &stored.commits {
            let (mut entries, receipt) = decode_commit(log, segment.end(), commit)?;
            segment.entries.append(&mut entries);
            receipts.insert(receipt, commit.version);
        }
        Ok(Some((segment, receipts)))
    }

    /// The version that a request before the last snapshot was answered with, if it was.
    pub(crate) async fn answered_at(&self, log: &LogId, receipt: Receipt) -> Result<Option<u64>> {
        let request = receipt.id.into_array();
        let Some(version) = self.store.request_version(log.key, request).await? else {
            return Ok(None);
        };
        let stored = self.store.read_segment(log.key, version).await?;
        let commits = stored.ok_or_else(|| not_found(&log.id))?.commits;
        let commit = commits.iter().find(|commit| commit.version == version);
        let first = commit.map(|commit| stored::receipt_of(log, commit)).transpose()?.flatten();
        let first = first.filter(|first| first.id == receipt.id);
        first.ok_or_else(|| damaged("index of requests"))?.check_repeated_by(receipt)?;
        Ok(Some(version))
    }

    /// Reads a whole log. This takes long, so it belongs in the background.
    pub(crate) async fn history(&self, log: &LogId) -> Result<History> {
        let mut history = History::default();
        for commit in self.all_commits(log).await? {
            tokio::task::coop::consume_budget().await;
            let decoded = decode_commit(log, history.version(), &commit);
            history.extend(decoded.inspect_err(|refusal| self.damage.report(&log.id, refusal))?.0);
        }
        Ok(history)
    }

    async fn all_commits(&self, log: &LogId) -> Result<Vec<parlor_store::Commit>> {
        self.store.read_after(log.key, None, 0, usize::MAX).await?.ok_or_else(|| not_found(&log.id))
    }

    /// The build that plays this session's version of the rules.
    pub(crate) fn rules_of(&self, config: &SessionConfig) -> Result<Arc<dyn Rules>> {
        self.games.for_session(config)
    }

    /// Whether no other build has replaced this one for the session.
    pub(crate) fn is_current_build(&self, rules: &Arc<dyn Rules>, config: &SessionConfig) -> bool {
        self.games.is_current(rules, config)
    }

    pub(crate) fn free_memory(&self) {
        self.cache.clear();
        self.damage.forget();
    }
}

fn size_of_commits(segment: &parlor_store::Segment) -> usize {
    segment.commits.iter().map(|commit| commit.data.len()).sum()
}
