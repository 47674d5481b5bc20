//! The line mode: play by prompts and plain lines, for terminals, pipes and screen readers.

mod commands;
mod ending;
mod interrupts;
mod narration;

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::ops::ControlFlow::{self, Continue};

use parlor_proto::v1::Session;
use serde_json::json;

use super::input::Input;
use super::live_session::{LiveSession, PASS, Phase, Turn};
use super::prompt_command::PromptCommand;
use crate::failure::{Failure, Result};
use crate::output::{ConnectedNews, Narrator, Output, json};
use crate::remote::{awaits_pairing, legal_moves, to_move};
use interrupts::Interrupts;

/// Plays until the session ends or the player leaves, and then any rematch.
pub async fn run(mut live: LiveSession, output: &Output) -> Result<()> {
    let (mut input, mut interrupts) = (Input::stdin(), Interrupts::default());
    loop {
        if awaits_pairing(live.session()) {
            interrupts.catch();
        }
        let mut line_mode = LineMode {
            live,
            output,
            input: &mut input,
            typed_ahead: VecDeque::new(),
            last_board: String::new(),
            last_status: None,
            connected_news: ConnectedNews::default(),
        };
        let outcome = tokio::select! {
            outcome = line_mode.play() => outcome,
            () = interrupts.next() => Ok(None),
        };
        match outcome {
            Ok(Some(rematch)) => live = rematch,
            outcome => return line_mode.quit(outcome.map(drop)).await,
        }
    }
}

struct LineMode<'a> {
    live: LiveSession,
    output: &'a Output,
    input: &'a mut Input,
    /// Moves typed out of turn, as happens while the connection is lost.
    typed_ahead: VecDeque<String>,
    last_board: String,
    /// The last status printed while waiting, so that it is not repeated. Our next turn clears it.
    last_status: Option<String>,
    connected_news: ConnectedNews,
}

impl LineMode<'_> {
    /// Plays the session. Returns its rematch, if the player wants one.
    async fn play(&mut self) -> Result<Option<LiveSession>> {
        self.print_intro()?;
        loop {
            let flow = match self.live.phase().await? {
                Phase::CatchingUp => {
                    let step = self.live.next().await?;
                    self.print_step(&step)?
                }
                Phase::Waiting => self.wait().await?,
                Phase::OurTurn(turn) => self.take_turn(&turn).await?,
                Phase::OfferToAnswer { seat, turn } => {
                    self.ask_about_offer(seat, turn.as_deref()).await?
                }
                Phase::Ended => return self.finish().await,
            };
            if flow.is_break() {
                return Ok(None);
            }
        }
    }

    async fn wait(&mut self) -> Result<ControlFlow<()>> {
        let session = self.live.session().clone();
        // One action can cause several events, and between them there may be nobody to wait for.
        let has_open_seat = session.seats.iter().any(|seat| seat.open);
        if has_open_seat || session.paused || !to_move(&session).is_empty() {
            let status = self.narrator(&session).status();
            if self.last_status.as_ref() != Some(&status) {
                self.show_new_board(&session)?;
                self.output.say(self.last_status.insert(status))?;
            }
        }
        self.tell_who_is_connected()?;
        let is_terminal = self.input.is_terminal();
        tokio::select! {
            biased;
            step = self.live.next() => self.print_step(&step?),
            line = self.input.next(), if is_terminal => match self.check_line(line)? {
                Some(line) => self.handle_line(line, self.live.seats()[0], None).await,
                None => Ok(Continue(())),
            },
        }
    }

    async fn take_turn(&mut self, turn: &Turn) -> Result<ControlFlow<()>> {
        let Turn { seat, session } = turn;
        let player = self.narrator(session).player(*seat);
        self.last_status = None;
        if legal_moves(session) == [PASS] {
            self.output.say(&format!("{player} cannot move, and must pass."))?;
            return match self.live.play(turn, PASS).await {
                Err(failure) if !failure.is_stale() => Err(failure),
                _ => Ok(Continue(())),
            };
        }
        self.show_new_board(session)?;
        self.tell_who_is_connected()?;
        let prompt = || json!({ "prompt": { "seat": seat }, "session": json::of(session) });
        self.output.prompt(&format!("{player}>"), prompt)?;
        self.read_line(*seat, Some(turn)).await
    }

    async fn ask_about_offer(&mut self, seat: u32, turn: Option<&Turn>) -> Result<ControlFlow<()>> {
        // If piped input has already given its next move, do not read further until its turn.
        if turn.is_none() && !self.input.is_terminal() && !self.typed_ahead.is_empty() {
            return self.wait().await;
        }
        let own_turn = turn.filter(|turn| turn.seat == seat);
        let session = own_turn.map_or(self.live.session(), |turn| &turn.session).clone();
        if own_turn.is_some() || self.live.seats().len() == 1 {
            self.show_new_board(&session)?;
        }
        self.tell_who_is_connected()?;
        let offer = session.offer.as_ref().map(|offer| offer.version);
        let prompt = json!({ "seat": seat, "offer_version": offer });
        let question = format!("{}, accept or decline>", self.narrator(&session).player(seat));
        self.output
            .prompt(&question, || json!({ "prompt": prompt, "session": json::of(&session) }))?;
        self.read_line(seat, turn).await
    }

    /// Reads and handles the answer to `seat`'s prompt, unless an event arrives first.
    async fn read_line(&mut self, seat: u32, turn: Option<&Turn>) -> Result<ControlFlow<()>> {
        if let Some(line) = turn.and_then(|_| self.typed_ahead.pop_front()) {
            self.output.close_prompt(Some(&line))?;
            return self.handle_line(line, seat, turn).await;
        }
        let line = loop {
            tokio::select! {
                biased;
                step = self.live.next() => {
                    let step = step?;
                    if step.event.is_some() || self.should_interrupt_prompt() {
                        return self.print_step(&step);
                    }
                }
                line = self.input.next() => break line,
            }
        };
        // The game may yet end without another move of ours.
        if line.is_none() && turn.is_none() {
            return self.wait().await;
        }
        let line = self.check_line(line)?.unwrap_or_default();
        self.handle_line(line, seat, turn).await
    }

    /// Handles a typed line. A command is run for `seat`, and a move is played for whichever of our
    /// seats has the turn.
    async fn handle_line(
        &mut self,
        line: String,
        seat: u32,
        turn: Option<&Turn>,
    ) -> Result<ControlFlow<()>> {
        let session = turn.map_or(self.live.session(), |turn| &turn.session).clone();
        let moves = turn.map_or(&[][..], |turn| legal_moves(&turn.session));
        match (PromptCommand::parse(&line, moves), turn) {
            (Some(command), _) => return self.run_command(command, seat, &session).await,
            (None, Some(turn)) if !line.is_empty() => {
                let outcome = self.live.play(turn, &line).await;
                // A script cannot give the move again, and its next line would be out of step.
                if !self.input.is_terminal() && outcome.as_ref().is_err_and(Failure::is_paused) {
                    self.typed_ahead.push_front(line);
                }
                return self.warn_if_recoverable(outcome);
            }
            (None, None) if !line.is_empty() => {
                let advice = if self.input.is_terminal() { " Press Enter to drop it." } else { "" };
                self.output.say(&format!("Kept for your turn.{advice}"))?;
                self.typed_ahead.push_back(line);
            }
            (None, None) if !self.typed_ahead.is_empty() => {
                self.output.say("Dropped.")?;
                self.typed_ahead.clear();
            }
            (None, _) => {}
        }
        Ok(Continue(()))
    }

    /// Checks what was read from the input. Returns `None` for a garbled line at a terminal, where
    /// the player can type it again.
    fn check_line(&self, line: Option<Result<String>>) -> Result<Option<String>> {
        let is_echoed = self.input.is_terminal() && io::stdout().is_terminal();
        match line {
            Some(Ok(line)) => {
                self.output.close_prompt((!is_echoed).then_some(&line))?;
                Ok(Some(line))
            }
            Some(Err(failure)) if self.input.is_terminal() && failure.reason == "BAD_INPUT" => {
                self.output.warn(&failure);
                Ok(None)
            }
            Some(Err(failure)) => Err(failure.with_advice(&self.live.resume_advice())),
            None => Err(Failure::input_ended("the input ended before the game did".into())
                .with_advice(&self.live.resume_advice())),
        }
    }

    /// Prints a refusal and carries on, since it changed nothing. Any other failure ends the game
    /// loop.
    fn warn_if_recoverable(&self, outcome: Result<()>) -> Result<ControlFlow<()>> {
        match outcome {
            Err(failure) if failure.is_recoverable() => {
                self.output.warn(&failure);
                Ok(Continue(()))
            }
            other => other.map(Continue).map_err(Failure::explain_lost_seat),
        }
    }

    fn narrator<'a>(&'a self, session: &'a Session) -> Narrator<'a> {
        Narrator::new(self.live.game(), session)
    }
}
