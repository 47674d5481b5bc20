//! Erases a player from the sessions in memory.

use async_trait::async_trait;
use parlor_core::time::Timestamp;

use super::MemoryStore;
use super::contents::Contents;
use crate::player_erasure::{TAGS_PER_STEP, TOMBSTONES_PER_STEP};
use crate::size::TAG_OVERHEAD;
use crate::{
    FoundTombstone, Hash, PlayerErasure, Result, Rewrite, SessionKey, Step, TombstonePosition,
    WriteOutcome,
};

#[async_trait]
impl PlayerErasure for MemoryStore {
    async fn tagged_sessions(
        &self,
        tenant: &str,
        tag: Hash,
        after: Option<SessionKey>,
    ) -> Result<Step<String, SessionKey>> {
        let sessions = &self.lock_if_open()?.sessions;
        let rows = sessions.range(first_after(after)..).take(TAGS_PER_STEP).map(|(&key, it)| {
            let is_found = it.row.tenant == tenant && it.row.tags.iter().any(|it| it.hash == tag);
            (key, is_found.then(|| it.row.id.clone()))
        });
        Ok(Step::of(rows.collect(), TAGS_PER_STEP))
    }

    async fn rewrite(&self, rewrite: Rewrite) -> Result<WriteOutcome> {
        Ok(WriteOutcome::stored_if(self.lock_if_open()?.rewrite(rewrite).is_some()))
    }

    async fn tombstones_containing(
        &self,
        tenant: &str,
        bytes: &[u8],
        after: Option<TombstonePosition>,
    ) -> Result<Step<FoundTombstone, TombstonePosition>> {
        let contents = self.lock_if_open()?;
        let tombstones = contents.tombstones.range(first_after(after.map(|(_, key)| key))..);
        let rows = tombstones.take(TOMBSTONES_PER_STEP).map(|(&key, it)| {
            let is_found =
                it.tenant == tenant && it.bytes.windows(bytes.len()).any(|it| it == bytes);
            let found = || FoundTombstone { key, id: it.id.clone(), data: it.bytes.clone() };
            ((Timestamp(0), key), is_found.then(found))
        });
        Ok(Step::of(rows.collect(), TOMBSTONES_PER_STEP))
    }

    async fn rewrite_tombstone(&self, old: FoundTombstone, new: Vec<u8>) -> Result<WriteOutcome> {
        let tombstones = &mut self.lock_if_open()?.tombstones;
        let unchanged = tombstones.get_mut(&old.key).filter(|it| it.bytes == old.data);
        Ok(WriteOutcome::stored_if(unchanged.map(|it| it.bytes = new).is_some()))
    }

    async fn erase_remains(&self, _: &str, _: &[u8]) -> Result<()> {
        Ok(())
    }
}

fn first_after(key: Option<SessionKey>) -> SessionKey {
    SessionKey(key.map_or(0, |key| key.0 + 1))
}

impl Contents {
    fn rewrite(&mut self, rewrite: Rewrite) -> Option<()> {
        let Rewrite { key, expected_version, revision, commits, summary, tag } = rewrite;
        let stored = self.sessions.get_mut(&key)?;
        if (stored.row.head.version, stored.revision) != (expected_version, revision) {
            return None;
        }
        let mut growth = 0;
        for new in commits {
            let log = &mut stored.log.commits;
            let index = log.binary_search_by_key(&new.version, |it| it.version).ok()?;
            growth += new.data.len() as i64 - log[index].data.len() as i64;
            log[index] = new;
        }
        let tags = stored.row.tags.extract_if(.., |it| it.hash == tag).count();
        growth -= tags as i64 * TAG_OVERHEAD as i64;
        growth += summary.len() as i64 - stored.row.listing.summary.len() as i64;
        stored.log.snapshots.clear();
        (stored.row.listing.summary, stored.revision) = (summary, revision + 1);
        let bytes = stored.bytes.saturating_add_signed(growth);
        let total = self.stored_bytes.get_mut(&stored.row.tenant)?;
        *total = *total - std::mem::replace(&mut stored.bytes, bytes) + bytes;
        Some(())
    }
}
