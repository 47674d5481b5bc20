//! Who acts next, and in which phase.

use parlor_abi::{self as abi, MAX_SEATS, MAX_SHUFFLE};
use rquickjs::Value;

use super::Game;
use super::state::{Parsed, Sight, remembered};
use crate::error::{Error, Result, bug, single_line};
use crate::field::Field;
use crate::member::Member;

const MAX_REASON_BYTES: usize = 256;
const MAX_PHASE_NAME_BYTES: usize = 64;
/// JavaScript's `Number.MAX_SAFE_INTEGER`.
const MAX_INTEGER: i64 = (1 << 53) - 1;

const KINDS: [&str; 5] = ["seats", "chance", "shuffle", "winners", "allLost"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Turn {
    Seats(u32),
    Chance(u64),
    Shuffle(usize),
    /// `winners` is `None` if everyone has lost.
    Over {
        winners: Option<u32>,
        points: [i32; MAX_SEATS],
        reason: String,
    },
}

impl Turn {
    pub(super) fn unknown() -> Self {
        Self::Over { winners: Some(0), points: [0; MAX_SEATS], reason: "unknown".into() }
    }

    pub fn to_abi(&self) -> abi::Turn {
        let none = abi::Turn::default();
        match *self {
            Self::Seats(seats) => abi::Turn { kind: abi::TURN_SEATS, seats, ..none },
            Self::Chance(outcomes) => abi::Turn { kind: abi::TURN_CHANCE, outcomes, ..none },
            Self::Shuffle(count) => {
                abi::Turn { kind: abi::TURN_SHUFFLE, outcomes: count as u64, ..none }
            }
            Self::Over { winners: Some(seats), points, .. } => {
                abi::Turn { kind: abi::TURN_OVER, seats, points, ..none }
            }
            Self::Over { points, .. } => abi::Turn { kind: abi::TURN_ALL_LOST, points, ..none },
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Phase {
    pub name: String,
    pub number: u64,
    pub milliseconds: u32,
    pub optional: u32,
    pub mid_turn: u32,
}

pub fn seats_in(set: u32) -> impl Iterator<Item = usize> {
    (0..MAX_SEATS).filter(move |seat| set >> seat & 1 == 1)
}

impl<'js> Game<'_, 'js> {
    pub fn turn<'s>(&self, state: &'s Parsed) -> Result<&'s Turn> {
        remembered(&state.turn, || match state.header.sight {
            Sight::Unknown => Ok(Turn::unknown()),
            _ => self.ask_turn(self.frozen(state)?, state.seats()),
        })
    }

    pub fn phase<'s>(&self, state: &'s Parsed) -> Result<&'s Phase> {
        remembered(&state.phase, || self.ask_phase(self.frozen(state)?, state.seats()))
    }

    pub(super) fn may_move(&self, state: &Parsed, seat: usize) -> Result<bool> {
        let has_seat = |set| seats_in(set).any(|it| it == seat);
        let Turn::Seats(seats) = *self.turn(state)? else { return Ok(false) };
        Ok(has_seat(seats) || has_seat(self.phase(state)?.optional))
    }

    pub(super) fn expect_mover(&self, state: &Parsed, seat: usize) -> Result<()> {
        if self.may_move(state, seat)? {
            return Ok(());
        }
        let why = match self.turn(state)? {
            Turn::Chance(_) => "no seat may move, since a draw is next: call chance() first",
            Turn::Shuffle(_) => "no seat may move, since a shuffle is next: call chance() first",
            Turn::Seats(_) | Turn::Over { .. } => "it is not this seat's turn",
        };
        Err(Error::Illegal(why.into()))
    }

    pub(super) fn ask_turn(&self, state: Value<'js>, seats: usize) -> Result<Turn> {
        let turn = self.call(Member::Turn, (state.clone(),))?;
        let expected = "an object with just one of seats, chance, shuffle, winners and allLost";
        let keys = turn.keys().map_err(|_| turn.wrong(expected))?;
        let mut kinds = keys.iter().map(String::as_str).filter(|key| KINDS.contains(key));
        let kind = kinds.next().filter(|_| kinds.next().is_none());
        if keys.len() > 1 || kind.is_none() {
            turn.only(&[&KINDS[..], &["reason", "points"]].concat())?;
        }
        let Some(kind) = kind else { return bug(format!("the result must be {expected}")) };
        let field = turn.get(kind)?;
        match kind {
            "seats" => self.read_movers(&field, state, seats),
            "chance" | "shuffle" if !self.has(Member::Chance) => {
                bug(format!("it returned {{ {kind} }}, but the game has no function chance()"))
            }
            "chance" => Ok(Turn::Chance(field.integer(1..=MAX_INTEGER)? as u64)),
            "shuffle" => Ok(Turn::Shuffle(field.integer(1..=MAX_SHUFFLE as i64)? as usize)),
            "winners" => self.read_ending(&turn, Some(field.seats(seats)?), seats),
            _ if field.flag()? => self.read_ending(&turn, None, seats),
            _ => Err(field.wrong("true")),
        }
    }

    fn read_movers(&self, field: &Field, state: Value<'js>, seats: usize) -> Result<Turn> {
        let movers = field.seats(seats)?;
        if movers == 0 {
            let phase = self.ask_phase(state, seats)?;
            if phase.milliseconds == 0 && phase.optional == 0 {
                self.instance.last_call.set(Some(Member::Turn));
                return bug("seats is empty, but the phase has no seconds and no optional seat");
            }
        }
        Ok(Turn::Seats(movers))
    }

    fn read_ending(&self, turn: &Field, winners: Option<u32>, seats: usize) -> Result<Turn> {
        let mut points = [0; MAX_SEATS];
        if let Some(given) = turn.get("points")?.given() {
            points[..seats].copy_from_slice(&given.by_seat(seats, |it| it.int32())?);
        } else if winners != Some(0) {
            let winners = winners.unwrap_or(0);
            let scorers = if self.manifest.lowest_wins { !winners } else { winners };
            seats_in(scorers).filter(|&seat| seat < seats).for_each(|seat| points[seat] = 1);
        }
        let reason = Some(single_line(&turn.text_of("reason")?, MAX_REASON_BYTES))
            .filter(|reason| !reason.is_empty())
            .unwrap_or_else(|| "the game is over".into());
        Ok(Turn::Over { winners, points, reason })
    }

    pub(super) fn ask_phase(&self, state: Value<'js>, seats: usize) -> Result<Phase> {
        let Some(phase) = self.call(Member::Phase, (state,))?.given() else {
            return Ok(Phase::default());
        };
        phase.only(&["name", "number", "seconds", "optional", "midTurn"])?;
        let name = phase.text_of("name")?;
        let number = phase.get("number")?.optional(|it| it.integer(0..=MAX_INTEGER))?;
        let seats_of = |name| phase.get(name)?.optional(|it| it.seats(seats));
        Ok(Phase {
            number: number.map_or_else(|| hash(&name), |number| number as u64),
            name: single_line(&name, MAX_PHASE_NAME_BYTES),
            milliseconds: phase.get("seconds")?.optional(read_milliseconds)?.unwrap_or(0),
            optional: seats_of("optional")?.unwrap_or(0),
            mid_turn: seats_of("midTurn")?.unwrap_or(0),
        })
    }

    pub fn expire(&self, state: &Parsed) -> Result<Vec<u8>> {
        self.change_or_leave(state, |copy| self.call(Member::Expire, (copy,)))
    }
}

fn read_milliseconds(seconds: Field) -> Result<u32> {
    let milliseconds = (seconds.number()? * 1000.0).ceil();
    if !(0.0..=f64::from(u32::MAX)).contains(&milliseconds) {
        return Err(seconds.wrong(format_args!("from 0 to {}", u32::MAX / 1000)));
    }
    Ok(milliseconds as u32)
}

/// FNV-1a, cut to what a JSON number holds. It must be the same in every build.
fn hash(name: &str) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    name.bytes().fold(0xcbf2_9ce4_8422_2325, step) & MAX_INTEGER as u64
}
