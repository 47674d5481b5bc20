//! Lists sessions from their summaries, without reading their logs.

use std::collections::BTreeMap;
use std::sync::Arc;

use data_encoding::BASE64URL_NOPAD;
use parlor_core::digest::FieldHasher;
use parlor_core::error::{Reason, Result};
use parlor_core::referee::Status;
use parlor_core::rules::Seats;
use parlor_core::time::Timestamp;
use parlor_store::{Head, Query, SessionKey, SessionRow, Store, TagFilter};

use crate::Caller;
use crate::stored::{self, Summary, label_tag, player_tag};

pub struct Filter {
    pub game: Option<String>,
    pub status: Option<Status>,
    pub labels: BTreeMap<String, String>,
    /// A player, and whether it must be their turn.
    pub player: Option<(String, bool)>,
}

/// A session as lists and the feed show it.
pub struct ListedSession {
    pub summary: Summary,
    pub version: u64,
    pub to_move: Seats,
    pub updated: Timestamp,
}

impl ListedSession {
    pub(crate) fn decode(row: &SessionRow) -> Result<Self> {
        let Head { version, to_move, time } = row.head;
        Ok(Self { summary: stored::decode(&row.summary)?, version, to_move, updated: time })
    }
}

pub struct Page {
    pub sessions: Vec<ListedSession>,
    /// Empty on the last page.
    pub next_token: String,
}

pub struct Lister {
    store: Arc<dyn Store>,
}

impl Lister {
    pub(crate) fn new(store: Arc<dyn Store>) -> Self {
        Self { store }
    }

    pub async fn list(
        &self,
        caller: &Caller,
        filter: Filter,
        size: usize,
        token: &str,
    ) -> Result<Page> {
        let mut query = filter.into_query(caller)?;
        query.before = (!token.is_empty()).then(|| decode_page_token(token, &query)).transpose()?;
        query.limit = size + 1;
        let mut rows = self.store.list(query.clone()).await?;
        let has_more = rows.len() > size;
        rows.truncate(size);
        let last = rows.last().filter(|_| has_more);
        let next_token = last.map(|row| encode_page_token(row.key, &query)).unwrap_or_default();
        let sessions = rows.iter().map(ListedSession::decode);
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
        let (tenant, public_only) = (caller.tenant()?.into(), *caller == Caller::Anonymous);
        Ok(Query { tenant, public_only, game, status, tags, ..Query::default() })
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
