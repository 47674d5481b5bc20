//! One action of a bot: it reads the session, searches without holding the session's lock, and
//! then sends a command as a player would.

use std::sync::Arc;
use std::time::Duration;

use parlor_core::error::{Reason, Refusal, Result};
use parlor_core::referee::{
    Board, BotTask, Entropy, Offer, Proposal, Session, Table, rules_refusal,
};
use parlor_core::rules::{GameResult, Level, ProposedEnding, Script, SearchParams, Seat, Seats};
use parlor_store::Store;
use rand::seq::IndexedRandom;

use super::pool::{SearchPermit, SearchPool};
use crate::commands::Commands;
use crate::live::LiveSessions;
use crate::{Action, SessionId};

/// A search usually ends sooner, by its level's amount of work. Only a slow game or a busy machine
/// reaches this limit.
pub(crate) const MAX_SEARCH_TIME: Duration = Duration::from_secs(1);

pub(crate) struct BotPlayer {
    pub store: Arc<dyn Store>,
    pub live: Arc<LiveSessions>,
    pub commands: Arc<Commands>,
    pub pool: Arc<SearchPool>,
}

impl BotPlayer {
    pub(crate) async fn take_turn(&self, id: &SessionId) {
        use Reason::*;
        let Err(refusal) = self.try_turn(id).await else { return };
        match refusal.reason {
            // The session changed meanwhile. The engine that stored the change wakes the bot again.
            StaleVersion | NotYourTurn | NoSuchOffer | SessionOver | SessionNotFound => {}
            _ => tracing::warn!(session = %&**id, "a bot cannot act: {refusal}"),
        }
    }

    async fn try_turn(&self, id: &SessionId) -> Result<()> {
        let table = {
            let mut slot = self.live.cache.lock(id).await;
            self.live.load(&mut slot, id).await?.viewable()?.clone()
        };
        let session = &table.session;
        let (Some(task), Some(board)) = (session.bot_task(), &table.board) else { return Ok(()) };
        if session.has_only_bots() {
            self.pool.throttle(self.time_left(session, task.seat)).await;
        }
        let action = match task.offer {
            Some(offer) => {
                let accepts = self.accepts_offer(session, board, &task, offer).await;
                let accept = accepts.inspect_err(|it| warn(id, "declines", it)).unwrap_or(false);
                Action::Answer { offer: offer.version, accept }
            }
            None => Action::Move {
                text: self.choose_move(id, &table, board, &task).await?,
                expected_version: Some(session.version),
                entropy: Entropy::new(),
            },
        };
        self.commands.act_as_bot(id, task.seat, action).await
    }

    /// If the search fails, the bot moves at random, so that the game can go on.
    async fn choose_move(
        &self,
        id: &SessionId,
        table: &Table,
        board: &Board,
        task: &BotTask<'_>,
    ) -> Result<String> {
        let listed = table.views.as_ref().and_then(|views| views.moves_of(task.seat));
        let moves = listed.map_or(&[][..], |list| &list.moves);
        if task.level != Level::Random && moves.len() > 1 {
            let (permit, params) = self.wait_to_search(&table.session, task).await;
            let (rules, seat) = (board.rules.clone(), Some(task.seat));
            let script = current_position(&table.session, board);
            match permit.run(async move { rules.suggest(script, seat, params).await }).await {
                Ok(mut advice) => return Ok(advice.moves.swap_remove(0).0),
                Err(error) => {
                    warn(id, "moves at random", &rules_refusal(board.rules.description(), error));
                }
            }
        }
        let any = moves.choose(&mut rand::rng()).cloned();
        any.ok_or_else(|| Reason::PluginFault.because("the game lists no move"))
    }

    async fn accepts_offer(
        &self,
        session: &Session,
        board: &Board,
        task: &BotTask<'_>,
        offer: &Offer,
    ) -> Result<bool> {
        let ending = match offer.proposal {
            Proposal::Takeback => return Ok(true),
            Proposal::Concession { points, .. } if session.is_best_possible(task.seat, points) => {
                return Ok(true);
            }
            Proposal::Concession { points, .. } => session.conceded(offer.seat, points),
            Proposal::Draw => GameResult::plain(Seats::NONE, session.players.len(), "agreement"),
        };
        let state = board.state.clone();
        let proposed = ProposedEnding { state, seat: task.seat, proposer: offer.seat, ending };
        let (permit, params) = self.wait_to_search(session, task).await;
        let rules = board.rules.clone();
        let accepts = permit.run(async move { rules.accepts_ending(proposed, params).await }).await;
        accepts.map_err(|error| rules_refusal(board.rules.description(), error))
    }

    /// The time spent waiting for the pool is taken from the time to search.
    async fn wait_to_search(
        &self,
        session: &Session,
        task: &BotTask<'_>,
    ) -> (SearchPermit, SearchParams) {
        let time_left = || self.time_left(session, task.seat);
        let permit = match session.has_only_bots() {
            true => self.pool.acquire_low_priority(time_left()).await,
            false => self.pool.acquire(time_left()).await,
        };
        let time = time_left().min(MAX_SEARCH_TIME);
        (permit, SearchParams { level: task.level, time, seed: rand::random() })
    }

    /// How much more of its clock the bot should spend on this turn.
    fn time_left(&self, session: &Session, seat: Seat) -> Duration {
        let Some(clocks) = &session.clocks else { return Duration::MAX };
        let budget = Duration::from_millis(clocks.turn_budget(seat).try_into().unwrap_or(0));
        budget.saturating_sub(self.store.now().since(session.updated))
    }
}

/// A script that plays nothing, and so stays at the session's position.
pub(crate) fn current_position(session: &Session, board: &Board) -> Script {
    Script { origin: board.origin(session), steps: Vec::new() }
}

fn warn(id: &SessionId, instead: &str, refusal: &Refusal) {
    tracing::warn!(session = %&**id, "a bot cannot think, and {instead}: {refusal}");
}
