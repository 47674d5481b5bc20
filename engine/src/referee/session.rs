//! What follows from a session's log without the game's rules.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Charter, Entropy, Event, TokenHash};
use crate::error::{Reason, Refusal, Result};
use crate::rules::{GameResult, MAX_SEATS, Seat, Seats};
use crate::time::Timestamp;

/// The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Waiting = 1,
    Active = 2,
    Finished = 3,
    Aborted = 4,
}

impl Status {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Finished | Self::Aborted)
    }
}

#[derive(Clone)]
pub struct Player {
    pub name: String,
    /// `None` while the seat is open.
    pub token: Option<TokenHash>,
    pub entropy: Entropy,
    pub score: i32,
}

/// Cheap to clone: each event makes a new one, and watchers keep the old.
#[derive(Clone)]
pub struct Session {
    pub charter: Arc<Charter>,
    pub commitment: [u8; 32],
    pub created: Timestamp,
    pub updated: Timestamp,
    pub version: u64,
    pub status: Status,
    pub players: Arc<Vec<Player>>,
    pub results: Arc<Vec<GameResult>>,
    pub winners: Seats,
    /// The present game's number, from 1.
    pub game_number: u32,
    pub to_move: Seats,
    /// How many numbers have been drawn.
    pub draws: u64,
    /// In the present game.
    pub(super) resigned: Seats,
    have_moved: Seats,
    /// By seat, the version at which its latest turn began.
    turn_began: Vec<u64>,
}

impl Session {
    /// The session as of its first event.
    pub(super) fn new(charter: Arc<Charter>, time: Timestamp) -> Result<Self> {
        let seats = charter.seats.len();
        if seats != charter.setup.seats || seats > MAX_SEATS {
            return Err(damaged(1));
        }
        let players = charter.seats.iter().map(|spec| Player {
            name: spec.name.clone(),
            token: spec.token,
            entropy: Entropy::new(),
            score: 0,
        });
        Ok(Self {
            commitment: charter.seed.commitment(&charter.id),
            created: time,
            updated: time,
            version: 1,
            status: Status::Waiting,
            players: Arc::new(players.collect()),
            results: Arc::default(),
            winners: Seats::NONE,
            game_number: 0,
            to_move: Seats::NONE,
            draws: 0,
            resigned: Seats::NONE,
            have_moved: Seats::NONE,
            turn_began: vec![0; seats],
            charter,
        })
    }

    pub fn open_seat(&self) -> Option<Seat> {
        self.players.iter().position(|player| player.token.is_none())
    }

    pub fn accepts_entropy(&self, seat: Seat) -> bool {
        !self.status.has_ended()
            && !self.have_moved.contains(seat)
            && self.players.get(seat).is_some_and(|player| player.entropy.is_empty())
    }

    pub(super) fn turn_began(&self, seat: Seat) -> u64 {
        self.turn_began.get(seat).copied().unwrap_or(0)
    }

    /// Refuses a version that the log has not reached.
    pub fn check_reached(&self, field: &str, version: u64) -> Result<()> {
        if version > self.version {
            let why = format!("{field} is {version}, but the last event is {}", self.version);
            return Err(Reason::VersionAhead.because(why));
        }
        Ok(())
    }

    pub(super) fn next_draw(&self, range: u64) -> u64 {
        let entropy = self.players.iter().map(|player| player.entropy.as_slice());
        self.charter.seed.draw(&self.charter.id, entropy, self.draws, range)
    }

    /// Moves on to the next event. It fails only on a damaged log.
    pub(super) fn absorb(&mut self, event: &Event, time: Timestamp) -> Result<()> {
        self.version += 1;
        self.updated = time;
        // Whose turn begins anew, besides the seats that were not to move before.
        let mut renewed = Seats::NONE;
        match event {
            Event::Created(_) => return Err(damaged(self.version)),
            Event::Joined { seat, name, token, entropy } => {
                let player = self.player(*seat)?;
                player.name.clone_from(name);
                player.entropy.clone_from(entropy);
                player.token = Some(*token);
            }
            Event::GameStarted { .. } => {
                self.status = Status::Active;
                self.game_number += 1;
                self.resigned = Seats::NONE;
                renewed = Seats::all(self.players.len());
            }
            Event::Chance { .. } => {
                self.draws += 1;
                renewed = Seats::all(self.players.len());
            }
            Event::Moved { seat, entropy, .. } => {
                renewed = renewed.with(self.seat(*seat)?);
                self.have_moved = self.have_moved.with(*seat);
                if !entropy.is_empty() {
                    self.player(*seat)?.entropy.clone_from(entropy);
                }
            }
            Event::Resigned { seat, .. } => self.resigned = self.resigned.with(self.seat(*seat)?),
            Event::GameEnded(result) => self.score(result),
            Event::Finished { winners, .. } => self.end(Status::Finished, *winners),
            Event::Aborted { .. } => self.end(Status::Aborted, Seats::NONE),
        }
        if let Some(after) = event.mark() {
            self.hand_turn(after.to_move, renewed);
        }
        Ok(())
    }

    fn hand_turn(&mut self, to_move: Seats, renewed: Seats) {
        for (seat, began) in self.turn_began.iter_mut().enumerate() {
            if renewed.contains(seat) || to_move.contains(seat) && !self.to_move.contains(seat) {
                *began = self.version;
            }
        }
        self.to_move = to_move;
    }

    fn score(&mut self, result: &GameResult) {
        for (player, points) in Arc::make_mut(&mut self.players).iter_mut().zip(&result.points) {
            player.score = player.score.saturating_add(*points);
        }
        Arc::make_mut(&mut self.results).push(result.clone());
        self.to_move = Seats::NONE;
    }

    fn end(&mut self, status: Status, winners: Seats) {
        (self.status, self.winners, self.to_move) = (status, winners, Seats::NONE);
    }

    fn seat(&self, seat: Seat) -> Result<Seat> {
        if seat < self.players.len() { Ok(seat) } else { Err(damaged(self.version)) }
    }

    fn player(&mut self, seat: Seat) -> Result<&mut Player> {
        let seat = self.seat(seat)?;
        Ok(&mut Arc::make_mut(&mut self.players)[seat])
    }
}

pub(super) fn damaged(version: u64) -> Refusal {
    Reason::EngineFault.because(format!("the session's stored log is damaged at event {version}"))
}
