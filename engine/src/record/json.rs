//! The JSON record, which `docs/records.md` describes. Its members never change their meaning.

use std::collections::BTreeMap;
use std::time::{Duration, UNIX_EPOCH};

use data_encoding::HEXLOWER;
use serde::{Deserialize, Serialize};

use crate::digest::Fields;
use crate::error::{Quoted, Reason, Refusal, Result};
use crate::referee::{Event, Millis, Proposal, Session, TimeControl};
use crate::rules::{Level, MatchFormat, Seat};
use crate::time::Timestamp;

const FORMAT: &str = "parlor-record/1";

#[derive(Serialize, Deserialize)]
pub struct Record {
    #[serde(flatten)]
    pub(super) header: Header,
    pub(super) events: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Header {
    format: String,
    pub session_id: String,
    pub game_id: String,
    pub rules_version: u32,
    pub options: BTreeMap<String, String>,
    pub position: String,
    pub seats: Vec<SeatEntry>,
    pub r#match: Option<Format>,
    pub clock: Option<Clock>,
    pub imported: bool,
    pub dice_commitment: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SeatEntry {
    pub name: String,
    /// As the session was created.
    pub open: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bot: Option<Level>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    BestOf(u32),
    Points(u32),
    Games(u32),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Clock {
    initial_ms: Option<Millis>,
    increment_ms: Millis,
    delay_ms: Millis,
    per_move_ms: Option<Millis>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub version: u64,
    pub time: String,
    #[serde(flatten)]
    pub kind: Kind,
    /// Chains the entry to all before it, which shows where a file was edited.
    #[serde(default)]
    pub check: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Kind {
    Created,
    Joined { seat: Seat, name: String, entropy: String },
    GameStarted { game_number: u32 },
    Chance { outcome: String, draw: Option<Draw> },
    Moved { seat: Seat, r#move: String, entropy: String },
    Resigned { seat: Seat, whole_match: bool },
    Offered { seat: Seat, offer: OfferKind, value: Option<String>, points: Option<i32> },
    OfferAnswered { seat: Seat, offer_version: u64, accepted: bool },
    TookBack { to_version: u64 },
    TimedOut { seat: Seat },
    TimeGivenBack { ms: Millis },
    SeatTokenReset { seat: Seat },
    GameEnded { game_number: u32, winners: Vec<Seat>, points: Vec<i32>, reason: String },
    Finished { winners: Vec<Seat>, dice_seed: Option<String> },
    Aborted { reason: String, dice_seed: Option<String> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draw {
    pub number: u64,
    pub range: u64,
    pub value: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OfferKind {
    Draw,
    Takeback,
    Concession,
}

impl Record {
    /// Reads a file in UTF-8, UTF-16 or Latin-1.
    pub fn read(file: &[u8]) -> Result<Self> {
        Self::parse(&crate::text_file::decode(file))
    }

    pub(super) fn parse(text: &str) -> Result<Self> {
        /// Read apart from the rest, so that an error in one can name it.
        #[derive(Deserialize)]
        struct Events {
            events: Vec<serde_json::Value>,
        }
        let unreadable = |error| invalid(format!("it is not a Parlor record: {error}"));
        let header: Header = serde_json::from_str(text).map_err(unreadable)?;
        if header.format != FORMAT {
            let format = Quoted(&header.format);
            return Err(invalid(format!("its format is {format}, and this engine reads {FORMAT}")));
        }
        let Events { events } = serde_json::from_str(text).map_err(unreadable)?;
        let read = |(version, event): (u64, serde_json::Value)| {
            serde_json::from_value(event).map_err(|error| at_event(version, error))
        };
        Ok(Self { header, events: (1..).zip(events).map(read).collect::<Result<_>>()? })
    }

    pub fn game_id(&self) -> &str {
        &self.header.game_id
    }

    /// One event to a line, which suits both people and `diff`.
    pub(super) fn write(&self) -> String {
        let header = serde_json::to_string_pretty(&self.header).unwrap_or_default();
        let header = header.trim_end_matches('}').trim_end();
        let events: Vec<String> = self.events.iter().map(compact).collect();
        format!("{header},\n  \"events\": [\n    {}\n  ]\n}}\n", events.join(",\n    "))
    }

    /// What each entry's `check` should be.
    pub(super) fn checks(&self) -> Vec<String> {
        let mut check = compact(&self.header);
        let next = |entry: &Entry| {
            let chained = Fields::new("record/1").with(&check).with(&entry.time);
            check = HEXLOWER.encode(&chained.with(compact(&entry.kind)).finish::<8>());
            check.clone()
        };
        self.events.iter().map(next).collect()
    }
}

impl Header {
    pub(super) fn of(session: &Session) -> Self {
        let charter = &session.charter;
        let seats = session.players.iter().zip(&charter.seats);
        Self {
            format: FORMAT.into(),
            session_id: charter.id.clone(),
            game_id: charter.game.clone(),
            rules_version: charter.setup.rules_version,
            options: charter.setup.options.clone(),
            position: charter.setup.position.clone(),
            seats: seats
                .map(|(player, spec)| SeatEntry {
                    name: player.name.clone(),
                    open: spec.is_open(),
                    bot: spec.bot,
                })
                .collect(),
            r#match: charter.format.map(|format| match format {
                MatchFormat::BestOf(games) => Format::BestOf(games),
                MatchFormat::Points(points) => Format::Points(points),
                MatchFormat::Games(games) => Format::Games(games),
            }),
            clock: charter.clock.map(|control| Clock {
                initial_ms: control.initial,
                increment_ms: control.increment,
                delay_ms: control.delay,
                per_move_ms: control.per_move,
            }),
            imported: charter.is_imported(),
            dice_commitment: session.commitment.map(|commitment| HEXLOWER.encode(&commitment)),
        }
    }

    pub(super) fn match_format(&self) -> Option<MatchFormat> {
        self.r#match.map(|format| match format {
            Format::BestOf(games) => MatchFormat::BestOf(games),
            Format::Points(points) => MatchFormat::Points(points),
            Format::Games(games) => MatchFormat::Games(games),
        })
    }

    pub(super) fn time_control(&self) -> Option<TimeControl> {
        self.clock.map(|clock| TimeControl {
            initial: clock.initial_ms,
            increment: clock.increment_ms,
            delay: clock.delay_ms,
            per_move: clock.per_move_ms,
        })
    }
}

impl Kind {
    /// With nothing hidden. `session` is as of the event.
    pub(super) fn of(event: &Event, session: &Session) -> Self {
        let game_number = session.game_number;
        let dice_seed = || session.charter.seed.as_ref().map(|seed| HEXLOWER.encode(seed.reveal()));
        match event.clone() {
            Event::Created(_) => Self::Created,
            Event::Joined { seat, name, entropy, .. } => {
                Self::Joined { seat, name, entropy: HEXLOWER.encode(&entropy) }
            }
            Event::GameStarted { .. } => Self::GameStarted { game_number },
            Event::Chance { draw, text, .. } => {
                let number = session.draws - 1;
                let draw = draw.map(|it| Draw { number, range: it.range, value: Some(it.value) });
                Self::Chance { outcome: text, draw }
            }
            Event::Moved { seat, text, entropy, .. } => {
                Self::Moved { seat, r#move: text, entropy: HEXLOWER.encode(&entropy) }
            }
            Event::Resigned { seat, whole_match, .. } => Self::Resigned { seat, whole_match },
            Event::Offered { seat, proposal } => {
                let (offer, value, points) = match proposal {
                    Proposal::Draw => (OfferKind::Draw, None, None),
                    Proposal::Takeback => (OfferKind::Takeback, None, None),
                    Proposal::Concession { value, points } => {
                        (OfferKind::Concession, Some(value), Some(points))
                    }
                };
                Self::Offered { seat, offer, value, points }
            }
            Event::Answered { seat, offer, accepted } => {
                Self::OfferAnswered { seat, offer_version: offer, accepted }
            }
            Event::TookBack { to, .. } => Self::TookBack { to_version: to },
            Event::TimedOut { seat, .. } => Self::TimedOut { seat },
            Event::TimeGivenBack { time } => Self::TimeGivenBack { ms: time },
            Event::TokenReset { seat, .. } => Self::SeatTokenReset { seat },
            Event::GameEnded { result, .. } => Self::GameEnded {
                game_number,
                winners: result.winners.iter().collect(),
                points: result.points,
                reason: result.reason,
            },
            Event::Finished { winners, .. } => {
                Self::Finished { winners: winners.iter().collect(), dice_seed: dice_seed() }
            }
            Event::Aborted { reason, .. } => Self::Aborted { reason, dice_seed: dice_seed() },
        }
    }

    /// As it would be in a session whose dice were thrown elsewhere.
    pub(super) fn without_dice(mut self) -> Self {
        match &mut self {
            Self::Chance { draw, .. } => *draw = None,
            Self::Finished { dice_seed, .. } | Self::Aborted { dice_seed, .. } => *dice_seed = None,
            _ => {}
        }
        self
    }
}

pub(super) fn write_time(time: Timestamp) -> String {
    /// The last that RFC 3339 can write.
    const YEAR_10000: i64 = 253_402_300_800_000;
    let since_1970 = Duration::from_millis(time.0.clamp(0, YEAR_10000 - 1) as u64);
    humantime::format_rfc3339_millis(UNIX_EPOCH + since_1970).to_string()
}

pub(super) fn read_time(text: &str) -> Option<Timestamp> {
    let since_1970 = humantime::parse_rfc3339(text).ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some(Timestamp(0).after(since_1970))
}

pub(super) fn compact(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

pub(super) fn invalid(why: impl Into<String>) -> Refusal {
    Reason::InvalidRecord.because(why)
}

pub(super) fn at_event(version: u64, why: impl std::fmt::Display) -> Refusal {
    invalid(format!("event {version}: {why}"))
}
