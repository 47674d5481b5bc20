//! Checks the fields of requests, and holds their limits. `docs/api.md` states each one.

use std::collections::BTreeMap;

use parlor_proto::v1 as pb;

use crate::error::{Quoted, Reason, Result};
use crate::hub::{Filter, RequestId, SeatOrder, SessionOrder};
use crate::referee::{Entropy, Status};
use crate::rules::Options;

const MAX_NAME_CHARS: usize = 200;
const MAX_NOTE_CHARS: usize = 1000;
const MAX_POSITION_CHARS: usize = 8192;
const MAX_MAP_ENTRIES: usize = 32;
const MAX_OPTIONS: usize = 64;
const MAX_ENTROPY_BYTES: usize = 64;
const MAX_EXPLORED_MOVES: usize = 10_000;
const MIN_SECRET_ID_CHARS: usize = 16;
const DEFAULT_PAGE_SIZE: usize = 50;
const MAX_PAGE_SIZE: usize = 500;

fn at_most(field: &str, count: usize, limit: usize, unit: &str) -> Result<()> {
    if count > limit {
        let why = format!("{field} has {count} {unit}, and the limit is {limit}");
        return Err(Reason::LimitExceeded.because(why));
    }
    Ok(())
}

/// Without the spaces, line ends and byte-order marks that pasting leaves around it.
fn trimmed(field: &str, text: &str, limit: usize) -> Result<String> {
    let text = text.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    at_most(field, text.chars().count(), limit, "characters")?;
    Ok(text.into())
}

/// Text that other people will be shown.
fn line(field: &str, text: &str, limit: usize) -> Result<String> {
    let text = trimmed(field, text, limit)?;
    match text.chars().find(|letter| letter.is_control()) {
        None => Ok(text),
        Some(letter) => Err(Reason::InvalidField
            .because(format!("{field} holds the control character {}", letter.escape_unicode()))),
    }
}

pub fn name(text: &str) -> Result<String> {
    line("name", text, MAX_NAME_CHARS)
}

pub fn reason(text: &str) -> Result<String> {
    line("reason", text, MAX_NOTE_CHARS)
}

fn player_id(text: &str) -> Result<String> {
    line("player_id", text, MAX_NAME_CHARS)
}

pub fn position(text: &str) -> Result<String> {
    trimmed("position", text, MAX_POSITION_CHARS)
}

pub fn move_text(text: &str) -> Result<String> {
    match trimmed("move", text, MAX_NOTE_CHARS)? {
        text if text.is_empty() => Err(Reason::UnreadableMove.because("the move is empty")),
        text => Ok(text),
    }
}

pub fn moves(texts: &[String]) -> Result<Vec<String>> {
    at_most("moves", texts.len(), MAX_EXPLORED_MOVES, "entries")?;
    texts.iter().map(|text| move_text(text)).collect()
}

pub fn entropy(bytes: Vec<u8>) -> Result<Entropy> {
    at_most("entropy", bytes.len(), MAX_ENTROPY_BYTES, "bytes")?;
    Ok(bytes.into())
}

pub fn request_id(text: String) -> Result<Option<RequestId>> {
    at_most("request_id", text.chars().count(), MAX_NAME_CHARS, "characters")?;
    Ok(RequestId::new(text))
}

/// For a call that hands out tokens: whoever guessed its id could repeat it and get them.
pub fn secret_request_id(text: String) -> Result<Option<RequestId>> {
    if (1..MIN_SECRET_ID_CHARS).contains(&text.chars().count()) {
        return Err(Reason::InvalidField.because(format!(
            "this call's request_id guards its tokens, so it needs at least \
             {MIN_SECRET_ID_CHARS} characters; use a random UUID"
        )));
    }
    request_id(text)
}

pub fn options(options: Options) -> Result<Options> {
    at_most("options", options.len(), MAX_OPTIONS, "entries")?;
    for (name, value) in &options {
        let field = format!("option {}", Quoted(name));
        at_most(&field, value.chars().count(), MAX_NOTE_CHARS, "characters")?;
    }
    Ok(options)
}

fn labels(given: &BTreeMap<String, String>) -> Result<BTreeMap<String, String>> {
    at_most("labels", given.len(), MAX_MAP_ENTRIES, "entries")?;
    let mut labels = BTreeMap::new();
    for (key, value) in given {
        let key = line("a label's key", key, MAX_NAME_CHARS)?;
        if key.is_empty() || labels.contains_key(&key) {
            let why = format!("the label key {} is empty or given twice", Quoted(&key));
            return Err(Reason::InvalidField.because(why));
        }
        labels.insert(key, line("a label's value", value, MAX_NOTE_CHARS)?);
    }
    Ok(labels)
}

pub fn session_order(request: pb::CreateSessionRequest) -> Result<SessionOrder> {
    let seat = |spec: &pb::SeatSpec| {
        Ok(SeatOrder {
            name: name(&spec.name)?,
            player_id: player_id(&spec.player_id)?,
            open: spec.open,
        })
    };
    Ok(SessionOrder {
        game: request.game_id,
        options: options(request.options)?,
        position: position(&request.position)?,
        seats: request.seats.iter().map(seat).collect::<Result<_>>()?,
        public: request.public,
        labels: labels(&request.labels)?,
    })
}

pub fn filter(request: &pb::ListSessionsRequest) -> Result<Filter> {
    let invalid = |why: &str| Err(Reason::InvalidField.because(why));
    let status = match pb::SessionStatus::try_from(request.status) {
        Ok(pb::SessionStatus::Unspecified) => None,
        Ok(pb::SessionStatus::Waiting) => Some(Status::Waiting),
        Ok(pb::SessionStatus::Active) => Some(Status::Active),
        Ok(pb::SessionStatus::Finished) => Some(Status::Finished),
        Ok(pb::SessionStatus::Aborted) => Some(Status::Aborted),
        Err(_) => return invalid(&format!("status {} is no SessionStatus", request.status)),
    };
    let player = match player_id(&request.player_id)? {
        id if !id.is_empty() => Some((id, request.players_turn)),
        _ if request.players_turn => return invalid("players_turn needs a player_id"),
        _ => None,
    };
    let game = crate::plugin::game_id(&line("game_id", &request.game_id, MAX_NAME_CHARS)?);
    let game = Some(game).filter(|game| !game.is_empty());
    Ok(Filter { game, status, labels: labels(&request.labels)?, player })
}

pub fn page_size(asked: i32) -> Result<usize> {
    match usize::try_from(asked) {
        Ok(0) => Ok(DEFAULT_PAGE_SIZE),
        Ok(size) => Ok(size.min(MAX_PAGE_SIZE)),
        Err(_) => Err(Reason::InvalidField.because(format!("page_size {asked} is negative"))),
    }
}
