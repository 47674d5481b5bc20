//! Finishes the upgrade from release 1, by shutting its engines out of the store.

use std::time::Duration;

use anyhow::Result;
use tokio_postgres::error::SqlState;

use super::connector::Connector;
use super::{Address, Inspection, schema};
use crate::StoreError;

/// Release 1 checks its connection every half second, and answers no read once that has failed.
const TIME_TO_NOTICE: Duration = Duration::from_secs(1);
const LOCK_ATTEMPTS: usize = 100;

const SHUT_OUT: &str = "UPDATE store SET oldest_format = greatest(oldest_format, 2)";

/// Dropping the trigger waits for the writes that release 1 has under way.
pub(super) const FINISH: &str = "
    DROP TRIGGER IF EXISTS mark_outdated ON heads;
    UPDATE store SET oldest_format = greatest(oldest_format, 2), is_upgraded = true";

/// Returns false if the upgrade was finished already.
pub(crate) async fn finish(address: &Address) -> Result<bool> {
    // A mistake in the address must not create a store.
    Inspection::open(address).await?;
    let connection = Connector::new(address)?.open_first().await?;
    let client = &connection.client;
    schema::begin(client, &address.schema).await?;
    let finish = async {
        client.batch_execute("COMMIT").await?;
        if client.query_one_scalar("SELECT is_upgraded FROM store", &[]).await? {
            return Ok(false);
        }
        client.batch_execute(SHUT_OUT).await?;
        tokio::time::sleep(TIME_TO_NOTICE).await;
        // Moves queue behind a wait for the lock, so each wait is short.
        client.batch_execute("SET lock_timeout = '100ms'").await?;
        for _ in 1..LOCK_ATTEMPTS {
            match client.batch_execute(FINISH).await {
                Err(error) if error.code() == Some(&SqlState::LOCK_NOT_AVAILABLE) => {
                    tokio::time::sleep(Duration::from_millis(200)).await;
                }
                outcome => return outcome.map(|()| true),
            }
        }
        client.batch_execute(FINISH).await.map(|()| true)
    };
    Ok(finish.await.map_err(StoreError::from)?)
}
