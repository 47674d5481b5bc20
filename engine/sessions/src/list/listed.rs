//! Reads a session's summary and head, and checks them.

use std::sync::Arc;

use parlor_core::error::{Reason, Result};
use parlor_core::referee::Session;
use parlor_store::{Head, SessionRow};

use crate::log::LogReader;
use crate::stored::{self, Summary, has_checksum, head_checksum};

/// A session as lists and the feed show it.
#[derive(Clone)]
pub struct ListedSession {
    pub summary: Summary,
    pub head: Head,
}

impl ListedSession {
    /// Reads one of the tenant's rows. If it fails its checks, the session's log is read instead.
    /// Returns `None` if that is damaged too, or shows that the session is not the tenant's.
    pub(crate) async fn read(
        logs: &Arc<LogReader>,
        tenant: &str,
        SessionRow { id, head, summary: stored, .. }: &SessionRow,
    ) -> Result<Option<Self>> {
        match Summary::decode(id, tenant, stored) {
            Ok(summary) => {
                let checksum = head_checksum(id, *head, summary.status, summary.offer.as_ref());
                // A mismatch need not be damage. Release 1 stores less, and no checksums.
                if has_checksum(stored) && head.checksum == Some(checksum) {
                    return Ok(Some(Self { summary, head: *head }));
                }
            }
            Err(refusal) => logs.damage.report(id, &refusal),
        }
        let session = Box::pin(read_log(logs, tenant, id)).await?;
        Ok(session.map(|it| Self { summary: Summary::of(&it), head: stored::head(&it) }))
    }
}

/// `None` if the session is damaged, deleted or not the tenant's.
pub(super) async fn read_log(
    logs: &Arc<LogReader>,
    tenant: &str,
    id: &str,
) -> Result<Option<Session>> {
    match logs.tail(id).await {
        Ok(tail) => Ok(Some(tail.table.session).filter(|it| it.config.tenant == tenant)),
        Err(it) if matches!(it.reason, Reason::DataLoss | Reason::SessionNotFound) => Ok(None),
        Err(refusal) => Err(refusal),
    }
}
