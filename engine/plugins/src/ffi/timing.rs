//! The extension for phases, and for what running out of time means.

use parlor_abi as abi;
use parlor_core::rules::{Phase, Seat, Seats, State, Turn};

use super::calls::{MAX_LINE_BYTES, optional_state, query, raw_state, read_line};
use super::text_moves::MAX_MOVE_BYTES;
use super::{CallError, Library};

type Result<T> = std::result::Result<T, CallError>;

impl Library {
    /// The phase and its name. `None` if the game is over, or lacks the timing extension.
    pub fn phase(
        &self,
        state: &State,
        turn: &Turn,
        seats: usize,
    ) -> Result<Option<(Phase, String)>> {
        if !self.description.abilities.timing || matches!(turn, Turn::Over(_)) {
            return Ok(None);
        }
        let (mut raw, mut name) = (abi::Phase::default(), String::new());
        if let Some(phase) = self.functions.abilities.timing.phase {
            // SAFETY: the state and `raw` outlive the call.
            let call = |out| unsafe { phase(raw_state(state), &mut raw, out) };
            name = read_line("phase", MAX_LINE_BYTES, call)?;
        }
        if (raw.optional | raw.mid_turn) >> seats != 0 {
            return Err(CallError::Fault("phase() names a seat that is not there".into()));
        }
        let mut phase =
            Phase { number: raw.number, mid_turn: Seats(raw.mid_turn), ..Phase::default() };
        // Chance takes no time, and no seat can move before it.
        if let &Turn::Seats(waited_for) = turn {
            (phase.length, phase.optional) = (raw.milliseconds, Seats(raw.optional) - waited_for);
            if (waited_for | phase.optional).is_empty() && !phase.is_timed() {
                let why = "turn() names no seat, and the phase has no length and no optional seat";
                return Err(CallError::Fault(why.into()));
            }
        }
        Ok(Some((phase, name)))
    }

    /// The state after the phase's time is up, if the game says what follows.
    pub fn expire(&self, state: &State) -> Result<Option<State>> {
        let Some(expire) = self.functions.abilities.timing.expire else { return Ok(None) };
        // SAFETY: the state outlives the call.
        optional_state("expire", |out| unsafe { expire(raw_state(state), out) })
    }

    /// The text of the move to play for a seat that is out of time, if the game has one.
    pub fn default_move(&self, state: &State, seat: Seat) -> Result<Option<String>> {
        let Some(default) = self.functions.abilities.timing.default_move else { return Ok(None) };
        let text = read_line("default_move", MAX_MOVE_BYTES, query(default, state, seat as u32))?;
        Ok(Some(text).filter(|text| !text.is_empty()))
    }

    /// The state after the seat runs out of time, if the game has a ruling of its own for that.
    pub fn time_out(&self, state: &State, seat: Seat) -> Result<Option<State>> {
        let Some(time_out) = self.functions.abilities.timing.time_out else { return Ok(None) };
        optional_state("time_out", query(time_out, state, seat as u32))
    }
}
