//! Finds sessions without reading their logs.

use std::collections::BTreeMap;
use std::sync::Arc;

use data_encoding::BASE64URL_NOPAD;
use serde::{Deserialize, Serialize};

use super::{Hub, log, tenant_of};
use crate::caller::Caller;
use crate::digest::Fields;
use crate::error::{Reason, Result};
use crate::referee::{Charter, Session, Status};
use crate::rules::{Level, Seats};
use crate::store::{Hash, Head, Listing, Query, SessionKey, Tag, TagFilter};
use crate::time::Timestamp;

/// Stored beside a session's log, and rewritten when any of it changes.
#[derive(Serialize, Deserialize)]
pub struct Summary {
    #[serde(rename = "id")]
    pub id: String,
    #[serde(rename = "game")]
    pub game: String,
    #[serde(rename = "status")]
    pub status: Status,
    #[serde(rename = "seats")]
    pub seats: Vec<SeatSummary>,
    #[serde(rename = "winners")]
    pub winners: Seats,
    #[serde(rename = "public")]
    pub public: bool,
    #[serde(rename = "labels")]
    pub labels: BTreeMap<String, String>,
    #[serde(rename = "created")]
    pub created: Timestamp,
    #[serde(rename = "imported")]
    pub imported: bool,
}

#[derive(Serialize, Deserialize)]
pub struct SeatSummary {
    #[serde(rename = "name")]
    pub name: String,
    #[serde(rename = "player_id")]
    pub player_id: String,
    #[serde(rename = "score")]
    pub score: i32,
    #[serde(rename = "open")]
    pub open: bool,
    #[serde(rename = "bot", default, skip_serializing_if = "Option::is_none")]
    pub bot: Option<Level>,
}

pub struct Filter {
    pub game: Option<String>,
    pub status: Option<Status>,
    pub labels: BTreeMap<String, String>,
    /// A player, and whether it must be their turn.
    pub player: Option<(String, bool)>,
}

pub struct Page {
    pub sessions: Vec<(Summary, Head)>,
    /// Empty on the last page.
    pub next_token: String,
}

impl Hub {
    pub async fn list(
        &self,
        caller: &Caller,
        filter: Filter,
        size: usize,
        token: &str,
    ) -> Result<Page> {
        let mut query = filter.into_query(caller)?;
        query.before = (!token.is_empty()).then(|| read_token(token, &query)).transpose()?;
        query.limit = size + 1;
        let mut rows = self.store.list(query.clone()).await?;
        let has_more = rows.len() > size;
        rows.truncate(size);
        let last = rows.last().filter(|_| has_more);
        let next_token = last.map(|row| write_token(row.key, &query)).unwrap_or_default();
        let sessions = rows.iter().map(|row| Ok((log::decode(&row.summary)?, row.head)));
        Ok(Page { sessions: sessions.collect::<Result<_>>()?, next_token })
    }
}

impl Filter {
    fn into_query(self, caller: &Caller) -> Result<Query> {
        let player = self.player.map(|(id, to_move)| TagFilter { hash: player_tag(&id), to_move });
        let labels = (self.labels.iter())
            .map(|(key, value)| TagFilter { hash: label_tag(key, value), to_move: false });
        let tags = player.into_iter().chain(labels).collect();
        let (game, status) = (self.game, self.status);
        let (tenant, public_only) = (tenant_of(caller)?.into(), *caller == Caller::Anonymous);
        Ok(Query { tenant, public_only, game, status, tags, ..Query::default() })
    }
}

/// A key, and a checksum that ties it to the filters. It grants nothing, so it is not signed.
fn write_token(key: SessionKey, query: &Query) -> String {
    let fields = Fields::new("page/1")
        .with_fixed(key.0.to_be_bytes())
        .with(query.game.as_deref().unwrap_or_default())
        .with_fixed([query.status.map_or(0, |status| status as u8)]);
    let with_tag = |fields: Fields, tag: &TagFilter| {
        fields.with_fixed(tag.hash).with_fixed([u8::from(tag.to_move)])
    };
    let checksum: [u8; 7] = query.tags.iter().fold(fields, with_tag).finish();
    BASE64URL_NOPAD.encode(&[&key.0.to_be_bytes()[..], &checksum].concat())
}

fn read_token(token: &str, query: &Query) -> Result<SessionKey> {
    let bytes = BASE64URL_NOPAD.decode(token.as_bytes()).unwrap_or_default();
    let key = bytes.first_chunk().map(|key| SessionKey(i64::from_be_bytes(*key)));
    key.filter(|&key| write_token(key, query) == token).ok_or_else(|| {
        Reason::InvalidPageToken.because("page_token is damaged, or was given for other filters")
    })
}

fn player_tag(player_id: &str) -> Hash {
    Fields::new("player/1").with(player_id).finish()
}

fn label_tag(key: &str, value: &str) -> Hash {
    Fields::new("label/1").with(key).with(value).finish()
}

pub(super) fn tags(charter: &Charter) -> Vec<Tag> {
    let mut tags: BTreeMap<Hash, Seats> =
        charter.labels.iter().map(|(key, value)| (label_tag(key, value), Seats::NONE)).collect();
    for (seat, spec) in charter.seats.iter().enumerate() {
        if !spec.player_id.is_empty() {
            let seats = tags.entry(player_tag(&spec.player_id)).or_default();
            *seats = seats.with(seat);
        }
    }
    tags.into_iter().map(|(hash, seats)| Tag { hash, seats }).collect()
}

pub(super) fn listing(session: &Session) -> Result<Listing> {
    let charter = &session.charter;
    let seats = session.players.iter().zip(&charter.seats).map(|(player, spec)| SeatSummary {
        name: player.name.clone(),
        player_id: spec.player_id.clone(),
        score: player.score,
        open: player.is_open(),
        bot: player.bot,
    });
    let summary = Summary {
        id: charter.id.clone(),
        game: charter.game.clone(),
        status: session.status,
        seats: seats.collect(),
        winners: session.winners,
        public: charter.public,
        labels: charter.labels.clone(),
        created: session.created,
        imported: charter.is_imported(),
    };
    Ok(Listing { status: session.status, summary: log::encode(&summary)? })
}

/// `None` after an ordinary move, which spares the store a write.
pub(super) fn changed_listing(before: &Session, after: &Session) -> Result<Option<Listing>> {
    if before.status == after.status && Arc::ptr_eq(&before.players, &after.players) {
        return Ok(None);
    }
    listing(after).map(Some)
}
