//! Completes the summaries, heads and indexes of the sessions that release 1 has written, from their
//! logs.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use parlor_core::error::{Reason, Result};
use parlor_store::{Backfill, BackfillValues, OutdatedSession, SessionKey, Store};
use tokio::time::{sleep, timeout};

use super::listed::read_log;
use crate::log::LogReader;
use crate::stored;

const BATCH: usize = 64;
/// This leaves most of the store's connections to callers.
const LOGS_AT_ONCE: usize = 2;
const PASS_INTERVAL: Duration = Duration::from_secs(5);
const MAX_CATCH_UP: Duration = Duration::from_secs(10);
/// A pass that completes fewer sessions is only keeping up with release 1, and is not logged.
const WORTH_LOGGING: usize = 1000;

pub(super) struct Backfiller {
    store: Arc<dyn Store>,
    logs: Arc<LogReader>,
}

impl Backfiller {
    pub(super) fn new(store: Arc<dyn Store>, logs: Arc<LogReader>) -> Self {
        Self { store, logs }
    }

    /// Goes over all tenants, for as long as release 1 can write more.
    pub(super) async fn run(&self) -> Infallible {
        loop {
            let is_last = self.store.is_upgraded();
            match self.pass(None).await {
                // A session that changed while it was read is still outdated after its pass.
                Ok(0) if is_last => return std::future::pending().await,
                Ok(_) => {}
                Err(refusal) => tracing::debug!("cannot index release 1's sessions: {refusal}"),
            }
            sleep(PASS_INTERVAL).await;
        }
    }

    /// Completes the tenant's sessions, or refuses if there are too many to wait for.
    pub(super) async fn catch_up(&self, tenant: &str) -> Result<()> {
        let outcome = timeout(MAX_CATCH_UP, Box::pin(self.pass(Some(tenant)))).await;
        outcome.map(|passed| passed.map(drop)).map_err(|_| {
            Reason::StoreUnavailable.because(
                "the sessions of release 1 are still being indexed for order, from_time, \
                 until_time and players_answer; try again later",
            )
        })?
    }

    /// Returns how many sessions it found. A log that cannot be read just now does not hold up the
    /// others, but fails the pass.
    async fn pass(&self, only: Option<&str>) -> Result<usize> {
        let mut after = (only.unwrap_or_default().to_owned(), SessionKey(0));
        let (mut done, mut outcome) = (0, Ok(()));
        loop {
            let mut outdated = self.store.outdated((&after.0, after.1), BATCH).await?;
            outdated.retain(|it| only.is_none_or(|tenant| tenant == it.tenant));
            let next = outdated.last().map(|last| (last.tenant.clone(), last.key));
            // A damaged index may lead back to where it has been.
            let Some(next) = next.filter(|next| *next > after) else { break };
            let mut reads = stream::iter(outdated).map(|it| self.read(it)).buffered(LOGS_AT_ONCE);
            let mut batch = Vec::new();
            while let Some(read) = reads.next().await {
                batch.extend(read.map_err(|refusal| outcome = Err(refusal)));
            }
            if only.is_none() && (done..done + batch.len()).contains(&WORTH_LOGGING) {
                tracing::info!("indexing the sessions of release 1");
            }
            (after, done) = (next, done + batch.len());
            self.store.backfill(batch).await?;
        }
        if only.is_none() && done > WORTH_LOGGING {
            tracing::info!("indexed {done} sessions of release 1");
        }
        outcome.map(|()| done)
    }

    async fn read(&self, outdated: OutdatedSession) -> Result<Backfill> {
        let values = match read_log(&self.logs, &outdated.tenant, &outdated.id).await? {
            None => None,
            Some(session) => Some(BackfillValues {
                created: session.created,
                head: stored::head(&session),
                listing: stored::listing(&session)?,
                tags: stored::tags(&session),
            }),
        };
        Ok(Backfill { session: outdated, values })
    }
}
