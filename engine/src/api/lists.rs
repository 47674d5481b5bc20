//! The calls that list sessions and follow their changes.

use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, Stream, StreamExt};
use parlor_core::error::Result;
use parlor_core::referee::Status;
use parlor_core::time::Timestamp;
use parlor_proto::v1 as pb;
use parlor_sessions::{Caller, Change, FeedStart, Filter, PlayerFilter};
use parlor_store::Order;
use tokio::time::Instant;
use tonic::Request;

use super::input::invalid;
use super::{SessionsApi, input, output};
use crate::admission::Permit;
use crate::limits::Limits;

const MAX_WAIT: Duration = Duration::from_secs(60);
/// A wait ends this long before the call's deadline, or a quarter of the time left if that is less.
const TIME_TO_REPLY: Duration = Duration::from_secs(1);

/// When the client gives up on a long poll. The server adds this to the request's extensions.
#[derive(Clone, Copy)]
pub struct CallDeadline(pub Instant);

impl SessionsApi {
    pub(super) async fn list(
        &self,
        caller: Caller,
        request: pb::ListSessionsRequest,
    ) -> Result<pb::ListSessionsResponse> {
        let (filter, size) = (self.limits.filter(&request)?, input::page_size(request.page_size)?);
        let page =
            self.sessions.lister.list(&caller, filter, size, request.page_token.trim()).await?;
        let is_owner = matches!(caller, Caller::Tenant(_));
        Ok(pb::ListSessionsResponse {
            sessions: page.sessions.into_iter().map(|it| output::summary(it, is_owner)).collect(),
            next_page_token: page.next_token,
        })
    }

    pub(super) async fn feed(
        &self,
        caller: Caller,
        request: pb::WatchSessionsRequest,
    ) -> Result<impl Stream<Item = Result<pb::WatchSessionsResponse>> + use<>> {
        let start = feed_start(&request.cursor, request.from_now);
        let feed = self.sessions.feed.open(caller, start).await?;
        let first = pb::WatchSessionsResponse { cursor: feed.cursor(), ..Default::default() };
        let changes = stream::try_unfold(feed, |mut feed| async {
            let pb::Change { session, deleted } = change(feed.next().await?);
            let cursor = feed.cursor();
            Ok(Some((pb::WatchSessionsResponse { session, deleted, cursor }, feed)))
        });
        Ok(stream::iter([Ok(first)]).chain(changes))
    }

    pub(super) async fn changes(
        &self,
        request: Request<pb::ListChangesRequest>,
    ) -> Result<pb::ListChangesResponse> {
        let permit = request.extensions().get::<Arc<Permit>>().cloned();
        let deadline = request.extensions().get().map(|&CallDeadline(deadline)| {
            deadline - TIME_TO_REPLY.min(deadline.saturating_duration_since(Instant::now()) / 4)
        });
        let (caller, request) = input::split(request);
        let wait = wait(request.wait.unwrap_or_default())?;
        let start = feed_start(&request.cursor, request.from_now);
        let mut feed = self.sessions.feed.open(caller, start).await?;
        // While it waits, the call counts only among the watchers.
        let on_wait = || permit.iter().for_each(|permit| permit.release());
        let changes = feed.next_changes(wait, deadline, on_wait).await?;
        let changes = changes.into_iter().map(change).collect();
        Ok(pb::ListChangesResponse { changes, cursor: feed.cursor(), more: !feed.is_up_to_date() })
    }
}

fn feed_start(cursor: &str, from_now: bool) -> FeedStart {
    match cursor.trim() {
        "" if from_now => FeedStart::Now,
        cursor => FeedStart::After(cursor.into()),
    }
}

fn change(change: Change) -> pb::Change {
    let (session, deleted) = match change {
        Change::Changed(listed) => (output::summary(listed, true), false),
        Change::Deleted { id, tombstone } => (output::deleted_summary(id, tombstone), true),
    };
    pb::Change { session: Some(session), deleted }
}

fn wait(asked: prost_types::Duration) -> Result<Duration> {
    // The library's own conversion overflows on the most negative time.
    match (u64::try_from(asked.seconds), u64::try_from(asked.nanos)) {
        (Ok(seconds), Ok(nanos)) => Ok(Duration::from_secs(seconds)
            .saturating_add(Duration::from_nanos(nanos))
            .min(MAX_WAIT)),
        _ => invalid("wait must not be negative"),
    }
}

impl Limits {
    fn filter(&self, request: &pb::ListSessionsRequest) -> Result<Filter> {
        let statuses = match (request.status, &request.statuses[..]) {
            (0, all) => all.iter().map(|&it| status("statuses", it)).collect::<Result<_>>()?,
            (one, []) => vec![status("status", one)?],
            _ => return invalid("set status or statuses, not both"),
        };
        let (must_move, must_answer) = (request.players_turn, request.players_answer);
        let player = match self.short_text("player_id", &request.player_id)? {
            id if !id.is_empty() => Some(PlayerFilter { id, must_move, must_answer }),
            _ if must_move => return invalid("players_turn needs a player_id"),
            _ if must_answer => return invalid("players_answer needs a player_id"),
            _ => None,
        };
        let order = match pb::SessionOrder::try_from(request.order) {
            Ok(pb::SessionOrder::Unspecified | pb::SessionOrder::Created) => Order::Key,
            Ok(pb::SessionOrder::Updated) => Order::Updated,
            Ok(pb::SessionOrder::Deadline) => Order::Deadline,
            Err(_) => return invalid(format!("order {} is no SessionOrder", request.order)),
        };
        let from = request.from_time.map(|it| time("from_time", it)).transpose()?;
        let until = request.until_time.map(|it| time("until_time", it)).transpose()?;
        if until.is_some() && from > until {
            return invalid("from_time is after until_time");
        }
        let game = Some(input::game_id(&request.game_id)?).filter(|game| !game.is_empty());
        let labels = self.labels(&request.labels)?;
        Ok(Filter { game, statuses, labels, player, order, from, until })
    }
}

fn status(field: &str, number: i32) -> Result<Status> {
    match pb::SessionStatus::try_from(number) {
        Ok(pb::SessionStatus::Waiting) => Ok(Status::Waiting),
        Ok(pb::SessionStatus::Active) => Ok(Status::Active),
        Ok(pb::SessionStatus::Finished) => Ok(Status::Finished),
        Ok(pb::SessionStatus::Aborted) => Ok(Status::Aborted),
        Ok(pb::SessionStatus::Unspecified) => {
            invalid(format!("{field} holds an unspecified status"))
        }
        Err(_) => invalid(format!("{field} {number} is no SessionStatus")),
    }
}

/// Rounds up, since sessions' times are whole milliseconds.
fn time(
    field: &str,
    prost_types::Timestamp { seconds, nanos }: prost_types::Timestamp,
) -> Result<Timestamp> {
    match (seconds, nanos) {
        (-62_135_596_800..=253_402_300_799, 0..=999_999_999) => {
            Ok(Timestamp(seconds * 1000 + i64::from(nanos + 999_999) / 1_000_000))
        }
        _ => invalid(format!("{field} must be a time in the years 1 to 9999")),
    }
}
