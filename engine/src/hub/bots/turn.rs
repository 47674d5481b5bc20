//! One thing that a bot does: it looks, thinks without the session's lease, and acts as a person.

use std::sync::Arc;
use std::time::Duration;

use rand::seq::IndexedRandom;

use super::pool::Place;
use crate::error::{Reason, Refusal, Result};
use crate::hub::{Action, Hub, SessionId};
use crate::referee::{Board, Duty, Entropy, Offer, Proposal, Session, Table, rules_refusal};
use crate::rules::{Bargain, GameResult, Level, Mind, Script, Seat, Seats};

/// Only a slow game or a busy machine takes this long over a level's work.
pub const MOST_THINKING_TIME: Duration = Duration::from_secs(1);

impl Hub {
    pub(super) async fn take_turn(self: &Arc<Self>, id: &SessionId) {
        use Reason::*;
        let Err(refusal) = self.look_and_act(id).await else { return };
        match refusal.reason {
            // Play went on meanwhile. Whichever engine stored that has roused the bot again.
            StaleVersion | NotYourTurn | NoSuchOffer | SessionOver | SessionNotFound => {}
            _ => tracing::warn!(session = %&**id, "a bot cannot act: {refusal}"),
        }
    }

    async fn look_and_act(self: &Arc<Self>, id: &SessionId) -> Result<()> {
        let table = {
            let mut slot = self.slots.lease(id).await;
            self.load(&mut slot, id).await?.viewable()?.clone()
        };
        let (Some(duty), Some(board)) = (table.session.duty(), &table.board) else { return Ok(()) };
        if table.session.has_only_bots() {
            self.bots.pool.keep_pace(self.time_left(&table.session, duty.seat)).await;
        }
        let action = match duty.offer {
            Some(offer) => {
                let answer = self.answer(&table.session, board, &duty, offer).await;
                let accept = answer.inspect_err(|it| warn(id, "declines", it)).unwrap_or(false);
                Action::Answer { offer: offer.version, accept }
            }
            None => Action::Move {
                text: self.choose(id, &table, board, &duty).await?,
                expected_version: Some(table.session.version),
                entropy: Entropy::new(),
            },
        };
        self.act_as(id, duty.seat, action).await
    }

    /// A game whose search fails can still be played.
    async fn choose(
        &self,
        id: &SessionId,
        table: &Table,
        board: &Board,
        duty: &Duty<'_>,
    ) -> Result<String> {
        let listed = table.views.as_ref().and_then(|views| views.moves_of(duty.seat));
        let moves = listed.map_or(&[][..], |list| &list.moves);
        if duty.level != Level::Random && moves.len() > 1 {
            let (place, mind) = self.prepare(&table.session, duty).await;
            let (rules, seat) = (board.rules.clone(), Some(duty.seat));
            let script = from_here(&table.session, board);
            match place.run(async move { rules.suggest(script, seat, mind).await }).await {
                Ok(mut advice) => return Ok(advice.moves.swap_remove(0).0),
                Err(error) => {
                    warn(id, "moves at random", &rules_refusal(board.rules.description(), error));
                }
            }
        }
        let any = moves.choose(&mut rand::rng()).cloned();
        any.ok_or_else(|| Reason::PluginFault.because("the game lists no move"))
    }

    async fn answer(
        &self,
        session: &Session,
        board: &Board,
        duty: &Duty<'_>,
        offer: &Offer,
    ) -> Result<bool> {
        let seats = session.players.len();
        let ending = match offer.proposal {
            Proposal::Takeback => return Ok(true),
            Proposal::Concession { points, .. } if session.is_enough(duty.seat, points) => {
                return Ok(true);
            }
            Proposal::Concession { points, .. } => session.conceded(offer.seat, points),
            Proposal::Draw => GameResult::plain(Seats::NONE, seats, "agreement"),
        };
        let state = board.state.clone();
        let bargain = Bargain { state, seat: duty.seat, proposer: offer.seat, ending };
        let ((place, mind), rules) = (self.prepare(session, duty).await, board.rules.clone());
        (place.run(async move { rules.weigh(bargain, mind).await }).await)
            .map_err(|error| rules_refusal(board.rules.description(), error))
    }

    /// Waits for a place in the pool. The wait comes out of the turn's share of the clock.
    async fn prepare(&self, session: &Session, duty: &Duty<'_>) -> (Place, Mind) {
        let time_left = || self.time_left(session, duty.seat);
        let place = match session.has_only_bots() {
            true => self.bots.pool.place_after_others(time_left()).await,
            false => self.bots.pool.place(time_left()).await,
        };
        let time = time_left().min(MOST_THINKING_TIME);
        (place, Mind { level: duty.level, time, noise: rand::random() })
    }

    fn time_left(&self, session: &Session, seat: Seat) -> Duration {
        let Some(clocks) = &session.clocks else { return Duration::MAX };
        let share = Duration::from_millis(clocks.fair_share(seat).try_into().unwrap_or(0));
        share.saturating_sub(self.store.now().since(session.updated))
    }
}

pub fn from_here(session: &Session, board: &Board) -> Script {
    Script { origin: board.origin(session), steps: Vec::new() }
}

fn warn(id: &SessionId, instead: &str, refusal: &Refusal) {
    tracing::warn!(session = %&**id, "a bot cannot think, and {instead}: {refusal}");
}
