//! The events that one command leads to, before they are stored.

use std::sync::Arc;

use super::event::{Draw, PositionCheck};
use super::{AppliedEvent, Context, Event, Table, rules_refusal};
use crate::error::{Reason, Refusal, Result};
use crate::rules::{
    Description, GameResult, PerViewer, Played, Rules, RulesError, Script, State, Step, Turn,
};
use crate::time::Timestamp;

/// A game that goes on longer than this without needing a player is taken to be stuck.
const MAX_STEPS_WITHOUT_A_MOVE: usize = 1000;

/// Collects a command's events, and applies each to a copy of the table.
pub(super) struct Draft<'a> {
    /// The table after the latest event. It is shared with that event, and copied when it next
    /// changes.
    pub table: Arc<Table>,
    pub context: &'a Context<'a>,
    /// The session's version before this draft's events.
    pub stored_version: u64,
    pub now: Timestamp,
    events: Vec<AppliedEvent>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(table: Arc<Table>, context: &'a Context<'a>) -> Self {
        let (stored_version, now) = (table.session.version, context.now.max(table.session.updated));
        Self { table, context, stored_version, now, events: Vec::with_capacity(1) }
    }

    pub(super) fn into_events(self) -> Vec<AppliedEvent> {
        self.events
    }

    pub(super) fn rules(&self) -> Result<&'a Arc<dyn Rules>> {
        self.context.rules.as_ref().map_err(Clone::clone)
    }

    pub(super) fn state(&self) -> Result<State> {
        Ok(self.table.board.as_ref().ok_or_else(no_game)?.state.clone())
    }

    /// Adds an event that needs no call to the game.
    pub(super) fn record(&mut self, event: Event) -> Result<()> {
        self.record_with(event, PerViewer::default())
    }

    fn record_with(&mut self, event: Event, notation: PerViewer<String>) -> Result<()> {
        let table = Arc::make_mut(&mut self.table);
        table.session.apply(&event, self.now)?;
        table.add_result_to_views();
        self.events.push(AppliedEvent { event, notation, table: self.table.clone() });
        Ok(())
    }

    pub(super) async fn start_game(&mut self) -> Result<()> {
        self.play(self.next_game(), |_, after| Event::GameStarted { after }).await
    }

    /// Plays one step from the current position. `event` builds its event from the step's
    /// unredacted text.
    pub(super) async fn step(
        &mut self,
        step: Step,
        event: impl FnOnce(String, PositionCheck) -> Event,
    ) -> Result<()> {
        self.play(self.script_from_here(step)?, event).await
    }

    /// Plays a script and records its event, then any rolls and endings that follow by themselves.
    async fn play(
        &mut self,
        script: Script,
        event: impl FnOnce(String, PositionCheck) -> Event,
    ) -> Result<()> {
        let rules = self.rules()?;
        let played = rules.play(script).await;
        let played = played.map_err(|error| rules_refusal(rules.description(), error))?;
        self.go_on(played, event).await
    }

    /// Records the event that led to this position, then all that follows by itself.
    pub(super) async fn go_on(
        &mut self,
        played: Played,
        event: impl FnOnce(String, PositionCheck) -> Event,
    ) -> Result<()> {
        match self.record_played(played, event)? {
            Turn::Seats(_) => Ok(()),
            // This future is boxed so that it does not enlarge the future of every ordinary move.
            turn @ (Turn::Chance(_) | Turn::Shuffle(_) | Turn::Over(_)) => {
                Box::pin(self.continue_to_next_move(turn)).await
            }
        }
    }

    /// Ends the game with a result that did not come from its rules, such as an agreed draw.
    pub(super) async fn end_game(&mut self, result: GameResult) -> Result<()> {
        let teams = self.table.teams();
        self.continue_to_next_move(Turn::Over(GameResult { teams, ..result })).await
    }

    /// Records all that follows before a player is needed again. An imported session has no
    /// seed, and waits for its file to say what came next.
    async fn continue_to_next_move(&mut self, mut turn: Turn) -> Result<()> {
        let rules = self.rules()?;
        let failed = |error| as_fault(rules.description(), error);
        for _ in 0..MAX_STEPS_WITHOUT_A_MOVE {
            turn = match turn {
                Turn::Seats(_) => return Ok(()),
                Turn::Chance(range) => {
                    let Some(value) = self.table.session.next_draw(range) else { return Ok(()) };
                    let played = rules.play(self.script_from_here(Step::Draw(value))?).await;
                    let draw = Some(Draw { range, value });
                    let chance = |text, after| Event::Chance { draw, text, after };
                    self.record_played(played.map_err(failed)?, chance)?
                }
                Turn::Shuffle(count) => {
                    let Some(order) = self.table.session.next_order(count) else { return Ok(()) };
                    let script = self.script_from_here(Step::Shuffle(order.clone()))?;
                    let played = rules.play(script).await.map_err(failed)?;
                    self.record_played(played, |_, after| Event::Shuffled { order, after })?
                }
                Turn::Over(result) => {
                    let mut carry = String::new();
                    if self.table.session.config.format.is_some() {
                        carry = rules.carry(self.state()?, result.winners).await.map_err(failed)?;
                    }
                    self.record(Event::GameEnded { result, carry })?;
                    if let Some(winners) = self.table.session.session_winners() {
                        let views = self.table.views.clone();
                        return self.record(Event::Finished { winners, views });
                    }
                    if self.table.session.config.is_imported() {
                        return Ok(());
                    }
                    let played = rules.play(self.next_game()).await.map_err(failed)?;
                    self.record_played(played, |_, after| Event::GameStarted { after })?
                }
            };
        }
        let why = format!("it took {MAX_STEPS_WITHOUT_A_MOVE} steps without needing a player");
        Err(failed(RulesError::Fault(why)))
    }

    pub(super) fn record_played(
        &mut self,
        mut played: Played,
        event: impl FnOnce(String, PositionCheck) -> Event,
    ) -> Result<Turn> {
        let event = event(std::mem::take(&mut played.notation.full), PositionCheck::from(&played));
        let turn = played.turn.clone();
        let rules = self.rules()?;
        let notation = Arc::make_mut(&mut self.table).set_position(rules, played);
        self.record_with(event, notation)?;
        Ok(turn)
    }

    pub(super) fn next_game(&self) -> Script {
        Script { origin: self.table.session.next_game(), steps: Vec::new() }
    }

    pub(super) fn script_from_here(&self, step: Step) -> Result<Script> {
        // A session that was read without its rules has no board either.
        self.rules()?;
        Ok(Script { origin: self.table.origin().ok_or_else(no_game)?, steps: vec![step] })
    }
}

/// For a step that no player chose. A refusal is then a bug in the game, and must not be reported as
/// an illegal move.
pub(super) fn as_fault(game: &Description, error: RulesError) -> Refusal {
    if let RulesError::Unavailable(_) = error {
        rules_refusal(game, error)
    } else {
        rules_refusal(game, RulesError::Fault(error.to_string()))
    }
}

fn no_game() -> Refusal {
    Reason::EngineFault.because("no game is being played")
}
