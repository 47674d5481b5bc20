//! Plays a game out at random on one copy of the state, which is not parsed or frozen at each step.

use rquickjs::Value;

use super::moves::NO_MOVES;
use super::setup::refusal;
use super::state::{Parsed, Sight};
use super::{Game, Turn};
use crate::error::{Result, bug, quoted};
use crate::field::Field;
use crate::interpreter::PlayoutWork;
use crate::json::Purpose;
use crate::member::Member;

/// SplitMix64.
pub(super) struct Generator(pub u64);

impl Generator {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, count: u64) -> u64 {
        ((u128::from(self.next()) * u128::from(count)) >> 64) as u64
    }

    fn order(&mut self, count: usize) -> Vec<u16> {
        let mut order = Vec::from_iter(0..count as u16);
        (1..count).rev().for_each(|at| order.swap(at, self.below(at as u64 + 1) as usize));
        order
    }
}

impl<'js> Game<'_, 'js> {
    /// Returns the last turn, and the number of steps.
    pub fn play_out(&self, start: &Parsed, noise: u64, max_steps: u32) -> Result<(Turn, u32)> {
        let mut turn = self.turn(start)?.clone();
        let budget = &self.instance.interpreter.budget;
        // Thousands of imagined games would bury the lines from the real one.
        budget.log_bytes.set(0);
        let is_extensible = self.restore(&self.instance.values.is_extensible)?;
        let (mut writer, mut generator) = (self.json_writer(Purpose::State)?, Generator(noise));
        let (mut state, mut steps) = (self.ctx.json_parse(start.json())?, 0);
        let mut work = PlayoutWork::default();
        while steps < max_steps && !matches!(turn, Turn::Over { .. }) {
            if start.header.sight != Sight::Clear {
                return Ok((Turn::unknown(), 1));
            }
            budget.renew_within(&mut work)?;
            self.take_random_step(&state, start.seats(), &turn, &mut generator)?;
            steps += 1;
            writer.write("state", &state)?;
            if !writer.is_like_a_copy(&is_extensible)? {
                state = self.ctx.json_parse(writer.write("state", &state)?)?;
            }
            turn = self.ask_turn(state.clone(), start.seats())?;
        }
        Ok((turn, steps))
    }

    fn take_random_step(
        &self,
        state: &Value<'js>,
        seats: usize,
        turn: &Turn,
        generator: &mut Generator,
    ) -> Result<()> {
        let movers = match *turn {
            Turn::Chance(count) => {
                let outcome = generator.below(count) as f64;
                return self.call(Member::Chance, (state.clone(), outcome)).map(drop);
            }
            Turn::Shuffle(count) => {
                return self
                    .call(Member::Chance, (state.clone(), generator.order(count)))
                    .map(drop);
            }
            Turn::Seats(0) => match self.ask_phase(state.clone(), seats)? {
                phase if phase.milliseconds == 0 => phase.optional,
                _ if !self.has(Member::Expire) => {
                    return bug("the phase waits for no seat, so the game needs expire()");
                }
                _ => return self.call(Member::Expire, (state.clone(),)).map(drop),
            },
            Turn::Seats(movers) => movers,
            Turn::Over { .. } => return Ok(()),
        };
        let seat = movers.trailing_zeros() as usize;
        let moves = self.moves_for_bot(state, seat, generator)?;
        let chosen = match moves.array()?.len() {
            0 => return bug(NO_MOVES),
            count => moves.item(generator.below(count as u64) as usize)?,
        };
        if !chosen.value.is_string() {
            return Err(chosen.wrong("a string"));
        }
        let result = self.call(Member::Play, (state.clone(), seat, chosen.value.clone()))?;
        match refusal(&result, state)? {
            Some(why) => bug(format!("it refuses its own move {}: {why}", quoted(&chosen.text()?))),
            None => Ok(()),
        }
    }

    fn moves_for_bot(
        &self,
        state: &Value<'js>,
        seat: usize,
        generator: &mut Generator,
    ) -> Result<Field<'static, 'js>> {
        if self.has(Member::Propose) && self.is_free_text(state.clone(), seat)? {
            let arguments = (state.clone(), seat, self.random(generator.next())?);
            if let Some(moves) = self.call(Member::Propose, arguments)?.given()
                && !moves.array()?.is_empty()
            {
                return Ok(moves);
            }
        }
        self.call(Member::Moves, (state.clone(), seat))
    }
}
