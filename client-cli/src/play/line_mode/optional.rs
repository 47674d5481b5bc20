//! Optional moves in the line mode. The game does not wait for one, so neither does a script.

use std::ops::ControlFlow::{self, Continue};

use parlor_proto::v1::Session;
use serde_json::json;

use super::{LineMode, LineOrStep};
use crate::failure::Result;
use crate::output::json;
use crate::play::{Turn, Typed};
use crate::remote::{current_phase, has_phase_deadline, legal_moves, to_move};

/// What a seat could do at some moment. A refused move is worth another try once this changes.
#[derive(PartialEq)]
pub struct Choices {
    seat: u32,
    phase: Option<String>,
    moves: Vec<String>,
}

impl Choices {
    fn of(Turn { seat, session }: &Turn) -> Self {
        let phase = current_phase(session).map(|phase| phase.name.clone());
        Self { seat: *seat, phase, moves: legal_moves(session).to_vec() }
    }
}

/// Whether nothing will happen until someone makes an optional move.
fn is_idle(session: &Session) -> bool {
    to_move(session).is_empty() && !has_phase_deadline(session)
}

impl LineMode<'_> {
    pub(super) async fn offer_move(&mut self, turn: &Turn) -> Result<ControlFlow<()>> {
        let Turn { seat, session } = turn;
        // A script's line may be meant for a later turn, unless the game cannot go on without it.
        let can_wait = !self.input.is_terminal() && !is_idle(session);
        if can_wait && (self.has_input_ended || self.refused_in == Some(Choices::of(turn))) {
            return self.wait().await;
        }
        self.show_new_status(session)?;
        self.show_new_board(session)?;
        self.tell_who_is_connected()?;
        self.show_new_examples(session)?;
        let prompt = json!({ "seat": seat, "optional": true });
        self.output.prompt(
            &format!("{}, if you wish>", self.narrator(session).player(*seat)),
            || json!({ "prompt": prompt, "session": json::of(session) }),
        )?;
        if can_wait {
            self.try_piped_line(turn).await
        } else {
            self.read_line(*seat, Some(turn)).await
        }
    }

    /// Plays a script's next line if the game takes it now, and otherwise keeps it.
    async fn try_piped_line(&mut self, turn: &Turn) -> Result<ControlFlow<()>> {
        let line = match self.typed_ahead.pop_front() {
            Some(line) => Some(Ok(line)),
            None => match self.next_line_or_step(Some(turn)).await? {
                LineOrStep::Line(line) => line,
                LineOrStep::Step(step) => return self.print_step(&step),
            },
        };
        self.refused_in = None;
        if line.is_none() {
            self.has_input_ended = true;
            return self.output.close_prompt(Some("")).map(Continue);
        }
        let line = self.check_line(line)?.unwrap_or_default();
        let Typed::Move(text) = Typed::parse(&line, &turn.session) else {
            return self.handle_line(line, turn.seat, Some(turn)).await;
        };
        match self.live.play(turn, text).await {
            Err(failure) if failure.is_recoverable() => {
                // After a stale move, events are on their way, and it may be good after them.
                self.refused_in = (!failure.is_stale()).then(|| Choices::of(turn));
                self.typed_ahead.push_front(line);
                self.warn_if_recoverable(Err(failure.with_advice("The line is kept for later.")))
            }
            outcome => self.warn_if_recoverable(outcome),
        }
    }
}
