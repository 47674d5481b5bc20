//! What bots ask of a game: samples, proposed moves, values and advice.

use parlor_abi as abi;

use super::moves::read_move;
use super::playout::Generator;
use super::state::{Header, Parsed, Sight};
use super::{Game, Viewer};
use crate::error::Result;
use crate::field::Field;
use crate::member::Member;

const VERDICTS: [(&str, u32); 5] = [
    ("estimate", abi::VERDICT_ESTIMATE),
    ("won", abi::VERDICT_WON),
    ("lost", abi::VERDICT_LOST),
    ("drawn", abi::VERDICT_DRAWN),
    ("unknown", abi::VERDICT_UNKNOWN),
];

/// With no moves, the engine searches for itself.
#[derive(Debug, Default, PartialEq)]
pub struct Advice {
    /// The best first, each with its value.
    pub moves: Vec<(String, f64)>,
    pub verdict: u32,
}

fn effort_name(effort: u32) -> &'static str {
    match effort {
        abi::EFFORT_CASUAL => "casual",
        abi::EFFORT_STRONG => "strong",
        _ => "quick",
    }
}

impl Game<'_, '_> {
    pub fn sample(&self, state: &Parsed, viewer: Viewer, noise: u64) -> Result<Vec<u8>> {
        let sight = match state.header.sight {
            sight if viewer == Viewer::Referee => sight,
            Sight::Clear if self.has(Member::Sample) => {
                let random = self.random(noise)?;
                return self
                    .change(state, |copy| self.call(Member::Sample, (copy, viewer, random)));
            }
            Sight::Clear => Sight::Blind,
            sight => sight,
        };
        Ok(Header { sight, ..state.header }.with_json(state.json()))
    }

    /// None if bots are to use the listed moves.
    pub fn propose(&self, state: &Parsed, seat: usize, noise: u64) -> Result<Vec<String>> {
        if !self.has(Member::Propose) || !self.is_free_text(self.frozen(state)?, seat)? {
            return Ok(Vec::new());
        }
        let result =
            self.call(Member::Propose, (self.frozen(state)?, seat, self.random(noise)?))?;
        let mut moves = result.optional(|list| list.items(read_move))?.unwrap_or_default();
        // Moves that are picked at random may repeat.
        let mut seen = std::collections::HashSet::new();
        moves.retain(|text| seen.insert(text.clone()));
        Ok(moves)
    }

    /// None if the state is left to playouts.
    pub fn evaluate(&self, state: &Parsed, effort: u32) -> Result<Vec<f64>> {
        let result = self.call(Member::Evaluate, (self.frozen(state)?, effort_name(effort)))?;
        let values = result.optional(|list| list.by_seat(state.seats(), |value| value.number()))?;
        Ok(values.unwrap_or_default())
    }

    pub fn advise(&self, state: &Parsed, seat: usize, effort: u32, noise: u64) -> Result<Advice> {
        if self.manifest.lacks_sample() {
            return self.guess(state, seat, noise);
        }
        let arguments = (self.frozen(state)?, seat, self.random(noise)?, effort_name(effort));
        let Some(advice) = self.call(Member::Advise, arguments)?.given() else {
            return Ok(Advice::default());
        };
        if advice.value.is_string() {
            return Ok(Advice { moves: vec![(read_move(advice)?, 0.0)], ..Advice::default() });
        }
        advice.only(&["moves", "verdict"])?;
        let mut moves = advice.get("moves")?.items(|choice: Field| {
            choice.only(&["move", "value"])?;
            Ok((read_move(choice.get("move")?)?, choice.get("value")?.number()? + 0.0))
        })?;
        moves.sort_by(|one, other| other.1.total_cmp(&one.1));
        let verdict = advice.get("verdict")?.optional(|it| it.one_of(&VERDICTS))?;
        Ok(Advice { moves, verdict: verdict.unwrap_or(abi::VERDICT_ESTIMATE) })
    }

    /// A random move, since a search would see the real secrets.
    fn guess(&self, state: &Parsed, seat: usize, noise: u64) -> Result<Advice> {
        let mut moves = self.propose(state, seat, noise)?;
        if moves.is_empty() {
            moves = self.list(state, seat)?.0;
        }
        let chosen = moves.get(Generator(noise).below(moves.len() as u64) as usize);
        let moves = Vec::from_iter(chosen.map(|text| (text.clone(), 0.0)));
        Ok(Advice { moves, verdict: abi::VERDICT_UNKNOWN })
    }
}
