//! One action of a bot: it reads the session, searches without holding the session's lock, and
//! then sends a command as a player would.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use parlor_core::digest::FieldHasher;
use parlor_core::error::{Reason, Refusal, Result};
use parlor_core::referee::{
    Board, BotTask, Entropy, Offer, Proposal, Session, SessionConfig, Table, rules_refusal,
};
use parlor_core::rules::{
    GameResult, Level, ProposedEnding, Rules, RulesError, Script, SearchParams, Seat, Seats,
};
use parlor_store::Store;
use tokio::time::Instant;

use super::pool::SearchPool;
use super::throttle::Throttle;
use super::timing::{TurnTiming, finish_by};
use crate::commands::Commands;
use crate::live::LiveSessions;
use crate::{Action, SessionId};

/// An overloaded engine has hundreds of late bots a second, so it logs only a sample.
const DELAY_WARNING_INTERVAL: Duration = Duration::from_secs(10);

pub(crate) struct BotPlayer {
    store: Arc<dyn Store>,
    live: Arc<LiveSessions>,
    commands: Arc<Commands>,
    pool: Arc<SearchPool>,
    throttle: Throttle,
    last_delay_warning: Mutex<Option<Instant>>,
}

/// What a bot has to do, and by when.
struct Turn<'a> {
    table: &'a Table,
    board: &'a Board,
    task: BotTask<'a>,
    timing: TurnTiming,
}

impl BotPlayer {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        live: Arc<LiveSessions>,
        commands: Arc<Commands>,
        pool: Arc<SearchPool>,
    ) -> Self {
        let (throttle, last_delay_warning) = (Throttle::new(), Mutex::default());
        Self { store, live, commands, pool, throttle, last_delay_warning }
    }

    pub(crate) async fn take_turn(&self, id: &SessionId) {
        use Reason::*;
        let Err(refusal) = self.try_turn(id).await else { return };
        match refusal.reason {
            // The session changed meanwhile. The engine that stored the change wakes the bot again.
            StaleVersion | NotYourTurn | NoSuchOffer | SessionOver | SessionPaused
            | SessionNotFound => {}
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
        let now = session.config.local_time(self.store.now());
        let timing = TurnTiming::new(session, task.seat, now);
        let turn = Turn { table: &table, board, task, timing };
        let action = match turn.task.offer {
            Some(offer) => {
                Action::Answer { offer: offer.version, accept: self.accepts(&turn, offer).await }
            }
            None => Action::Move {
                text: self.choose_move(&turn).await?,
                expected_version: Some(session.version),
                entropy: Entropy::new(),
            },
        };
        if session.has_only_bots() {
            let allowed = self.throttle.wait(&session.config.tenant, timing.due());
            if finish_by(timing.last_chance, allowed).await.is_none() {
                self.warn_of_delay(session, "will lose on time, as too many bots are playing");
                return Ok(());
            }
        }
        self.commands.act_as_bot(id, turn.task.seat, action).await
    }

    /// Without the result of a search, the bot moves at random, so that the game can go on.
    async fn choose_move(&self, turn: &Turn<'_>) -> Result<String> {
        let (session, seat) = (&turn.table.session, turn.task.seat);
        let listed = turn.table.views.as_ref().and_then(|views| views.moves_of(seat));
        let moves = listed.map_or(&[][..], |list| &list.moves);
        if turn.task.level != Level::Random && moves.len() > 1 {
            let script = current_position(session, turn.board);
            let suggest = |rules: Arc<dyn Rules>, params| async move {
                rules.suggest(script, Some(seat), params).await
            };
            if let Some(mut advice) = self.search(turn, "moves at random", suggest).await {
                return Ok(advice.moves.swap_remove(0).0);
            }
        }
        let index = seed(session, seat).checked_rem(moves.len() as u64);
        let any = index.map(|index| moves[index as usize].clone());
        any.ok_or_else(|| Reason::PluginFault.because("the game lists no move"))
    }

    async fn accepts(&self, turn: &Turn<'_>, offer: &Offer) -> bool {
        let (session, seat) = (&turn.table.session, turn.task.seat);
        let ending = match offer.proposal {
            Proposal::Takeback => return true,
            Proposal::Concession { points, .. } if session.is_best_possible(seat, points) => {
                return true;
            }
            Proposal::Concession { points, .. } => turn.table.conceded(offer.seat, points),
            Proposal::Draw => GameResult::plain(Seats::NONE, session.players.len(), "agreement"),
        };
        let state = turn.board.state.clone();
        let proposed = ProposedEnding { state, seat, proposer: offer.seat, ending };
        let judge = |rules: Arc<dyn Rules>, params| async move {
            rules.accepts_ending(proposed, params).await
        };
        self.search(turn, "declines", judge).await.unwrap_or(false)
    }

    /// `None` if the search fails or is too late. `instead` tells the log what the bot does then.
    async fn search<T, F>(
        &self,
        Turn { table, board, task, timing }: &Turn<'_>,
        instead: &str,
        start: impl FnOnce(Arc<dyn Rules>, SearchParams) -> F,
    ) -> Option<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, RulesError>> + Send + 'static,
    {
        let session = &table.session;
        let search = async {
            let permit = self.pool.acquire_for_bot(session, timing.due()).await;
            let (time, seed) = (timing.search_time(), seed(session, task.seat));
            let params = SearchParams { level: task.level, time, seed };
            let outcome = permit.run(start(board.rules.clone(), params)).await?;
            outcome.map_err(|error| rules_refusal(board.rules.description(), error))
        };
        let warn = |refusal: &Refusal| {
            let session = &session.config.id;
            tracing::warn!(%session, "a bot cannot think, and {instead}: {refusal}");
        };
        let Some(outcome) = finish_by(timing.search_deadline, search).await else {
            self.warn_of_delay(session, "did not get a search's result in time");
            return None;
        };
        outcome.inspect_err(warn).ok()
    }

    fn warn_of_delay(&self, session: &Session, what: &str) {
        let mut last = self.last_delay_warning.lock();
        if last.is_none_or(|last| last.elapsed() >= DELAY_WARNING_INTERVAL) {
            *last = Some(Instant::now());
            let SessionConfig { id, tenant, game, .. } = &*session.config;
            tracing::warn!(session = %id, %tenant, %game, "a bot {what}");
        }
    }
}

/// The source of a bot's random choices. Players cannot predict it, since the salt is secret.
fn seed(session: &Session, seat: Seat) -> u64 {
    let hasher = FieldHasher::new("bot/1")
        .with(session.config.salt.as_slice())
        .with_fixed(session.version.to_be_bytes())
        .with_fixed((seat as u64).to_be_bytes());
    u64::from_be_bytes(hasher.finish())
}

/// A script that plays nothing, and so stays at the session's position.
pub(crate) fn current_position(session: &Session, board: &Board) -> Script {
    Script { origin: board.origin(session), steps: Vec::new() }
}
