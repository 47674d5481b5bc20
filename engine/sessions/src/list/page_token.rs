//! A page token is a position, and a checksum that ties it to the filters and the order. It gives
//! access to nothing, so it is not signed.
//!
//! For a list that release 1 could make, it is the token that release 1 gives.

use data_encoding::BASE64URL_NOPAD;
use parlor_core::digest::FieldHasher;
use parlor_core::error::{Reason, Result};
use parlor_store::{Order, Position, Query, SeatFilter, SessionKey, TagFilter};

use super::Filter;

pub(super) fn encode(position: Position, filter: &Filter, query: &Query) -> String {
    let mut bytes = position.key.0.to_be_bytes().to_vec();
    let statuses = match query.statuses[..] {
        [status] => status as u8,
        ref all => all.iter().map(|&status| 8 << status as u8).sum(),
    };
    let mut fields = FieldHasher::new("page/1")
        .with_fixed(position.key.0.to_be_bytes())
        .with(query.game.as_deref().unwrap_or_default())
        .with_fixed([statuses]);
    for &TagFilter { hash, seats } in &query.tags {
        let seats = if seats == SeatFilter::Ignored { SeatFilter::Held } else { seats };
        fields = fields.with_fixed(hash).with_fixed([seats as u8]);
    }
    if query.order != Order::Key {
        bytes.extend(position.rank.to_be_bytes());
        let times = [filter.from, filter.until].map(|time| time.map_or(i64::MIN, |time| time.0));
        for number in [position.rank, query.order as i64, times[0], times[1]] {
            fields = fields.with_fixed(number.to_be_bytes());
        }
    }
    bytes.extend(fields.finish::<7>());
    BASE64URL_NOPAD.encode(&bytes)
}

pub(super) fn decode(token: &str, filter: &Filter, query: &Query) -> Result<Position> {
    let bytes = BASE64URL_NOPAD.decode(token.as_bytes()).unwrap_or_default();
    let key_of = |key| SessionKey(i64::from_be_bytes(key));
    let position = match *bytes.as_chunks().0 {
        [key] => Some(Position::of_key(key_of(key))),
        [key, rank] => Some(Position { rank: i64::from_be_bytes(rank), key: key_of(key) }),
        _ => None,
    };
    position.filter(|&position| encode(position, filter, query) == token).ok_or_else(|| {
        let why = "page_token is damaged, or was given for other filters or another order";
        Reason::InvalidPageToken.because(why)
    })
}
