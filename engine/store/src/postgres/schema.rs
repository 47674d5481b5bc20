//! Creates and migrates the schema. A lock ensures that only one engine does so at a time.

use std::time::Duration;

use anyhow::{Result, bail};
use parlor_core::digest::FieldHasher;
use tokio_postgres::Client;

use super::upgrade;
use crate::StoreError;
use crate::feed::StoreIdentity;

/// The format's version is the number of these that have run. A migration may only add things.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/1_sessions.sql"),
    concat!(
        include_str!("migrations/2_snapshots.sql"),
        include_str!("migrations/2_clusters.sql"),
        include_str!("migrations/2_presence.sql"),
        include_str!("migrations/2_pools.sql"),
        include_str!("migrations/2_usage.sql"),
        include_str!("migrations/2_lists.sql"),
        include_str!("migrations/2_upgrade.sql"),
        include_str!("migrations/2_erasure.sql"),
    ),
];

pub(super) const NEWEST_FORMAT: usize = MIGRATIONS.len();

/// How far stamps jump when a store first finds itself in a cluster. Epochs do the same for running
/// engines, but `store copy` needs it before any engine has run.
const STAMPS_PER_CLUSTER: i64 = 1 << 48;

const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(20);

/// The advisory locks of one schema.
#[derive(Clone, Copy)]
pub(crate) enum Lock {
    Migrating = 1,
    /// Running engines hold this lock shared. `store copy` takes it exclusively.
    InUse = 2,
}

impl Lock {
    pub(crate) fn key(self, schema: &str) -> i64 {
        i64::from_be_bytes(
            FieldHasher::new("lock/1").with(schema).with_fixed([self as u8]).finish(),
        )
    }
}

/// Begins a transaction in which the schema is up to date, for the caller to commit.
pub(crate) async fn begin(client: &Client, schema: &str) -> Result<StoreIdentity> {
    let run = async |sql: &str| client.batch_execute(sql).await.map_err(StoreError::from);
    // The timeout is lifted so that a migration may take long. An engine that freezes still loses
    // the lock, through the idle timeout.
    run("BEGIN; SET LOCAL statement_timeout = 0").await?;
    lock_for_migration(client, schema).await?;
    let format = match tables(client, schema).await? {
        None => run(&format!("CREATE SCHEMA \"{schema}\"")).await.map(|()| 0)?,
        Some(tables) if tables.is_empty() => 0,
        Some(_) => format(client, schema).await?,
    };
    for (done, migration) in MIGRATIONS.iter().enumerate().skip(format) {
        run(&format!("{migration}; UPDATE store SET format = {}", done + 1)).await?;
        tracing::info!("migrating the store to format {}", done + 1);
    }
    if format == 0 {
        run(upgrade::FINISH).await?;
    }
    run(&format!(
        "UPDATE store SET stamp_base = stamp_base + {STAMPS_PER_CLUSTER}, cluster = system_identifier
         FROM pg_control_system() WHERE cluster <> system_identifier"
    ))
    .await?;
    let identity = client.query_one_scalar("SELECT identity FROM store", &[]).await;
    Ok(StoreIdentity(identity.map_err(StoreError::from)?))
}

/// This polls, because a process that waited for the lock would outlive an engine that is killed.
async fn lock_for_migration(client: &Client, schema: &str) -> Result<(), StoreError> {
    const ATTEMPTS_BEFORE_LOGGING: u64 = 100;
    let (sql, key) = ("SELECT pg_try_advisory_xact_lock($1)", Lock::Migrating.key(schema));
    let mut attempts = 0;
    while !client.query_one_scalar::<bool, _>(sql, &[&key]).await? {
        attempts += 1;
        if attempts == ATTEMPTS_BEFORE_LOGGING {
            tracing::info!("waiting for another engine's migration or copy to commit");
        }
        tokio::time::sleep(LOCK_RETRY_INTERVAL).await;
    }
    Ok(())
}

/// The names of the schema's tables, or `None` if the schema does not exist.
async fn tables(client: &Client, schema: &str) -> Result<Option<Vec<String>>, StoreError> {
    let sql = "SELECT ARRAY(SELECT tablename::text FROM pg_tables WHERE schemaname = nspname)
               FROM pg_namespace WHERE nspname = $1";
    Ok(client.query_opt_scalar(sql, &[&schema]).await?)
}

/// Reads the store's format. A newer one is accepted unless its `oldest_format` excludes this
/// engine, so that old and new engines can run together during a rollout.
async fn format(client: &Client, schema: &str) -> Result<usize> {
    let row = client.query_one("SELECT format, oldest_format FROM store", &[]).await;
    let row = row.map_err(|error| {
        anyhow::Error::from(StoreError::from(error))
            .context(format!("the schema {schema} has tables, but no store that can be read"))
    })?;
    let (format, oldest): (i32, i32) = (row.try_get(0)?, row.try_get(1)?);
    let known = NEWEST_FORMAT;
    if oldest as usize > known {
        bail!("it has format {format}, and this engine knows up to {known}; use a newer engine");
    }
    Ok(format as usize)
}
