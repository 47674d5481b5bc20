//! The part of a hub's `Store` that erases players.

use async_trait::async_trait;
use parlor_store::*;

use super::connection::Connection;

#[async_trait]
impl PlayerErasure for Connection {
    async fn tagged_sessions(
        &self,
        tenant: &str,
        tag: Hash,
        after: Option<SessionKey>,
    ) -> Result<Step<String, SessionKey>> {
        let find = self.database.memory.tagged_sessions(tenant, tag, after);
        self.query("tagged_sessions", find).await
    }

    async fn rewrite(&self, rewrite: Rewrite) -> Result<WriteOutcome> {
        let (database, key) = (self.database.clone(), Some(rewrite.key));
        self.commit("rewrite", key, async move { database.memory.rewrite(rewrite).await }).await
    }

    async fn tombstones_containing(
        &self,
        tenant: &str,
        bytes: &[u8],
        after: Option<TombstonePosition>,
    ) -> Result<Step<FoundTombstone, TombstonePosition>> {
        let find = self.database.memory.tombstones_containing(tenant, bytes, after);
        self.query("tombstones_containing", find).await
    }

    async fn rewrite_tombstone(&self, old: FoundTombstone, new: Vec<u8>) -> Result<WriteOutcome> {
        let key = Some(old.key);
        self.write("rewrite_tombstone", key, self.database.memory.rewrite_tombstone(old, new)).await
    }

    async fn erase_remains(&self, tenant: &str, bytes: &[u8]) -> Result<()> {
        self.write("erase_remains", None, self.database.memory.erase_remains(tenant, bytes)).await
    }
}
