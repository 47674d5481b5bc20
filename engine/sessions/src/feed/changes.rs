//! The feed as a single call, which can wait for a change.

use std::time::Duration;

use parlor_core::error::Result;
use tokio::time::{Instant, timeout_at};

use super::{Change, FeedReader, Next};

/// A reply ends with the page that takes it to this many changes, or to this many pages that had any.
const ENOUGH_CHANGES: usize = 500;
const MAX_PAGES: usize = 8;
/// How long a call that has found nothing may go on passing over others' commits.
const MAX_SEARCH: Duration = Duration::from_secs(5);

impl FeedReader {
    /// Whether the last read reached the end of the feed.
    pub fn is_up_to_date(&self) -> bool {
        matches!(self.next, Next::Wait(_))
    }

    /// Returns the next changes, after which [`Self::cursor`] follows them all. If there are none, it
    /// calls `on_wait` and waits. It returns by `deadline`, and when the engine shuts down.
    pub async fn next_changes(
        &mut self,
        wait: Duration,
        deadline: Option<Instant>,
        on_wait: impl Fn(),
    ) -> Result<Vec<Change>> {
        let began = Instant::now();
        let after = |time: Duration| (began + time).min(deadline.unwrap_or(began + time));
        let (waits_until, reads_until) = (after(wait), after(wait.max(MAX_SEARCH)));
        let (mut changes, mut pages) = (Vec::new(), 0);
        loop {
            let until = match &self.next {
                Next::Return(page, index) => {
                    changes.extend_from_slice(&page.changes[*index..]);
                    self.go_to(page.clone(), usize::MAX);
                    pages += 1;
                    continue;
                }
                _ if changes.len() >= ENOUGH_CHANGES || pages >= MAX_PAGES => break,
                Next::Read if changes.is_empty() => reads_until,
                Next::Read => after(MAX_SEARCH / 10),
                Next::Wait(_) if !changes.is_empty() || wait.is_zero() => break,
                Next::Wait(_) => {
                    on_wait();
                    waits_until
                }
            };
            if Instant::now() >= until {
                break;
            }
            match timeout_at(until, self.advance()).await {
                Ok(Ok(())) => {}
                Ok(Err(refusal)) if changes.is_empty() && !self.shutdown.has_begun() => {
                    return Err(refusal);
                }
                _ => break,
            }
        }
        Ok(changes)
    }
}
