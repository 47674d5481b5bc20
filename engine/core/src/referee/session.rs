//! The state of a session that can be derived from its log without calling the game.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::offer::Offers;
use super::phase::RunningPhase;
use super::{Clocks, Entropy, Millis, Offer, Results, SessionConfig, TokenHash, checks};
use crate::error::{Reason, Refusal, Result};
use crate::rules::{Level, MAX_SEATS, Order, Seat, Seats};
use crate::time::Timestamp;

/// Both the numbers and the names are stored, so neither may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    #[serde(rename = "Waiting")]
    Waiting = 1,
    #[serde(rename = "Active")]
    Active = 2,
    #[serde(rename = "Finished")]
    Finished = 3,
    #[serde(rename = "Aborted")]
    Aborted = 4,
}

impl Status {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Finished | Self::Aborted)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Player {
    pub name: String,
    /// The backend's id for whoever holds the seat, or for whom it is reserved.
    pub player_id: String,
    /// `None` while the seat is open, and for a bot.
    pub token: Option<TokenHash>,
    pub bot: Option<Level>,
    /// The version at which the seat last changed hands.
    pub since: u64,
    pub entropy: Entropy,
    pub score: i32,
}

impl Player {
    pub fn is_open(&self) -> bool {
        self.token.is_none() && self.bot.is_none()
    }

    fn may_add_entropy(&self) -> bool {
        self.entropy.is_empty() && self.bot.is_none()
    }
}

/// A session as of one event. It is cheap to clone, because each event makes a new copy while
/// watchers keep the old one.
///
/// It is stored in snapshots. After a change to its fields or their meaning, raise `FORMAT` in the
/// `snapshot` module of `parlor-sessions`, so that the old snapshots are made again.
#[derive(Clone, Serialize, Deserialize)]
pub struct Session {
    pub config: Arc<SessionConfig>,
    /// The hash of the dice seed. `None` in an imported session.
    pub commitment: Option<[u8; 32]>,
    pub created: Timestamp,
    pub updated: Timestamp,
    /// The number of events so far.
    pub version: u64,
    pub status: Status,
    pub players: Arc<Vec<Player>>,
    pub results: Results,
    pub winners: Seats,
    /// The current game's number, from 1. It is 0 before play begins.
    pub game_number: u32,
    /// The seats that are waited for. Empty while the session is paused.
    pub to_move: Seats,
    /// The version at which play last passed to the seats that are to move.
    pub turn_version: u64,
    /// How many numbers have been drawn.
    pub draws: u64,
    pub clocks: Option<Box<Clocks>>,
    /// `None` unless a game with the timing extension is being played.
    pub(super) phase: Option<RunningPhase>,
    pub(super) offers: Option<Arc<Offers>>,
    /// Text that the previous game passes to the next game of the match.
    pub(super) carry: Option<Arc<str>>,
    /// The seats that have left the current game.
    pub(super) resigned: Seats,
    /// The seats that have left the whole match, which ends with the current game.
    pub(super) withdrawn: Seats,
    /// Those of them whose time ran out in a game with the timing extension.
    pub(super) timed_out_by_rules: Seats,
    /// The seats that have moved in this session, and so can no longer add entropy.
    pub(super) have_moved: Seats,
    /// How many default moves and ends of phases there have been since a seat last chose a move.
    pub(super) unattended_steps: u32,
    /// The version at which the game last changed.
    pub(super) game_changed: u64,
    /// By seat, the version at which its latest turn began.
    pub(super) turns_began: Vec<u64>,
    /// The seats whose turn has begun and not ended. Unlike `to_move`, it lasts through a roll.
    pub(super) mid_turn: Seats,
    /// By seat, how much of its time for a first move it has used. Empty until one has used any.
    pub(super) first_move_used: Vec<Millis>,
    /// While the session is paused, the seats that will be to move when it resumes.
    pub(super) paused: Option<Seats>,
    pub(super) former_players: Option<Arc<Vec<String>>>,
    /// The reason of an abort or an adjudication.
    pub(super) given_reason: Option<Arc<str>>,
}

impl Session {
    /// The session as of its first event.
    pub(super) fn new(config: Arc<SessionConfig>, time: Timestamp) -> Result<Self> {
        let seats = config.seats.len();
        let scores = config.start.as_ref().map_or_else(|| vec![0; seats], |it| it.scores.clone());
        if seats != config.setup.seats || seats > MAX_SEATS || seats != scores.len() {
            return Err(damaged_log(1));
        }
        let players = config.seats.iter().zip(scores).map(|(spec, score)| Player {
            name: spec.name.clone(),
            player_id: spec.player_id.clone(),
            token: spec.token,
            bot: spec.bot,
            since: 1,
            entropy: Entropy::new(),
            score,
        });
        Ok(Self {
            commitment: config.seed.as_ref().map(|seed| seed.commitment(&config.id)),
            created: time,
            updated: time,
            version: 1,
            status: Status::Waiting,
            players: Arc::new(players.collect()),
            results: Results::default(),
            winners: Seats::NONE,
            game_number: 0,
            to_move: Seats::NONE,
            draws: 0,
            clocks: config.clock.map(|control| Box::new(Clocks::new(control, seats))),
            phase: None,
            offers: None,
            carry: config.start.as_ref().map(|start| start.carry[..].into()),
            resigned: Seats::NONE,
            withdrawn: Seats::NONE,
            timed_out_by_rules: Seats::NONE,
            unattended_steps: 0,
            game_changed: 0,
            have_moved: Seats::NONE,
            turns_began: vec![0; seats],
            turn_version: 0,
            mid_turn: Seats::NONE,
            first_move_used: Vec::new(),
            paused: None,
            former_players: None,
            given_reason: None,
            config,
        })
    }

    pub fn open_seat(&self) -> Option<Seat> {
        self.players.iter().position(Player::is_open)
    }

    /// Whether a game has started and has no result yet.
    pub fn is_in_game(&self) -> bool {
        self.game_number as usize > self.results.count()
    }

    pub fn is_paused(&self) -> bool {
        self.paused.is_some()
    }

    /// Why the session ended. Empty until it has.
    pub fn end_reason(&self) -> &str {
        let of_result = || self.results.last().map(|result| result.reason.as_str());
        let reason = self.given_reason.as_deref().or_else(of_result);
        reason.filter(|_| self.status.has_ended()).unwrap_or_default()
    }

    pub fn check_seat(&self, seat: Seat) -> Result<()> {
        checks::exists(self, seat)
    }

    /// Refuses a seat that the session lacks, or that no person holds.
    pub fn check_held(&self, seat: Seat) -> Result<()> {
        checks::seat_is_held(self, seat)
    }

    pub(super) fn player_mut(&mut self, seat: Seat) -> &mut Player {
        &mut Arc::make_mut(&mut self.players)[seat]
    }

    pub fn offer(&self) -> Option<&Offer> {
        self.offers.as_ref()?.open.as_ref()
    }

    /// The other seats that are still in the game.
    pub(super) fn opponents(&self, seat: Seat) -> Seats {
        self.all_seats_but(self.resigned.with(seat))
    }

    pub(super) fn all_seats_but(&self, seats: Seats) -> Seats {
        (0..self.players.len()).filter(|&seat| !seats.contains(seat)).collect()
    }

    pub fn accepts_entropy(&self, seat: Seat) -> bool {
        !self.status.has_ended()
            && !self.have_moved.contains(seat)
            && self.players.get(seat).is_some_and(Player::may_add_entropy)
    }

    /// Refuses a seat that may not move now.
    pub fn check_turn(&self, seat: Seat) -> Result<()> {
        checks::not_over(self).and_then(|()| checks::may_move(self, seat, None))
    }

    pub(super) fn turn_began(&self, seat: Seat) -> u64 {
        self.turns_began.get(seat).copied().unwrap_or(0)
    }

    /// Refuses a version that the log has not reached.
    pub fn check_reached(&self, field: &str, version: u64) -> Result<()> {
        if version > self.version {
            let why = format!("{field} is {version}, but the last event is {}", self.version);
            return Err(Reason::VersionAhead.because(why));
        }
        Ok(())
    }

    pub(super) fn next_draw(&self, range: u64) -> Option<u64> {
        Some(self.next_draws()?(range))
    }

    pub(super) fn next_order(&self, count: u16) -> Option<Order> {
        Some(Order::draw(count, self.next_draws()?))
    }

    fn next_draws(&self) -> Option<impl FnMut(u64) -> u64> {
        let entropy = self.players.iter().map(|player| player.entropy.as_slice());
        Some(self.config.seed.as_ref()?.draws(&self.config.id, entropy, self.draws))
    }
}

pub(super) fn damaged_log(version: u64) -> Refusal {
    Reason::DataLoss.because(format!("the session's stored log is damaged at event {version}"))
}
