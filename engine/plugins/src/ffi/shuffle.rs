//! The extension for shuffles.

use parlor_core::rules::{Order, State, Viewer};

use super::abilities::Shuffle;
use super::calls::{new_state, raw_state, read_line, refusal_as_fault};
use super::text_moves::MAX_MOVE_BYTES;
use super::{CallError, viewer_code};

/// What viewers are told of a shuffle that the game does not describe.
const UNDESCRIBED: &str = "shuffle";

impl Shuffle {
    pub(super) fn apply(self, state: &State, order: &Order) -> Result<State, CallError> {
        let order = order.numbers();
        // SAFETY: the state and the order outlive the call.
        let call =
            |out| unsafe { (self.apply)(raw_state(state), order.as_ptr(), order.len(), out) };
        new_state("the shuffle's apply", call)
            .map_err(|error| refusal_as_fault("the shuffle's apply", error))
    }

    pub(super) fn write(
        self,
        state: &State,
        order: &Order,
        viewer: Viewer,
    ) -> Result<String, CallError> {
        if viewer == Viewer::Referee {
            return Ok(order.to_string());
        }
        let Some(write) = self.write else { return Ok(UNDESCRIBED.into()) };
        let order = order.numbers();
        // SAFETY: the state and the order outlive the call.
        let text = read_line("the shuffle's write", MAX_MOVE_BYTES, |out| unsafe {
            write(raw_state(state), order.as_ptr(), order.len(), viewer_code(viewer), out)
        })?;
        Ok(if text.is_empty() { UNDESCRIBED.into() } else { text })
    }
}
