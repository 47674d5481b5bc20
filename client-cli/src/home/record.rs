//! What is remembered of one session.

use std::collections::BTreeMap;
use std::time::{SystemTime, UNIX_EPOCH};

use parlor_proto::v1::Session;
use serde::{Deserialize, Serialize};

use crate::failure::{Failure, Result};
use crate::remote::{Address, Invite};

const FORMAT: u32 = 1;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    #[serde(rename = "format")]
    format: u32,
    #[serde(rename = "id")]
    pub id: String,
    #[serde(rename = "server")]
    pub server: Address,
    #[serde(rename = "game_id")]
    pub game_id: String,
    #[serde(rename = "remembered_at_ms")]
    pub remembered_at_ms: u128,
    /// Saves `resume` from asking about it again.
    #[serde(rename = "ended")]
    pub ended: bool,
    /// As first seen, before any entropy was sent. It is never replaced.
    #[serde(rename = "dice_commitment", with = "hex")]
    pub dice_commitment: Vec<u8>,
    /// Empty unless the session was created or imported here, as is `invite_code`.
    #[serde(rename = "owner_token")]
    pub owner_token: String,
    #[serde(rename = "invite_code")]
    pub invite_code: String,
    #[serde(rename = "seats")]
    pub seats: BTreeMap<u32, HeldSeat>,
    /// Moves sent under an id of the user's choosing, by that id.
    #[serde(rename = "sent_moves")]
    pub sent_moves: BTreeMap<String, SentMove>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct HeldSeat {
    #[serde(rename = "token")]
    pub token: String,
    /// The creator's seats share a keyboard. Any other seat may be another person's, who uses
    /// the same account.
    #[serde(rename = "is_creators")]
    pub is_creators: bool,
    /// Whether the entropy went with a join, and not with the first move.
    #[serde(rename = "joined_here")]
    pub joined_here: bool,
    /// What the seat adds to the dice. Empty until it is first sent.
    #[serde(rename = "entropy", with = "hex")]
    pub entropy: Vec<u8>,
}

/// What the CLI chose for a move. The engine refuses a repeat that differs in any of it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SentMove {
    #[serde(rename = "seat")]
    pub seat: u32,
    #[serde(rename = "expected_version")]
    pub expected_version: u64,
    #[serde(rename = "with_entropy")]
    pub with_entropy: bool,
}

pub fn fresh_entropy() -> Vec<u8> {
    rand::random::<[u8; 16]>().to_vec()
}

impl SentMove {
    /// A move in answer to `session`.
    pub fn new(session: &Session, seat: u32) -> Self {
        let with_entropy = session.seats.get(seat as usize).is_some_and(|it| it.accepts_entropy);
        Self { seat, expected_version: session.version, with_entropy }
    }
}

impl Record {
    pub fn new(server: &Address, session: &Session) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self {
            format: FORMAT,
            id: session.id.clone(),
            server: server.clone(),
            game_id: session.game_id.clone(),
            remembered_at_ms: now.as_millis(),
            ended: false,
            dice_commitment: session.dice_commitment.clone(),
            owner_token: String::new(),
            invite_code: String::new(),
            seats: BTreeMap::new(),
            sent_moves: BTreeMap::new(),
        }
    }

    /// The error completes a sentence about the file. It never quotes it, since it holds tokens.
    pub(super) fn parse(bytes: &[u8], id: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            #[serde(rename = "format")]
            format: u32,
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        if std::str::from_utf8(bytes).is_err() || bytes.contains(&0) {
            return Err("is damaged: it is not UTF-8 text".into());
        }
        let damaged = |error: serde_json::Error| {
            format!("is damaged at line {}, column {}", error.line(), error.column())
        };
        if serde_json::from_slice::<Header>(bytes).map_err(damaged)?.format > FORMAT {
            return Err("was written by a newer parlor".into());
        }
        let record: Self = serde_json::from_slice(bytes).map_err(damaged)?;
        if record.id != id {
            return Err("is damaged: it holds another session's id".into());
        }
        Ok(record)
    }

    pub fn hold(&mut self, seat: u32, token: &str) {
        token.clone_into(&mut self.seats.entry(seat).or_default().token);
    }

    pub fn token(&self, seat: u32) -> Result<&str> {
        let held = self.seats.get(&seat).ok_or_else(|| {
            let held: Vec<_> = self.seats.keys().map(u32::to_string).collect();
            Failure::no_token(format!("you do not hold seat {seat}, only: {}", held.join(", ")))
        })?;
        Ok(&held.token)
    }

    /// A token to look at the session with.
    pub fn any_token(&self) -> &str {
        self.seats.values().next().map_or(&self.owner_token, |held| &held.token)
    }

    /// The seat's entropy, drawn at first use.
    pub fn entropy(&mut self, seat: u32) -> Vec<u8> {
        let Some(held) = self.seats.get_mut(&seat) else { return Vec::new() };
        if held.entropy.is_empty() {
            held.entropy = fresh_entropy();
        }
        held.entropy.clone()
    }

    /// The held seats, in the groups that share a keyboard.
    pub fn keyboards(&self) -> Vec<Vec<u32>> {
        let (creators, others): (Vec<u32>, Vec<u32>) =
            self.seats.keys().partition(|seat| self.seats[seat].is_creators);
        let others = others.into_iter().map(|seat| vec![seat]);
        std::iter::once(creators).chain(others).filter(|seats| !seats.is_empty()).collect()
    }

    pub fn invite(&self, server: &Address) -> Option<Invite> {
        (!self.invite_code.is_empty()).then(|| Invite {
            server: server.clone(),
            session_id: self.id.clone(),
            code: self.invite_code.clone(),
        })
    }
}

mod hex {
    use data_encoding::HEXLOWER_PERMISSIVE as HEX;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&HEX.encode(bytes))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        HEX.decode(String::deserialize(deserializer)?.as_bytes()).map_err(Error::custom)
    }
}
