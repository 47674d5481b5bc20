//! The one path by which a caller changes a session: check the token, look for an earlier answer,
//! apply any timeouts, and commit.
//!
//! The caller must run each of these futures to its end, even if its client has gone.

use std::sync::Arc;

use parlor_core::error::{Reason, Result};
use parlor_core::referee::{Command, Event, Log, Session, Table};
use parlor_core::rules::Seat;
use parlor_store::Store;

use crate::access::Receipt;
use crate::access::tokens::{OWNER, seat_role};
use crate::live::{LiveSessions, Slot};
use crate::random::Random;
use crate::{Action, Credentials, RequestId, Role, SessionId, SessionView, move_text};

/// How often a command is judged again after other engines changed its session.
const MAX_ATTEMPTS: usize = 32;

/// A command from a caller who may be told its first answer.
pub(crate) struct Authorised<T> {
    /// A refusal here stands only if the request was not answered before. The caller may have lost
    /// its seat since then.
    pub command: Result<Command>,
    pub receipt: Option<Receipt>,
    /// What the caller gets besides the table: its role, or a new token.
    pub output: T,
}

pub(crate) struct Executed<T> {
    pub table: Arc<Table>,
    pub output: T,
    /// The table that the command was judged against. `None` if it had been answered before.
    before: Option<Arc<Table>>,
}

enum Attempt<T> {
    Done(Executed<T>),
    /// The store has events that the session in memory lacks.
    Stale,
}

pub struct Commands {
    store: Arc<dyn Store>,
    live: Arc<LiveSessions>,
    pub(crate) random: Random,
}

impl Commands {
    pub(crate) fn new(store: Arc<dyn Store>, live: Arc<LiveSessions>, random: Random) -> Self {
        Self { store, live, random }
    }

    /// Also returns the table just before the action, unless the request had been answered before.
    pub async fn act(
        &self,
        id: &SessionId,
        credentials: &Credentials,
        request_id: Option<RequestId>,
        action: Action,
    ) -> Result<(SessionView, Option<Arc<Table>>)> {
        let authorise = move |session: &Session| {
            let role = credentials.claimed_role(session)?;
            let scope = role.seat().map_or(OWNER, seat_role);
            let receipt = request_id.as_ref().map(|id| id.receipt(scope, action.fingerprint()));
            let command = action.clone().into_command(role)?;
            let is_held = role.seat().map_or(Ok(()), |seat| session.check_held(seat));
            Ok(Authorised { command: is_held.map(|()| command), receipt, output: role })
        };
        let Executed { table, output: role, before } = self.execute(id, authorise).await?;
        Ok((SessionView { table, role }, before))
    }

    /// The table just before the move that was answered with `after`, if the log can be replayed.
    pub async fn table_before_move(&self, id: &SessionId, after: &Table) -> Option<Arc<Table>> {
        let mut slot = self.live.cache.lock(id).await;
        let log = self.live.load(&mut slot, id).await.ok()?.log(&self.live.logs);
        drop(slot);
        // A commit is never split between segments, and has only one move.
        let segment = log.segment(after.session.version).await.ok()?;
        let is_move = |&version: &u64| matches!(segment.event(version), Ok(Event::Moved { .. }));
        let moved = (segment.start() + 1..=after.session.version).rfind(is_move)?;
        Some(log.replay(None, moved - 1).await.ok()?.table)
    }

    pub(crate) async fn act_as_bot(
        &self,
        id: &SessionId,
        seat: Seat,
        action: Action,
    ) -> Result<()> {
        let authorise = move |session: &Session| {
            if session.players[seat].bot.is_none() {
                return Err(Reason::NotYourTurn.because("the seat was handed to a person"));
            }
            let command = action.clone().into_command(Role::Seat(seat));
            Ok(Authorised { command, receipt: None, output: () })
        };
        self.execute(id, authorise).await.map(drop)
    }

    pub(crate) async fn execute<T>(
        &self,
        id: &SessionId,
        authorise: impl Fn(&Session) -> Result<Authorised<T>>,
    ) -> Result<Executed<T>> {
        let mut slot = self.live.cache.lock(id).await;
        // A commit fails by itself if the session in memory is stale. A refusal or an earlier
        // answer commits nothing, so it stands only once the store confirms the session.
        let mut may_be_stale = self.store.is_shared() && slot.live.is_some();
        for _ in 0..MAX_ATTEMPTS {
            let outcome = match self.attempt(&mut slot, id, &authorise).await {
                Ok(Attempt::Done(committed)) if committed.before.is_some() => return Ok(committed),
                Ok(Attempt::Done(answered_before)) => Some(Ok(answered_before)),
                Ok(Attempt::Stale) => None,
                Err(refusal) => Some(Err(refusal)),
            };
            let must_check = may_be_stale || outcome.is_none();
            let was_stale = must_check && Box::pin(self.live.catch_up(&mut slot)).await?;
            match outcome {
                Some(outcome) if !was_stale => return outcome,
                // The store has nothing new and yet refused the commit. Loading finds out why.
                None if !was_stale => slot.clear(),
                _ => may_be_stale = false,
            }
        }
        Err(Reason::StoreUnavailable.because("the session keeps changing in the store"))
    }

    async fn attempt<T>(
        &self,
        slot: &mut Slot,
        id: &SessionId,
        authorise: &impl Fn(&Session) -> Result<Authorised<T>>,
    ) -> Result<Attempt<T>> {
        let live = self.live.load(slot, id).await?;
        let Authorised { command, receipt, output } = authorise(&live.table.session)?;
        // This comes before judging, or a retry would be told "not your turn" by its own original.
        if let Some(table) = self.live.earlier_answer(live, receipt).await? {
            return Ok(Attempt::Done(Executed { table, output, before: None }));
        }
        let mut command = command?;
        // This comes after the fingerprint, which release 1 made from the text as it was sent.
        if let Command::Move { seat, text, .. } = &mut command
            && live.table.session.players.get(*seat).is_some_and(|player| player.bot.is_none())
        {
            *text = move_text::for_game(std::mem::take(text), &live.table, *seat)?;
        }
        let config = live.table.session.config.clone();
        let now = match self.live.apply_timeouts(slot).await {
            Ok(Some(now)) => now,
            Ok(None) => return Ok(Attempt::Stale),
            // The owner must be able to end a session whose game fails to apply a timeout.
            Err(_) if command.needs_no_rules() => config.local_time(self.store.now()),
            Err(refusal) => return Err(refusal),
        };
        let is_behind = slot.live.as_ref().is_some_and(|live| live.is_overdue(now));
        if is_behind && matches!(command, Command::Move { .. }) {
            let why = "the engine is still playing for seats whose time has run out";
            return Err(Reason::Overloaded.because(why));
        }
        let before = slot.live.as_ref().map(|live| live.table.clone());
        let table = self.live.committer.commit(slot, command, now, receipt).await?;
        Ok(table.map_or(Attempt::Stale, |table| Attempt::Done(Executed { table, output, before })))
    }
}
