//! Erases a player's name and id from all of a tenant's sessions.
//!
//! Each session is rewritten in a transaction of its own, which also removes the player's tag. So an
//! erasure that was interrupted goes on where it stopped when it is repeated.

mod erased_log;
mod events;

use std::collections::BTreeSet;
use std::sync::Arc;

use erased_log::ErasedLog;
use futures_util::{StreamExt, stream};
use parlor_core::error::{Reason, Refusal, Result};
use parlor_store::{FoundTombstone, MAX_SEGMENT_COMMITS, ReadOutcome, Store, WriteOutcome};
use tokio::sync::Semaphore;

use crate::background::Background;
use crate::live::LiveSessions;
use crate::log::REVISION_TRUSTED_FOR;
use crate::stored::{self, LogId, player_tag};
use crate::tasks::spawn_detached;
use crate::{Caller, SessionId, Tombstone};

/// How many sessions all of an engine's erasures work on at once, so that moves find the store free.
const SESSIONS_AT_ONCE: usize = 8;
/// How often a session is rewritten again after other engines changed it.
const MAX_ATTEMPTS: usize = 64;
/// A longer log is not decoded on a thread that serves calls.
const SHORT_LOG_BYTES: usize = 64 * 1024;
/// How many damaged sessions a refusal names.
const NAMED_SESSIONS: usize = 10;

pub struct PlayerEraser {
    store: Arc<dyn Store>,
    live: Arc<LiveSessions>,
    background: Arc<Background>,
    permits: Arc<Semaphore>,
}

/// It has no `Debug`, so that the id cannot reach a log.
struct Player {
    tenant: Arc<str>,
    id: String,
}

enum Erased {
    Nothing,
    Session,
    Rematch,
}

/// What one pass over a player's sessions did.
#[derive(Default)]
struct Pass {
    sessions: u64,
    rematches: u64,
    /// Those that were deleted before their turn came. A damaged store may keep their tags.
    deleted: u64,
    damaged: BTreeSet<String>,
}

impl PlayerEraser {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        live: Arc<LiveSessions>,
        background: Arc<Background>,
    ) -> Self {
        Self { store, live, background, permits: Arc::new(Semaphore::new(SESSIONS_AT_ONCE)) }
    }

    /// If some of the player's sessions are damaged, it erases all the rest, and then refuses.
    pub async fn erase(self: &Arc<Self>, caller: Caller, player_id: String) -> Result<()> {
        let Caller::Tenant(tenant) = caller else {
            let why = "ErasePlayer changes a tenant's sessions, so it needs an API key";
            return Err(Reason::ApiKeyNeeded.because(why));
        };
        let player = Arc::new(Player { tenant, id: player_id });
        let mut pass = self.erase_from_sessions(&player).await?;
        let mut sessions = pass.sessions;
        // A rematch copies names until its source is rewritten, and the pass may have missed it. That
        // holds for a rematch of the rematch too.
        let mut may_have_missed = sessions > 0 || pass.deleted > 0;
        while may_have_missed {
            let deleted = pass.deleted;
            pass = self.erase_from_sessions(&player).await?;
            sessions += pass.sessions;
            may_have_missed = pass.rematches > 0 || pass.deleted > 0 && pass.deleted != deleted;
        }
        // These come last, since a session may have been deleted before its turn came.
        let stored_id = stored::encoded_player_id(&player.id)?;
        self.erase_from_tombstones(&player, &stored_id).await?;
        self.store.erase_remains(&player.tenant, &stored_id).await?;
        if sessions > 0 {
            tracing::info!(sessions, "erased a player");
        }
        // Watchers and feeds, on any engine, may use what they read for this long.
        tokio::time::sleep(REVISION_TRUSTED_FOR).await;
        if pass.damaged.is_empty() { Ok(()) } else { Err(left_in_damaged(&pass.damaged)) }
    }

    async fn erase_from_sessions(self: &Arc<Self>, player: &Arc<Player>) -> Result<Pass> {
        let (mut pass, mut after, tag) = (Pass::default(), None, player_tag(&player.id));
        loop {
            let step = self.store.tagged_sessions(&player.tenant, tag, after).await?;
            let erase = |id: String| async { (self.run_to_end(player, id.clone()).await, id) };
            let mut outcomes =
                stream::iter(step.found).map(erase).buffer_unordered(SESSIONS_AT_ONCE);
            while let Some((outcome, id)) = outcomes.next().await {
                match outcome {
                    Ok(Erased::Nothing) => pass.deleted += 1,
                    Ok(erased) => {
                        pass.sessions += 1;
                        pass.rematches += u64::from(matches!(erased, Erased::Rematch));
                    }
                    Err(refusal) if refusal.reason == Reason::DataLoss => {
                        self.live.logs.damage.report(&id, &refusal);
                        pass.damaged.insert(id);
                    }
                    Err(refusal) => return Err(refusal),
                }
            }
            after = step.next;
            if after.is_none() {
                return Ok(pass);
            }
        }
    }

    /// A session's lock must be held until its rewrite is stored, even if the caller has gone.
    async fn run_to_end(self: &Arc<Self>, player: &Arc<Player>, id: String) -> Result<Erased> {
        let permit = self.permits.clone().acquire_owned().await;
        let (eraser, player) = (self.clone(), player.clone());
        spawn_detached(async move {
            let _permit = permit;
            let id = SessionId::parse(&id).map_err(|_| stored::damaged("id"))?;
            eraser.erase_from(&id, &player).await
        })
        .await
    }

    async fn erase_from(&self, id: &SessionId, player: &Arc<Player>) -> Result<Erased> {
        // The session is played on while its log is read, and waits only for the last few commits.
        let Some(mut log) = self.read(id, player).await? else { return Ok(Erased::Nothing) };
        let mut slot = self.live.cache.lock(id).await;
        for _ in 0..MAX_ATTEMPTS {
            // Its watchers then subscribe again, to the session as it is loaded after this.
            slot.clear();
            if self.store.rewrite(log.rewrite(&player.id)?).await? == WriteOutcome::Stored {
                let is_rematch = log.session().config.rematch_of().is_some();
                return Ok(if is_rematch { Erased::Rematch } else { Erased::Session });
            }
            let (key, revision, version) = (log.id.key, log.id.revision, log.session().version);
            let newer = self.store.read_after(key, Some(revision), version, usize::MAX).await?;
            let caught_up = newer.map(|commits| log.followed_by(&commits)).transpose()?.flatten();
            log = match caught_up {
                Some(log) => log,
                None => match self.read(id, player).await? {
                    Some(log) => log,
                    None => return Ok(Erased::Nothing),
                },
            };
        }
        Err(Reason::StoreUnavailable.because("a session keeps changing in the store"))
    }

    /// `None` if the session is deleted.
    async fn read(&self, id: &str, player: &Arc<Player>) -> Result<Option<ErasedLog>> {
        let ReadOutcome::Found(found) = self.store.read(id).await? else { return Ok(None) };
        let (log, head) = (LogId::of_found(&found), found.row.head.version);
        if head == 0 {
            return Err(stored::damaged("head"));
        }
        let tail = found.tail;
        let is_whole = tail.snapshot.is_none() && tail.commits.len() < MAX_SEGMENT_COMMITS;
        let commits = match is_whole {
            true => Some(tail.commits),
            false => self.store.read_after(log.key, None, 0, usize::MAX).await?,
        };
        let Some(commits) = commits else { return Ok(None) };
        let bytes: usize = commits.iter().map(|commit| commit.data.len()).sum();
        let player_id = player.id.clone();
        let erase = async move { ErasedLog::new(log, commits, &player_id) };
        let log = match bytes > SHORT_LOG_BYTES {
            true => self.background.run(&player.tenant, None, erase).await?,
            false => erase.await?,
        };
        match log.session() {
            session if session.version < head => Err(stored::damaged("head")),
            // The store's column has no checksum, so the log must confirm it.
            session if session.config.tenant != *player.tenant => Err(stored::damaged("tenant")),
            _ => Ok(Some(log)),
        }
    }

    async fn erase_from_tombstones(&self, player: &Player, stored_id: &[u8]) -> Result<()> {
        let mut after = None;
        loop {
            let step = self.store.tombstones_containing(&player.tenant, stored_id, after).await?;
            let erase = |found| self.erase_from_tombstone(player, found);
            let mut outcomes =
                stream::iter(step.found).map(erase).buffer_unordered(SESSIONS_AT_ONCE);
            let mut is_done = true;
            while let Some(outcome) = outcomes.next().await {
                is_done &= outcome? == WriteOutcome::Stored;
            }
            match step.next {
                // Another player was erased from one of them meanwhile, so they are read again.
                _ if !is_done => {}
                None => return Ok(()),
                next => after = next,
            }
        }
    }

    async fn erase_from_tombstone(
        &self,
        player: &Player,
        found: FoundTombstone,
    ) -> Result<WriteOutcome> {
        let new = match Tombstone::decode(&found.id, &found.data) {
            Ok(tombstone) => tombstone.without_player(&player.id).encode(&found.id)?,
            // Nothing can be read from a damaged tombstone, so nothing is lost with its bytes.
            Err(refusal) if refusal.reason == Reason::DataLoss => Vec::new(),
            Err(refusal) => return Err(refusal),
        };
        let _permit = self.permits.acquire().await;
        Ok(self.store.rewrite_tombstone(found, new).await?)
    }
}

fn left_in_damaged(ids: &BTreeSet<String>) -> Refusal {
    let named: Vec<&str> = ids.iter().take(NAMED_SESSIONS).map(String::as_str).collect();
    let more = match ids.len() - named.len() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    Reason::DataLoss.because(format!(
        "the player is erased from all but these damaged sessions: {}{more}; delete them, and \
         repeat the call",
        named.join(", ")
    ))
}
