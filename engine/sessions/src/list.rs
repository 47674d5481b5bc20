//! Lists sessions from their summaries, without reading their logs.

use std::collections::BTreeMap;
use std::sync::Arc;

use data_encoding::BASE64URL_NOPAD;
use parlor_core::digest::FieldHasher;
use parlor_core::error::{Reason, Result};
use parlor_core::referee::{Session, Status};
use parlor_core::rules::Seats;
use parlor_core::time::Timestamp;
use parlor_store::{Head, Query, SessionKey, SessionRow, Store, TagFilter};

use crate::Caller;
use crate::log::LogReader;
use crate::stored::{Summary, head_checksum, label_tag, player_tag};

/// A page ends with the session that takes it past this size, so that any client can receive it.
const PAGE_BYTES: usize = 512 * 1024;

pub struct Filter {
    pub game: Option<String>,
    pub status: Option<Status>,
    pub labels: BTreeMap<String, String>,
    /// A player, and whether it must be their turn.
    pub player: Option<(String, bool)>,
}

/// A session as lists and the feed show it.
#[derive(Clone)]
pub struct ListedSession {
    pub summary: Summary,
    pub version: u64,
    pub to_move: Seats,
    pub updated: Timestamp,
}

impl ListedSession {
    /// Reads one of the tenant's rows. If it fails its checks, the session's log is read instead.
    /// Returns `None` if that is damaged too, or shows that the session is not the tenant's.
    pub(crate) async fn read(
        logs: &Arc<LogReader>,
        tenant: &str,
        row: &SessionRow,
    ) -> Result<Option<Self>> {
        let Head { version, to_move, time: updated, checksum } = row.head;
        match Summary::decode(&row.id, tenant, &row.summary) {
            Ok(summary)
                if checksum
                    .is_none_or(|it| it == head_checksum(&row.id, row.head, summary.status)) =>
            {
                return Ok(Some(Self { summary, version, to_move, updated }));
            }
            // This need not be damage, since release 1 changes a head and leaves its checksum.
            Ok(_) => {}
            Err(refusal) => logs.damage.report(&row.id, &refusal),
        }
        let session = match Box::pin(logs.tail(&row.id)).await {
            Ok(tail) => tail.table.session,
            Err(it) if matches!(it.reason, Reason::DataLoss | Reason::SessionNotFound) => {
                return Ok(None);
            }
            Err(refusal) => return Err(refusal),
        };
        let (summary, Session { version, to_move, updated, .. }) =
            (Summary::of(&session), &session);
        let listed = Self { summary, version: *version, to_move: *to_move, updated: *updated };
        Ok((session.config.tenant == tenant).then_some(listed))
    }
}

pub struct Page {
    pub sessions: Vec<ListedSession>,
    /// Empty on the last page.
    pub next_token: String,
}

pub struct Lister {
    store: Arc<dyn Store>,
    logs: Arc<LogReader>,
}

impl Lister {
    pub(crate) fn new(store: Arc<dyn Store>, logs: Arc<LogReader>) -> Self {
        Self { store, logs }
    }

    pub async fn list(
        &self,
        caller: &Caller,
        filter: Filter,
        size: usize,
        token: &str,
    ) -> Result<Page> {
        let mut query = filter.to_query(caller)?;
        query.before = (!token.is_empty()).then(|| decode_page_token(token, &query)).transpose()?;
        (query.limit, query.max_bytes) = (size + 1, PAGE_BYTES);
        let mut rows = self.store.list(query.clone()).await?;
        let bytes: usize = rows.iter().map(|row| row.summary.len()).sum();
        let has_more = rows.len() > size || bytes >= PAGE_BYTES;
        rows.truncate(size);
        let last = rows.last().filter(|_| has_more);
        let next_token = last.map(|row| encode_page_token(row.key, &query)).unwrap_or_default();
        let mut sessions = Vec::with_capacity(rows.len());
        for row in rows {
            let listed = ListedSession::read(&self.logs, &query.tenant, &row).await?;
            // The store's indexes have no checksums, so the summary must confirm them.
            let is_shown =
                |it: &ListedSession| filter.matches(it) && it.summary.public >= query.public_only;
            sessions.extend(listed.filter(is_shown));
        }
        Ok(Page { sessions, next_token })
    }
}

impl Filter {
    fn to_query(&self, caller: &Caller) -> Result<Query> {
        let player = self
            .player
            .iter()
            .map(|(id, to_move)| TagFilter { hash: player_tag(id), to_move: *to_move });
        let labels = (self.labels.iter())
            .map(|(key, value)| TagFilter { hash: label_tag(key, value), to_move: false });
        let tags = player.chain(labels).collect();
        let (game, status) = (self.game.clone(), self.status);
        let (tenant, public_only) = (caller.tenant()?.into(), *caller == Caller::Anonymous);
        Ok(Query { tenant, public_only, game, status, tags, ..Query::default() })
    }

    fn matches(&self, ListedSession { summary, to_move, .. }: &ListedSession) -> bool {
        let has_player = |(id, must_move): &(String, bool)| {
            let mut seats = summary.seats.iter().enumerate();
            seats.any(|(seat, it)| it.player_id == *id && (!must_move || to_move.contains(seat)))
        };
        self.game.as_ref().is_none_or(|game| *game == summary.game)
            && self.status.is_none_or(|status| status == summary.status)
            && self.labels.iter().all(|(key, value)| summary.labels.get(key) == Some(value))
            && self.player.as_ref().is_none_or(has_player)
    }
}

/// A page token is the last session's key, and a checksum that ties it to the filters. It gives
/// access to nothing, so it is not signed.
fn encode_page_token(key: SessionKey, query: &Query) -> String {
    let fields = FieldHasher::new("page/1")
        .with_fixed(key.0.to_be_bytes())
        .with(query.game.as_deref().unwrap_or_default())
        .with_fixed([query.status.map_or(0, |status| status as u8)]);
    let add_tag = |fields: FieldHasher, tag: &TagFilter| {
        fields.with_fixed(tag.hash).with_fixed([u8::from(tag.to_move)])
    };
    let checksum: [u8; 7] = query.tags.iter().fold(fields, add_tag).finish();
    BASE64URL_NOPAD.encode(&[&key.0.to_be_bytes()[..], &checksum].concat())
}

fn decode_page_token(token: &str, query: &Query) -> Result<SessionKey> {
    let bytes = BASE64URL_NOPAD.decode(token.as_bytes()).unwrap_or_default();
    let key = bytes.first_chunk().map(|key| SessionKey(i64::from_be_bytes(*key)));
    key.filter(|&key| encode_page_token(key, query) == token).ok_or_else(|| {
        Reason::InvalidPageToken.because("page_token is damaged, or was given for other filters")
    })
}
