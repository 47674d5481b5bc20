//! Makes a log's snapshots anew, from the whole log.

use std::mem::take;
use std::sync::Arc;

use parlor_core::error::{Reason, Result};
use parlor_core::referee::{History, Segment, SessionConfig, Table, replay};
use parlor_store::{CommitLink, Hash, NewSnapshots, SessionKey, Snapshot};

use super::{LARGE_SEGMENT_BYTES, LogReader};
use crate::access::Receipts;
use crate::stored::{LogId, decode_commit, snapshot};

/// Snapshots are written in transactions of about this many bytes, so that moves do not wait long.
const BATCH_BYTES: usize = 256 * 1024;
const BYTES_PER_REQUEST: usize = 64;

pub(super) struct Rebuilt {
    pub history: History,
    /// Those that the store's index lacks.
    pub receipts: Receipts,
    /// False if a snapshot could not be stored, or lacks its game's state.
    pub is_complete: bool,
}

#[derive(Default)]
struct Batch {
    snapshots: Vec<(Snapshot, Option<CommitLink>)>,
    bytes: usize,
}

impl LogReader {
    /// For a session that has just been created.
    pub(crate) async fn make_snapshots(
        self: &Arc<Self>,
        key: SessionKey,
        config: &SessionConfig,
    ) -> Result<()> {
        let lock = self.cache.lock_of((key, 0));
        let _rebuilding = lock.lock().await;
        self.rebuild(LogId::of(key, 0, config), &config.tenant, Some(&config.game)).await.map(drop)
    }

    /// The caller holds the session's read lock. It must run this to its end, or callers with short
    /// deadlines would begin it again and again.
    pub(super) async fn rebuild(
        self: &Arc<Self>,
        log: LogId,
        tenant: &str,
        game: Option<&str>,
    ) -> Result<Rebuilt> {
        let logs = self.clone();
        self.background
            .run_first(tenant, game, async move { logs.write_snapshots(&log).await })
            .await
    }

    async fn write_snapshots(&self, log: &LogId) -> Result<Rebuilt> {
        let (mut history, mut receipts) = (History::default(), Receipts::after(0));
        let (mut batch, mut segment_bytes) = (Batch::default(), 0);
        let (mut can_replay, mut can_store, mut replace_all) = (true, true, true);
        let mut commits = self.all_commits(log).await?.into_iter().peekable();
        while let Some(commit) = commits.next() {
            tokio::task::coop::consume_budget().await;
            let (entries, receipt) = decode_commit(log, history.version(), &commit)?;
            history.extend(entries);
            receipts.insert(receipt, commit.version);
            segment_bytes += commit.data.len();
            if Segment::is_full(history.last_segment()?.start(), commit.version)
                || segment_bytes > LARGE_SEGMENT_BYTES / 2
            {
                let table = self.last_table(&history, &mut can_replay).await?;
                if can_store {
                    let snapshot = snapshot::encode(log, &table)?;
                    batch.bytes += snapshot.data.len();
                    batch.snapshots.push((snapshot, Some(commit.link)));
                }
                history.start_segment(table);
                segment_bytes = 0;
            }
            let is_full = batch.bytes + receipts.len() * BYTES_PER_REQUEST > BATCH_BYTES;
            if can_store && (is_full && segment_bytes == 0 || commits.peek().is_none()) {
                let version = history.last_segment()?.start();
                let requests = receipts.requests_until(version);
                can_store =
                    self.store_batch(log, take(&mut batch), requests, take(&mut replace_all)).await;
                if can_store {
                    receipts.forget_until(version);
                }
            }
        }
        Ok(Rebuilt { history, receipts, is_complete: can_replay && can_store })
    }

    /// The table after the history's last event. After one replay fails, no more are tried.
    async fn last_table(&self, history: &History, can_replay: &mut bool) -> Result<Arc<Table>> {
        let table = history.last_segment()?.without_rules()?;
        if let (true, Ok(rules)) = (*can_replay, self.rules_of(&table.session.config)) {
            match replay(history, &rules, None, history.version()).await {
                Ok(last) => return Ok(last.table),
                Err(refusal) if refusal.reason == Reason::DataLoss => return Err(refusal),
                Err(_) => {}
            }
        }
        *can_replay = false;
        Ok(Arc::new(table))
    }

    /// A failure is no error, since reads must work while the store takes no writes.
    async fn store_batch(
        &self,
        log: &LogId,
        Batch { snapshots, .. }: Batch,
        requests: Vec<(Hash, u64)>,
        replace_all: bool,
    ) -> bool {
        let new =
            NewSnapshots { key: log.key, revision: log.revision, snapshots, requests, replace_all };
        self.store.add_snapshots(new).await.is_ok()
    }
}
