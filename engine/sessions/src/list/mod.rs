//! Lists sessions from their summaries, without reading their logs.

mod backfill;
mod filter;
mod listed;
mod page_token;

use std::cmp::Reverse;
use std::convert::Infallible;
use std::sync::Arc;

use backfill::Backfiller;
pub use filter::{Filter, PlayerFilter};
pub use listed::ListedSession;
use parlor_core::error::Result;
use parlor_store::{ListPage, Store};

use crate::Caller;
use crate::log::LogReader;

/// A page ends with the session that takes it past this size, so that any client can receive it.
const PAGE_BYTES: usize = 512 * 1024;

pub struct Page {
    pub sessions: Vec<ListedSession>,
    /// Empty on the last page.
    pub next_token: String,
}

pub struct Lister {
    store: Arc<dyn Store>,
    logs: Arc<LogReader>,
    backfiller: Backfiller,
}

impl Lister {
    pub(crate) fn new(store: Arc<dyn Store>, logs: Arc<LogReader>) -> Self {
        Self { backfiller: Backfiller::new(store.clone(), logs.clone()), store, logs }
    }

    pub(crate) async fn run(&self) -> Infallible {
        self.backfiller.run().await
    }

    pub async fn list(
        &self,
        caller: &Caller,
        filter: Filter,
        size: usize,
        token: &str,
    ) -> Result<Page> {
        let mut query = filter.to_query(caller)?;
        if !token.is_empty() {
            query.range = query.range.after(page_token::decode(token, &filter, &query)?);
        }
        (query.limit, query.max_bytes) = (size, PAGE_BYTES);
        if filter.needs_backfill() {
            self.backfiller.catch_up(&query.tenant).await?;
        }
        let ListPage { rows, next } = self.store.list(query.clone()).await?;
        let mut sessions = Vec::with_capacity(rows.len());
        for row in rows {
            let Some(listed) = ListedSession::read(&self.logs, &query.tenant, &row).await? else {
                continue;
            };
            // The store's indexes have no checksums, and the session may have changed since they
            // were read. So the summary must confirm them.
            let position = query.order.position(row.key, listed.summary.created, &listed.head);
            if filter.matches(&listed)
                && listed.summary.public >= query.public_only
                && query.range.contains(position)
            {
                sessions.push((position, listed));
            }
        }
        sessions.sort_by_key(|(position, _)| Reverse(*position));
        Ok(Page {
            sessions: sessions.into_iter().map(|(_, listed)| listed).collect(),
            next_token: next
                .map(|next| page_token::encode(next, &filter, &query))
                .unwrap_or_default(),
        })
    }
}
