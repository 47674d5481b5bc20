//! Deletes sessions for an operator's command, on a connection of its own that has no timeout.

use anyhow::Result;
use async_trait::async_trait;
use futures_util::future::join_all;
use tokio_postgres::Statement;

use super::connection::Connection;
use super::connector::Connector;
use super::writes::{DELETE, DELETE_DAMAGED, SWEEP, SWEPT_PER_STATEMENT};
use super::{Address, schema};
use crate::maintenance::{Eraser, Removal};
use crate::{Deletion, StoreError, WriteOutcome, to_i64};

pub(crate) struct Erasure {
    connection: Connection,
    delete: Statement,
    delete_damaged: Statement,
}

impl Erasure {
    pub(crate) async fn open(address: &Address) -> Result<Self> {
        let connection = Connector::new(address)?.open_first().await?;
        let client = &connection.client;
        schema::begin(client, &address.schema).await?;
        let prepare = async {
            client.batch_execute("COMMIT; SET statement_timeout = 0").await?;
            // A deletion takes a stamp, which must be of the current epoch.
            client.batch_execute("SELECT confirm_server()").await?;
            crate::Result::Ok((
                client.prepare(DELETE).await?,
                client.prepare(DELETE_DAMAGED).await?,
            ))
        };
        let (delete, delete_damaged) = prepare.await?;
        Ok(Self { connection, delete, delete_damaged })
    }

    async fn remove_one(&self, removal: &Removal) -> crate::Result<WriteOutcome> {
        let Deletion { key, expected_version, revision, tags, tombstone, purge_at } =
            &removal.deletion;
        let (client, keep_as) = (&self.connection.client, removal.keep_rows.then_some(&removal.id));
        let tags: Vec<_> = tags.iter().map(|tag| &tag.hash[..]).collect();
        let (key, purge_at, tenant) = (&key.0, &purge_at.0, &removal.tenant);
        let rows = match expected_version.map(to_i64) {
            Some(version) => {
                let revision = &i64::from(*revision);
                client
                    .query(&self.delete, &[key, &version, &tags, tombstone, purge_at, revision])
                    .await?
            }
            None => {
                let (statement, revision) = (&self.delete_damaged, &i64::from(*revision));
                client
                    .query(
                        statement,
                        &[key, &tags, tombstone, purge_at, &keep_as, tenant, revision],
                    )
                    .await?
            }
        };
        Ok(WriteOutcome::stored_if(!rows.is_empty()))
    }
}

#[async_trait(?Send)]
impl Eraser for Erasure {
    async fn remove(&self, removals: Vec<Removal>) -> Vec<crate::Result<WriteOutcome>> {
        join_all(removals.iter().map(|removal| self.remove_one(removal))).await
    }

    async fn erase_set_aside(&self, id: &str) -> Result<()> {
        let erased =
            self.connection.client.execute("DELETE FROM set_aside WHERE id = $1", &[&id]).await;
        Ok(erased.map(drop).map_err(StoreError::from)?)
    }

    async fn sweep(&self) -> Result<bool> {
        let client = &self.connection.client;
        client.execute(SWEEP, &[&SWEPT_PER_STATEMENT]).await.map_err(StoreError::from)?;
        // An engine may be in the middle of a step, so this asks whether any sweep is left.
        let left = client.query_one_scalar("SELECT EXISTS (SELECT FROM sweeps)", &[]).await;
        Ok(left.map_err(StoreError::from)?)
    }

    async fn close(&self) {}
}
