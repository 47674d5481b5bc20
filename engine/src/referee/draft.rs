//! The events that one command leads to, before they are stored.

use std::sync::Arc;

use super::event::Mark;
use super::{Event, Frame, Table, rules_refusal};
use crate::error::{Reason, Result};
use crate::rules::{Origin, PerViewer, Played, Rules, RulesError, Script, Step, Turn};
use crate::time::Timestamp;

/// A game that asks for more draws than this without a move between is taken to be stuck.
const MAX_DRAWS_IN_A_ROW: usize = 1000;

pub struct Draft {
    pub table: Table,
    now: Timestamp,
    frames: Vec<Frame>,
}

impl Draft {
    pub fn new(table: Table, now: Timestamp) -> Self {
        Self { now: now.max(table.session.updated), table, frames: Vec::new() }
    }

    pub fn into_frames(self) -> Vec<Frame> {
        self.frames
    }

    pub fn record(&mut self, event: Event) -> Result<()> {
        self.record_with(event, PerViewer::default())
    }

    fn record_with(&mut self, event: Event, notation: PerViewer<String>) -> Result<()> {
        self.table.session.absorb(&event, self.now)?;
        self.frames.push(Frame { event, notation, table: self.table.clone() });
        Ok(())
    }

    pub async fn start_game(&mut self, rules: &Arc<dyn Rules>) -> Result<()> {
        let played = ask(rules, self.table.next_game(), None).await?;
        self.carry_on(rules, played, |_, after| Event::GameStarted { after }).await
    }

    /// Has the game play a step, which `event` describes from its full text.
    pub async fn play(
        &mut self,
        rules: &Arc<dyn Rules>,
        step: Step,
        event: impl FnOnce(String, Mark) -> Event,
    ) -> Result<()> {
        let played = ask(rules, self.origin()?, Some(step)).await?;
        self.carry_on(rules, played, event).await
    }

    /// Records what was played, and then all that follows before a player is needed again.
    async fn carry_on(
        &mut self,
        rules: &Arc<dyn Rules>,
        played: Played,
        event: impl FnOnce(String, Mark) -> Event,
    ) -> Result<()> {
        let fault = |why: String| rules_refusal(rules.description(), RulesError::Fault(why));
        let mut turn = self.record_played(rules, played, event)?;
        for _ in 0..MAX_DRAWS_IN_A_ROW {
            let range = match turn {
                Turn::Seats(_) => return Ok(()),
                Turn::Chance(range) => range,
                Turn::Over(result) => {
                    let winners = result.winners;
                    self.record(Event::GameEnded(result))?;
                    return self
                        .record(Event::Finished { winners, views: self.table.views.clone() });
                }
            };
            let value = self.table.session.next_draw(range);
            let script = Script { origin: self.origin()?, steps: vec![Step::Draw(value)] };
            // Any refusal is the game's fault here, and must not read as the mover's.
            let played = rules.play(script).await.map_err(|error| fault(error.to_string()))?;
            let chance = |text, after| Event::Chance { range, value, text, after };
            turn = self.record_played(rules, played, chance)?;
        }
        Err(fault(format!("it asked for {MAX_DRAWS_IN_A_ROW} draws in a row")))
    }

    fn record_played(
        &mut self,
        rules: &Arc<dyn Rules>,
        mut played: Played,
        event: impl FnOnce(String, Mark) -> Event,
    ) -> Result<Turn> {
        let event = event(std::mem::take(&mut played.notation.full), Mark::from(&played));
        let turn = played.turn.clone();
        let notation = self.table.show(rules, played);
        self.record_with(event, notation)?;
        Ok(turn)
    }

    fn origin(&self) -> Result<Origin> {
        self.table.origin().ok_or_else(|| Reason::EngineFault.because("no game is being played"))
    }
}

pub async fn ask(rules: &Arc<dyn Rules>, origin: Origin, step: Option<Step>) -> Result<Played> {
    let script = Script { origin, steps: step.into_iter().collect() };
    rules.play(script).await.map_err(|error| rules_refusal(rules.description(), error))
}
