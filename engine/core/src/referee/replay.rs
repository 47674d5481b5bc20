//! Rebuilds a table, as of any event, from the log. The work is that of one segment, however long
//! the log is.

use std::sync::Arc;

use super::event::PositionCheck;
use super::{AppliedEvent, Board, Entry, Event, Log, Segment, SessionConfig, Table, rules_refusal};
use crate::error::{Reason, Refusal, Result};
use crate::rules::{Origin, PerViewer, Played, RecentStates, Rules, RulesError, Script, Step};

const MAX_STEPS_PER_CALL: usize = 64;

/// Returns the event with this version, and the table after it. If an `earlier` table is given, the
/// replay may start from there.
pub async fn replay(
    log: &dyn Log,
    rules: &Arc<dyn Rules>,
    earlier: Option<Arc<Table>>,
    version: u64,
) -> Result<AppliedEvent> {
    let segment = log.segment(version).await?;
    let earlier = earlier.filter(|it| (segment.start()..version).contains(&it.session.version));
    let table = earlier.map(Arc::unwrap_or_clone).map_or_else(|| segment.first_table(), Ok)?;
    let entries = segment.between(table.session.version, version)?;
    let (table, notation) = advance(table, rules, entries, log).await?;
    Ok(AppliedEvent { event: segment.event(version)?.clone(), notation, table })
}

impl Table {
    /// Applies the next event. The log is read only for a takeback.
    pub async fn apply_entry(
        self,
        rules: &Arc<dyn Rules>,
        entry: Entry,
        log: &dyn Log,
    ) -> Result<AppliedEvent> {
        let (table, notation) = advance(self, rules, std::slice::from_ref(&entry), log).await?;
        Ok(AppliedEvent { event: entry.1, notation, table })
    }
}

/// Applies the entries to the table, and returns it with the notation of the last step. Only the
/// last game's moves are replayed, since earlier games matter only for their results.
async fn advance(
    mut table: Table,
    rules: &Arc<dyn Rules>,
    entries: &[Entry],
    log: &dyn Log,
) -> Result<(Arc<Table>, PerViewer<String>)> {
    let mut start = match &table.board {
        Some(board) => Start::Known(GamePath::from_board(board, table.session.players.len())),
        None => Start::InLog(table.session.version, table.session.current_game()),
    };
    let (mut steps, mut position_check) = (Vec::new(), None);
    for (time, event) in entries {
        if let Event::GameStarted { .. } = event {
            start = Start::Known(GamePath::from_start(table.session.next_game()));
            steps.clear();
        } else if let Event::TookBack { to, .. } = event {
            start = Start::InLog(*to, table.session.current_game());
            steps.clear();
        }
        steps.extend(event.step());
        position_check = event.position_check().or(position_check);
        table.session.apply(event, *time)?;
    }
    let mut notation = PerViewer::default();
    if let Some(position_check) = position_check {
        let mut path = match start {
            Start::Known(path) => path,
            Start::InLog(version, game) => GamePath::to(version, game, log).await?,
        };
        path.steps.append(&mut steps);
        let played = match path.play(rules).await {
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
            _ => return Err(replays_differently(&table.session.config, rules)),
        };
        notation = table.set_position(rules, played);
    }
    table.add_result_to_views();
    Ok((Arc::new(table), notation))
}

/// Where the steps of a replay start.
enum Start {
    Known(GamePath),
    /// At the position after this version, which only the log can tell. The game's origin is kept
    /// with it, because its result may have changed the match's scores by the end of the replay.
    InLog(u64, Origin),
}

/// A known position of a game, and the steps that lead on from it.
pub(super) struct GamePath {
    origin: Origin,
    recent: RecentStates,
    steps: Vec<Step>,
}

impl GamePath {
    fn from_start(origin: Origin) -> Self {
        Self { origin, recent: RecentStates::default(), steps: Vec::new() }
    }

    fn from_board(board: &Board, seats: usize) -> Self {
        let origin = Origin::Resume { state: board.state.clone(), seats };
        Self { origin, recent: board.recent.clone(), steps: Vec::new() }
    }

    /// The shortest path to the position after this version of the game that began at `game`.
    pub(super) async fn to(version: u64, game: Origin, log: &dyn Log) -> Result<Self> {
        let (mut walk, mut steps) = (StepsBack::new(log, version), Vec::new());
        let mut path = loop {
            match walk.next().await? {
                Found::Step(_, step) => steps.push(step),
                Found::Board(board) => break Self::from_board(&board, game.seats()),
                Found::GameStart => break Self::from_start(game),
            }
        };
        path.steps.extend(steps.into_iter().rev());
        Ok(path)
    }

    /// Plays the steps in several calls, because each call has a deadline that is meant for one
    /// move. If a call fails, perhaps by being too slow, the rest are played one step at a time.
    pub(super) async fn play(self, rules: &Arc<dyn Rules>) -> Result<Played, RulesError> {
        let Self { mut origin, mut recent, steps } = self;
        let (seats, mut steps, mut steps_per_call) =
            (origin.seats(), &steps[..], MAX_STEPS_PER_CALL);
        loop {
            let (now, later) = steps.split_at(steps_per_call.min(steps.len()));
            let played =
                match rules.play(Script { origin: origin.clone(), steps: now.into() }).await {
                    Err(RulesError::Fault(_)) if now.len() > 1 => {
                        steps_per_call = 1;
                        continue;
                    }
                    outcome => outcome?,
                };
            recent = recent.followed_by(played.recent.clone());
            if later.is_empty() {
                // `recent` is complete, so it must replace what the table has.
                return Ok(Played { recent, is_from_start: true, ..played });
            }
            (origin, steps) = (Origin::Resume { state: played.state, seats }, later);
        }
    }
}

/// Reads a game's steps backwards, and skips those that were taken back.
pub(super) struct StepsBack<'a> {
    log: &'a dyn Log,
    /// The next event to read.
    version: u64,
    segment: Option<Arc<Segment>>,
}

pub(super) enum Found {
    /// A step, with its version.
    Step(u64, Step),
    /// The position before the steps found so far, where a segment starts with it.
    Board(Board),
    GameStart,
}

impl<'a> StepsBack<'a> {
    pub(super) fn new(log: &'a dyn Log, version: u64) -> Self {
        Self { log, version, segment: None }
    }

    pub(super) async fn next(&mut self) -> Result<Found> {
        loop {
            let version = self.version;
            let segment = match self.segment.take() {
                Some(segment) if segment.start() < version => self.segment.insert(segment),
                passed => {
                    let base = passed.as_ref().and_then(|segment| segment.base.as_ref());
                    let base = base.filter(|base| base.session.version == version);
                    if let Some(board) = base.and_then(|base| base.board.clone()) {
                        return Ok(Found::Board(board));
                    }
                    self.segment.insert(self.log.segment(version).await?)
                }
            };
            let event = segment.event(version)?;
            self.version -= 1;
            if let Event::GameStarted { .. } = event {
                return Ok(Found::GameStart);
            } else if let Event::TookBack { to, .. } = event {
                self.version = self.version.min(*to);
            } else if let Some(step) = event.step() {
                return Ok(Found::Step(version, step));
            }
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
