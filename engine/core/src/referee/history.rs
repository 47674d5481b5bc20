//! Rebuilds a session, as of any event, from its log.

use std::sync::Arc;

use async_trait::async_trait;

use super::event::PositionCheck;
use super::session::damaged_log;
use super::{AppliedEvent, Event, Session, SessionConfig, Table, rules_refusal};
use crate::error::{Reason, Refusal, Result};
use crate::rules::{Origin, PerViewer, Played, Rules, RulesError, Script, Step};
use crate::time::Timestamp;

const MAX_STEPS_PER_CALL: usize = 64;

/// An event with its time.
pub type Entry = (Timestamp, Event);

/// The steps of a game that have not been taken back, each with its version.
pub type GameSteps = Vec<(u64, Step)>;

/// The log, for the few commands that must look further back than the table.
#[async_trait]
pub trait Log: Sync {
    /// Returns the steps of the game that was being played at this version.
    async fn game_steps(&self, version: u64) -> Result<GameSteps>;
}

/// A session's whole log, in memory.
pub struct History {
    config: Arc<SessionConfig>,
    /// Event `n` is at index `n - 1`.
    entries: Vec<Entry>,
}

impl History {
    pub fn new(entries: Vec<Entry>) -> Result<Self> {
        match entries.first() {
            Some((_, Event::Created(config))) => Ok(Self { config: config.clone(), entries }),
            _ => Err(damaged_log(1)),
        }
    }

    pub fn config(&self) -> &SessionConfig {
        &self.config
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn push(&mut self, applied: &AppliedEvent) {
        self.entries.push((applied.table.session.updated, applied.event.clone()));
    }

    /// Visits each event with the session as of it.
    pub fn for_each(&self, mut visit: impl FnMut(&Event, &Session)) -> Result<Session> {
        let mut session = self.first_table()?.session;
        visit(&self.entries[0].1, &session);
        for (time, event) in &self.entries[1..] {
            session.apply(event, *time)?;
            visit(event, &session);
        }
        Ok(session)
    }

    /// The table after the last event, without the game's rules. It has views only if the
    /// session has ended.
    pub fn without_rules(&self) -> Result<Table> {
        let mut table = Table::without_game(self.for_each(|_, _| {})?);
        table.views = self.entries.last().and_then(|(_, event)| event.final_views()).cloned();
        Ok(table)
    }

    /// Returns the event with this version, and the table after it. If an `earlier` table is given,
    /// the replay starts from there.
    pub async fn replay(
        &self,
        rules: &Arc<dyn Rules>,
        earlier: Option<Arc<Table>>,
        version: u64,
    ) -> Result<AppliedEvent> {
        let table = earlier.map(Arc::unwrap_or_clone).map_or_else(|| self.first_table(), Ok)?;
        let entries = self.entries.get(..version as usize).unwrap_or_default();
        let (_, event) = entries.last().ok_or_else(|| damaged_log(version))?;
        let later = entries.get(table.session.version as usize..).unwrap_or_default();
        let (table, notation) = advance(table, rules, later, Some(self)).await?;
        Ok(AppliedEvent { event: event.clone(), notation, table })
    }

    /// The steps of the game that was being played at this version, except those taken back.
    pub fn steps_at(&self, version: u64) -> GameSteps {
        let entries = &self.entries[..self.entries.len().min(version as usize)];
        let starts = |(_, event): &Entry| matches!(event, Event::GameStarted { .. });
        let start = entries.iter().rposition(starts).unwrap_or(0);
        let mut steps = GameSteps::new();
        for (version, (_, event)) in (1..).zip(entries).skip(start) {
            if let Event::TookBack { to, .. } = event {
                steps.truncate(steps.partition_point(|(version, _)| version <= to));
            }
            steps.extend(event.step().map(|step| (version, step)));
        }
        steps
    }

    fn first_table(&self) -> Result<Table> {
        Session::new(self.config.clone(), self.entries[0].0).map(Table::without_game)
    }
}

#[async_trait]
impl Log for History {
    async fn game_steps(&self, version: u64) -> Result<GameSteps> {
        Ok(self.steps_at(version))
    }
}

/// An empty log, for a session that is being created.
pub struct NoLog;

#[async_trait]
impl Log for NoLog {
    async fn game_steps(&self, _: u64) -> Result<GameSteps> {
        Ok(GameSteps::new())
    }
}

impl Table {
    /// Applies the next event without reading the log. This fails for a takeback, which needs the
    /// log.
    pub async fn apply_entry(self, rules: &Arc<dyn Rules>, entry: Entry) -> Result<AppliedEvent> {
        let (table, notation) = advance(self, rules, std::slice::from_ref(&entry), None).await?;
        Ok(AppliedEvent { event: entry.1, notation, table })
    }
}

/// Applies the entries to the table, and returns it with the notation of the last step. Only the
/// last game's moves are replayed, since earlier games matter only for their results.
async fn advance(
    mut table: Table,
    rules: &Arc<dyn Rules>,
    entries: &[Entry],
    history: Option<&History>,
) -> Result<(Arc<Table>, PerViewer<String>)> {
    let (mut origin, mut steps, mut position_check) = (table.origin(), Vec::new(), None);
    let mut was_taken_back = false;
    for (time, event) in entries {
        match event {
            Event::GameStarted { .. } => {
                (origin, steps, was_taken_back) = (Some(table.session.next_game()), vec![], false);
            }
            Event::TookBack { .. } => {
                (origin, was_taken_back) = (Some(table.session.current_game()), true);
            }
            Event::Created(_)
            | Event::Joined { .. }
            | Event::Chance { .. }
            | Event::Moved { .. }
            | Event::Resigned { .. }
            | Event::Offered { .. }
            | Event::Answered { .. }
            | Event::TimedOut { .. }
            | Event::TimeGivenBack { .. }
            | Event::TokenReset { .. }
            | Event::GameEnded { .. }
            | Event::Finished { .. }
            | Event::Aborted { .. } => steps.extend(event.step()),
        }
        position_check = event.position_check().or(position_check);
        table.session.apply(event, *time)?;
    }
    if was_taken_back {
        let version = table.session.version;
        let remaining = history.ok_or_else(|| damaged_log(version))?.steps_at(version);
        steps = remaining.into_iter().map(|(_, step)| step).collect();
    }
    let mut notation = PerViewer::default();
    if let (Some(origin), Some(position_check)) = (origin, position_check) {
        let config = &table.session.config;
        let played = match play_in_batches(rules, origin, &steps).await {
            Ok(played) if PositionCheck::from(&played) == position_check => played,
            Err(error @ RulesError::Unavailable(_)) => {
                return Err(rules_refusal(rules.description(), error));
            }
            // This is reported as unavailable, because the session can go on once the game is
            // fixed.
            Err(error @ RulesError::Fault(_)) => {
                let why = rules_refusal(rules.description(), error);
                return Err(Reason::RulesUnavailable.because(format!("in a replay, {why}")));
            }
            _ => return Err(replays_differently(config, rules)),
        };
        notation = table.set_position(rules, played);
    }
    table.add_result_to_views();
    Ok((Arc::new(table), notation))
}

/// Plays the steps in several calls, because each call has a deadline that is meant for one move.
/// If a call fails, perhaps by being too slow, the rest are played one step at a time.
async fn play_in_batches(
    rules: &Arc<dyn Rules>,
    mut origin: Origin,
    mut steps: &[Step],
) -> Result<Played, RulesError> {
    let (seats, mut steps_per_call) = (origin.seats(), MAX_STEPS_PER_CALL);
    loop {
        let (now, later) = steps.split_at(steps_per_call.min(steps.len()));
        match rules.play(Script { origin: origin.clone(), steps: now.into() }).await {
            Ok(played) if !later.is_empty() => {
                (origin, steps) = (Origin::Resume { state: played.state, seats }, later);
            }
            Err(RulesError::Fault(_)) if now.len() > 1 => steps_per_call = 1,
            outcome => return outcome,
        }
    }
}

fn replays_differently(config: &SessionConfig, rules: &Arc<dyn Rules>) -> Refusal {
    Reason::RulesUnavailable.because(format!(
        "build {:.12} of {} does not replay this session as version {} of the rules played it",
        rules.description().digest,
        config.game,
        config.setup.rules_version,
    ))
}
