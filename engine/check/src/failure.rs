//! A failed check, and the report that is printed for it.

use std::fmt;

use parlor_core::rules::{MatchFormat, MatchState, Setup};
use parlor_plugins::Move;

use super::checks;
use super::describe::{Describe, Quoted, visible};
use super::wire::{Action, Step};

/// A failed check, with the setup and steps that reproduce it. `Display` prints the report.
#[derive(Clone, Debug)]
pub struct Failure {
    pub(super) check: String,
    pub(super) why: String,
    /// `None` if the failure does not belong to one particular game.
    pub(super) setup: Option<Setup>,
    pub(super) steps: Vec<Step>,
    /// Whether the game ended its process, or had to be stopped.
    pub(super) fatal: bool,
    /// How many games a run with the same seed must play to meet this failure.
    pub games: usize,
}

impl Failure {
    pub(super) fn of_library(check: &str, why: String) -> Self {
        Self { check: check.into(), why, setup: None, steps: Vec::new(), fatal: false, games: 1 }
    }

    pub(super) fn actions(&self) -> Vec<Action> {
        self.steps.iter().map(|step| step.action.clone()).collect()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "FAILED {}: {}", self.check, checks::promise(&self.check))?;
        writeln!(out, "problem: {}", self.why)?;
        let Some(setup) = &self.setup else { return Ok(()) };
        write!(out, "setup:   rules version {}, seats {}", setup.rules_version, setup.seats)?;
        setup.options.iter().try_for_each(|(name, value)| write!(out, ", {name}={value}"))?;
        writeln!(out)?;
        setup.series.iter().try_for_each(|series| write_series(out, series))?;
        if self.steps.is_empty() {
            return writeln!(out, "moves:   none");
        }
        writeln!(out, "moves:")?;
        let mut steps = self.steps.iter().zip(1..);
        steps.try_for_each(|(step, number)| writeln!(out, "{number:4}. {step}"))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = visible(&self.text);
        match self.action {
            Action::Move(seat, _) => write!(out, "seat {seat}: {text}"),
            Action::Chance(Move::Order(_)) => write!(out, "shuffle: {text}"),
            Action::Chance(_) => write!(out, "chance: {text}"),
            Action::DefaultMove(seat) => write!(out, "seat {seat}, by default: {text}"),
            Action::Expire => write!(out, "the phase's time is up"),
            Action::Forfeit(seat) => write!(out, "seat {seat} gives up"),
            Action::TimeOut(seat) => write!(out, "seat {seat} runs out of time"),
        }
    }
}

fn write_series(out: &mut fmt::Formatter<'_>, series: &MatchState) -> fmt::Result {
    let MatchState { format, game_number, scores, carry } = series;
    let format = match format {
        MatchFormat::BestOf(games) => format!("best of {games}"),
        MatchFormat::Points(points) => format!("to {points} points"),
        MatchFormat::Games(games) => format!("{games} games"),
    };
    let (scores, carry) = (scores.describe(), Quoted(carry));
    writeln!(out, "match:   {format}; game {game_number}; scores {scores}; carry {carry}")
}
