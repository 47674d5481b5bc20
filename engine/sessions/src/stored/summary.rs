//! What is stored beside a session's log, so that lists and the feed need not read the log.

use std::collections::BTreeMap;
use std::sync::Arc;

use parlor_core::digest::FieldHasher;
use parlor_core::error::Result;
use parlor_core::referee::{Offer, Policy, Session, SessionConfig, Status, TimeControl, TokenHash};
use parlor_core::rules::{Level, MAX_SEATS, MatchFormat, Seats};
use parlor_core::time::Timestamp;
use parlor_store::{Hash, Listing, Tag};
use serde::{Deserialize, Serialize};

use super::{Checksum, damaged, decode, encode};

/// It is rewritten whenever one of its fields changes.
#[derive(Clone, Serialize, Deserialize)]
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
    /// So that the owner can delete a session whose log is damaged. Release 1 did not store it.
    #[serde(rename = "owner", default)]
    pub(crate) owner: Option<TokenHash>,
    // Nor did it store the rest.
    #[serde(rename = "offer", default, skip_serializing_if = "Option::is_none")]
    pub offer: Option<Offer>,
    #[serde(rename = "format", default, skip_serializing_if = "Option::is_none")]
    pub format: Option<MatchFormat>,
    #[serde(rename = "clock", default, skip_serializing_if = "Option::is_none")]
    pub clock: Option<TimeControl>,
    #[serde(rename = "end_reason", default, skip_serializing_if = "String::is_empty")]
    pub end_reason: String,
    #[serde(rename = "paused", default, skip_serializing_if = "std::ops::Not::not")]
    pub paused: bool,
    #[serde(rename = "pool", default, skip_serializing_if = "Option::is_none")]
    pub pool: Option<String>,
    #[serde(rename = "rematch_of", default, skip_serializing_if = "Option::is_none")]
    pub rematch_of: Option<String>,
    #[serde(rename = "policy", default, skip_serializing_if = "Policy::is_empty")]
    pub policy: Policy,
    #[serde(rename = "all_lost", default, skip_serializing_if = "std::ops::Not::not")]
    pub all_lost: bool,
    #[serde(rename = "lowest_wins", default, skip_serializing_if = "std::ops::Not::not")]
    pub lowest_wins: bool,
}

#[derive(Clone, Serialize, Deserialize)]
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

pub(crate) fn player_tag(player_id: &str) -> Hash {
    FieldHasher::new("player/1").with(player_id).finish()
}

pub(crate) fn label_tag(key: &str, value: &str) -> Hash {
    FieldHasher::new("label/1").with(key).with(value).finish()
}

/// The index entries by which lists find a session: one for each label and each player, past or present.
pub(crate) fn tags(session: &Session) -> Vec<Tag> {
    let player_ids = session.players.iter().map(|player| &*player.player_id);
    let mut tags = tags_of(&session.config.labels, player_ids);
    // An erasure finds a player's sessions by these.
    let former = session.former_players().iter().filter(|id| !id.is_empty());
    tags.extend(former.map(|id| Tag { hash: player_tag(id), seats: Seats::NONE }));
    tags
}

/// The tags that a commit must store, as `Append::tags` describes them.
pub(crate) fn changed_tags(before: &Session, after: &Session) -> Vec<Tag> {
    if after.status.has_ended() {
        return tags(after);
    }
    if Arc::ptr_eq(&before.players, &after.players) {
        return Vec::new();
    }
    let old = tags(before);
    tags(after).into_iter().filter(|tag| !old.contains(tag)).collect()
}

/// The tags that a session was created with.
pub(crate) fn first_tags(config: &SessionConfig) -> Vec<Tag> {
    tags_of(&config.labels, config.seats.iter().map(|spec| &*spec.player_id))
}

fn tags_of<'a>(
    labels: &BTreeMap<String, String>,
    player_ids: impl Iterator<Item = &'a str>,
) -> Vec<Tag> {
    let mut tags: BTreeMap<Hash, Seats> =
        labels.iter().map(|(key, value)| (label_tag(key, value), Seats::NONE)).collect();
    for (seat, player_id) in player_ids.enumerate().take(MAX_SEATS) {
        if !player_id.is_empty() {
            let seats = tags.entry(player_tag(player_id)).or_default();
            *seats = seats.with(seat);
        }
    }
    tags.into_iter().map(|(hash, seats)| Tag { hash, seats }).collect()
}

impl Summary {
    pub(crate) fn of(session: &Session) -> Self {
        let config = &session.config;
        let seats = session.players.iter().map(|player| SeatSummary {
            name: player.name.clone(),
            player_id: player.player_id.clone(),
            score: player.score,
            open: player.is_open(),
            bot: player.bot,
        });
        Self {
            id: config.id.clone(),
            game: config.game.clone(),
            status: session.status,
            seats: seats.collect(),
            winners: session.winners,
            public: config.public,
            labels: config.labels.clone(),
            created: session.created,
            imported: config.is_imported(),
            owner: Some(config.owner),
            offer: session.offer().cloned(),
            format: config.format,
            clock: config.clock,
            end_reason: session.end_reason().into(),
            paused: session.is_paused(),
            pool: config.pool().map(String::from),
            rematch_of: config.rematch_of().map(String::from),
            policy: config.policy.clone(),
            all_lost: session.all_lost(),
            lowest_wins: session.lowest_wins(),
        }
    }

    /// Refuses the summary of any other session or tenant.
    pub(crate) fn decode(id: &str, tenant: &str, stored: &[u8]) -> Result<Self> {
        let summary: Self =
            decode(stored, Checksum::new("summary", tenant, &[]), || "summary".into())?;
        if summary.id == id { Ok(summary) } else { Err(damaged("summary")) }
    }

    /// Only the fields that release 1 keeps up to date.
    pub(crate) fn without_new_fields(self) -> Self {
        let end_reason = String::new();
        Self { owner: None, offer: None, format: None, clock: None, end_reason, ..self }
    }

    pub(crate) fn tags(&self) -> Vec<Tag> {
        tags_of(&self.labels, self.seats.iter().map(|seat| &*seat.player_id))
    }
}

pub(crate) fn listing(session: &Session) -> Result<Listing> {
    let checksum = Checksum::new("summary", &session.config.tenant, &[]);
    Ok(Listing { status: session.status, summary: encode(&Summary::of(session), checksum)? })
}

/// `None` after an ordinary move, which spares the store a write.
pub(crate) fn changed_listing(before: &Session, after: &Session) -> Result<Option<Listing>> {
    let state = |it: &Session| {
        (it.status, it.is_paused(), it.offer().map(|offer| (offer.version, offer.waiting_for)))
    };
    if state(before) == state(after) && Arc::ptr_eq(&before.players, &after.players) {
        return Ok(None);
    }
    listing(after).map(Some)
}
