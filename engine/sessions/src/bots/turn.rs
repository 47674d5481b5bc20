//! One turn of a session's bots: they read the session, search without holding its lock, and then
//! send commands as players would.
//!
//! All that may act decide together, and act in the order of their seats. So neither the order nor
//! the gaps between their moves show which had the most to think about.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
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
use tokio::time::{Instant, sleep_until};

use super::pace::fixed_time;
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
    task: &'a BotTask<'a>,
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
        let table = match self.table(id).await {
            Ok(table) => table,
            Err(refusal) => return warn_of_refusal(id, &refusal),
        };
        let (session, tasks) = (&table.session, table.session.bot_tasks());
        let Some(board) = table.board.as_ref().filter(|_| !tasks.is_empty()) else { return };
        let now = session.config.local_time(self.store.now());
        let fixed_time = fixed_time(session, board.rules.description(), &tasks);
        let timing = TurnTiming::new(session, &tasks, fixed_time, now);
        let decide = |task| self.decide(Turn { table: &table, board, task, timing });
        let actions = join_all(tasks.iter().map(decide)).await;
        if let Some(time) = timing.time_to_act() {
            sleep_until(time).await;
        }
        for (task, action) in tasks.iter().zip(actions) {
            if session.has_only_bots() {
                let allowed = self.throttle.wait(&session.config.tenant, timing.due());
                if finish_by(timing.last_chance, allowed).await.is_none() {
                    let what = "will lose on time, as too many bots are playing";
                    return self.warn_of_delay(session, what);
                }
            }
            let act = async { self.commands.act_as_bot(id, task.seat, action?).await };
            let Err(refusal) = act.await else { continue };
            // Another seat's move may have made this one illegal, and has then woken the bot again.
            let has_changed = |now: Arc<Table>| now.session.version > session.version;
            if refusal.reason != Reason::IllegalMove || !self.table(id).await.is_ok_and(has_changed)
            {
                warn_of_refusal(id, &refusal);
            }
        }
    }

    async fn table(&self, id: &SessionId) -> Result<Arc<Table>> {
        let mut slot = self.live.cache.lock(id).await;
        Ok(self.live.load(&mut slot, id).await?.viewable()?.clone())
    }

    async fn decide(&self, turn: Turn<'_>) -> Result<Action> {
        Ok(match turn.task.offer {
            Some(offer) => {
                Action::Answer { offer: offer.version, accept: self.accepts(&turn, offer).await }
            }
            None => Action::Move {
                text: self.choose_move(&turn).await?,
                expected_version: Some(turn.table.session.version),
                entropy: Entropy::new(),
            },
        })
    }

    /// Without the result of a search, the bot moves at random, so that the game can go on.
    async fn choose_move(&self, turn: &Turn<'_>) -> Result<String> {
        let (session, seat) = (&turn.table.session, turn.task.seat);
        let listed = turn.table.views.as_ref().and_then(|views| views.moves_of(seat));
        let moves = listed.map_or(&[][..], |list| &list.moves);
        let is_free_text = listed.is_some_and(|list| list.are_examples);
        let suggest = |rules: Arc<dyn Rules>, params| {
            let script = current_position(session, turn.board);
            async move { Ok(rules.suggest(script, Some(seat), params).await?.moves.swap_remove(0).0) }
        };
        // Where time must show nothing, a bot with one move queues for a search like any other.
        let has_choice = moves.len() > 1 || turn.timing.is_fixed();
        if (is_free_text || has_choice && turn.task.level != Level::Random)
            && let Some(text) = self.search(turn, "moves at random", suggest).await
        {
            return Ok(text);
        }
        let seed = seed(session, seat);
        if let Some(index) = seed.checked_rem(moves.len() as u64) {
            return Ok(moves[index as usize].clone());
        }
        // Only the game can propose a move that it does not list. That takes no thought.
        let params = SearchParams { level: Level::Random, time: Duration::ZERO, seed };
        let rules = &turn.board.rules;
        let proposed = suggest(rules.clone(), params).await;
        proposed.map_err(|error| rules_refusal(rules.description(), error))
    }

    async fn accepts(&self, turn: &Turn<'_>, offer: &Offer) -> bool {
        let (session, seat) = (&turn.table.session, turn.task.seat);
        let ending = match offer.proposal {
            Proposal::Takeback => return true,
            // A considered answer would tell everyone whose side the bot is on.
            _ if turn.table.may_have_secret_teams() => return false,
            Proposal::Concession { points, .. } => {
                let ending = turn.table.conceded_as_seen_by(seat, offer.seat, points);
                if ending.winners.contains(seat) && session.is_best_possible(seat, points) {
                    return true;
                }
                ending
            }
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

fn warn_of_refusal(id: &SessionId, refusal: &Refusal) {
    use Reason::*;
    match refusal.reason {
        // The session changed meanwhile. The engine that stored the change wakes the bot again.
        StaleVersion | NotYourTurn | NoSuchOffer | SessionOver | SessionPaused
        | SessionNotFound | AlreadyResigned | Overloaded => {}
        _ => tracing::warn!(session = %&**id, "a bot cannot act: {refusal}"),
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
