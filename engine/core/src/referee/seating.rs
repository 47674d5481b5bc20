//! Who holds each seat: joining, leaving and being replaced.

use std::sync::Arc;

use super::draft::Draft;
use super::{Entropy, Event, Pairing, Player, Session, Status, TokenHash, checks};
use crate::error::{Reason, Result};
use crate::rules::{Level, Seat};

/// The most ids that a session remembers of players who no longer have a seat.
const MAX_FORMER_PLAYERS: usize = 100;

/// Which open seat a join takes.
#[derive(Clone, Copy)]
pub enum SeatChoice {
    First,
    /// The one that is reserved for the joiner's `player_id`, or else the first that is reserved
    /// for nobody. This is all that a stranger may take.
    OwnOrUnreserved,
    /// The one that a record or a rematch names.
    Exactly(Seat),
}

#[derive(Clone)]
pub struct Person {
    pub name: String,
    pub player_id: String,
    pub token: TokenHash,
}

/// Whom a seat is handed to.
#[derive(Clone)]
pub enum Holder {
    Person(Person),
    Bot(Level),
}

impl Session {
    fn seat_to_join(&self, choice: SeatChoice, player_id: &str) -> Result<Seat> {
        let first = self.open_seat().ok_or(Reason::TableFull.because("the table is full"));
        let reserved_for = |id: &str| {
            self.players.iter().position(|player| player.is_open() && player.player_id == id)
        };
        match choice {
            SeatChoice::First => first,
            SeatChoice::Exactly(seat) if self.players.get(seat).is_some_and(Player::is_open) => {
                Ok(seat)
            }
            SeatChoice::Exactly(seat) => {
                Err(Reason::SeatTaken.because(format!("seat {seat} is not open")))
            }
            SeatChoice::OwnOrUnreserved => {
                first?;
                reserved_for(player_id).or_else(|| reserved_for("")).ok_or_else(|| {
                    let why = "the open seats are reserved for";
                    match player_id {
                        "" => Reason::BadToken
                            .because(format!("{why} named players, so invite_code is needed")),
                        _ => Reason::TableFull.because(format!("{why} other players")),
                    }
                })
            }
        }
    }

    /// Whether the table is called off when this seat's player leaves it.
    fn is_cancelled_by(&self, seat: Seat) -> bool {
        match self.config.pairing {
            // A seat that was never open has no invite by which someone else could take it.
            None => !self.config.seats[seat].is_open(),
            Some(Pairing::Rematch { .. }) => true,
            Some(Pairing::Pool(_)) => {
                self.players.iter().filter(|it| it.token.is_some()).count() < 2
            }
        }
    }

    /// Refuses to seat another id once too many have come and gone.
    fn check_room_for(&self, player_id: &str) -> Result<()> {
        let former = self.former_players();
        if former.len() < MAX_FORMER_PLAYERS
            || player_id.is_empty()
            || former.iter().any(|id| id == player_id)
        {
            return Ok(());
        }
        let why = format!("{MAX_FORMER_PLAYERS} players have already left this session's seats");
        Err(Reason::LimitExceeded.because(why))
    }

    /// The ids that held a seat, or had one reserved, and no longer do.
    pub fn former_players(&self) -> &[String] {
        self.former_players.as_deref().map_or(&[], Vec::as_slice)
    }

    pub(super) fn set_player_id(&mut self, seat: Seat, player_id: &str) {
        if self.players[seat].player_id == player_id {
            return;
        }
        let before = std::mem::replace(&mut self.player_mut(seat).player_id, player_id.into());
        let former = Arc::make_mut(self.former_players.get_or_insert_default());
        former.retain(|id| id != player_id);
        if !before.is_empty() && self.players.iter().all(|player| player.player_id != before) {
            former.push(before);
        }
    }

    pub(super) fn reopen(&mut self, seat: Seat) {
        let config = self.config.clone();
        self.set_player_id(seat, &config.seats[seat].player_id);
        let player = self.player_mut(seat);
        player.name.clone_from(&config.seats[seat].name);
        (player.token, player.entropy) = (None, Entropy::new());
    }
}

impl Draft<'_> {
    pub(super) async fn join(
        &mut self,
        choice: SeatChoice,
        Person { mut name, player_id, token }: Person,
        entropy: Entropy,
    ) -> Result<()> {
        let session = &self.table.session;
        let seat = session.seat_to_join(choice, &player_id)?;
        session.check_room_for(&player_id)?;
        if name.is_empty() && !matches!(choice, SeatChoice::Exactly(_)) {
            name.clone_from(&session.players[seat].name);
        }
        self.record(Event::Joined { seat, name, player_id, token, entropy })?;
        self.start_if_full().await
    }

    pub(super) fn leave(&mut self, seat: Seat) -> Result<()> {
        let session = &self.table.session;
        checks::seat_is_held(session, seat)?;
        checks::waiting(session)?;
        // A table that can take no more events is called off, so that its player can always go.
        if session.is_cancelled_by(seat) || session.version >= self.context.max_events {
            self.abort("cancelled".into())
        } else {
            self.record(Event::Left { seat })
        }
    }

    pub(super) async fn replace(&mut self, seat: Seat, holder: Holder) -> Result<()> {
        checks::exists(&self.table.session, seat)?;
        let (name, player_id, token, bot) = match holder {
            Holder::Person(Person { name, player_id, token }) => {
                (name, player_id, Some(token), None)
            }
            Holder::Bot(level) => (String::new(), String::new(), None, Some(level)),
        };
        self.table.session.check_room_for(&player_id)?;
        self.record(Event::SeatReplaced { seat, name, player_id, token, bot })?;
        self.start_if_full().await
    }

    async fn start_if_full(&mut self) -> Result<()> {
        let session = &self.table.session;
        if session.status == Status::Waiting && session.open_seat().is_none() {
            self.start_game().await?;
        }
        Ok(())
    }
}
