//! The line mode: play by prompts and plain lines, for terminals, pipes and screen readers.

mod commands;

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::ops::ControlFlow::{self, Break, Continue};

use parlor_proto::v1::Session;
use parlor_proto::v1::event::Kind;
use serde_json::json;

use super::input::Input;
use super::live_session::{LiveSession, PASS, Phase, Turn};
use super::prompt_command::PromptCommand;
use crate::failure::{Failure, Result};
use crate::output::text::paragraph;
use crate::output::{Narrator, Output, json};
use crate::remote::{Step, legal_moves, to_move};

/// Plays until the session ends or the player leaves.
pub async fn run(live: LiveSession, output: &Output) -> Result<()> {
    let mut line_mode = LineMode {
        live,
        output,
        input: Input::stdin(),
        typed_ahead: VecDeque::new(),
        last_board: String::new(),
        last_status: None,
    };
    line_mode.print_intro()?;
    while line_mode.step().await?.is_continue() {}
    Ok(())
}

struct LineMode<'a> {
    live: LiveSession,
    output: &'a Output,
    input: Input,
    /// Moves typed out of turn, as happens while the connection is lost.
    typed_ahead: VecDeque<String>,
    last_board: String,
    /// The last status printed while waiting, so that it is not repeated. Our next turn clears it.
    last_status: Option<String>,
}

impl LineMode<'_> {
    fn print_intro(&self) -> Result<()> {
        let session = self.live.session();
        let narrator = self.narrator(session);
        let (seats, invite) = (self.live.seats(), self.live.invite());
        let mut text = format!(
            "{}\nYou play {}. Type help for help.",
            narrator.heading(),
            narrator.players(seats)
        );
        if let Some(invite) = &invite {
            text += &format!("\n\nTo join you, a friend runs:\n  parlor join {invite}\n\n");
            if invite.server.is_local() {
                text += "On another machine, they add --server with this one's address.";
            }
        }
        let text = paragraph([text, narrator.open_offer()]);
        let invite = invite.as_ref().map(ToString::to_string);
        self.output.print(
            &text,
            || json!({ "seats": seats, "invite": invite, "session": json::of(session) }),
        )
    }

    async fn step(&mut self) -> Result<ControlFlow<()>> {
        match self.live.phase().await? {
            Phase::CatchingUp => {
                let step = self.live.next().await?;
                self.print_step(&step)
            }
            Phase::Waiting => self.wait().await,
            Phase::OurTurn(turn) => self.take_turn(&turn).await,
            Phase::OfferToAnswer { seat, turn } => {
                self.ask_about_offer(seat, turn.as_deref()).await
            }
            Phase::Ended => self.finish().await.map(Break),
        }
    }

    async fn finish(&mut self) -> Result<()> {
        let session = self.live.session().clone();
        self.show_new_board(&session)?;
        self.output.say(&self.narrator(&session).status())?;
        self.live.check_dice().await?.map_or(Ok(()), |verdict| verdict.report(self.output))
    }

    async fn wait(&mut self) -> Result<ControlFlow<()>> {
        let session = self.live.session().clone();
        // One action can cause several events, and between them there may be nobody to wait for.
        if session.seats.iter().any(|seat| seat.open) || !to_move(&session).is_empty() {
            let status = self.narrator(&session).status();
            if self.last_status.as_ref() != Some(&status) {
                self.show_new_board(&session)?;
                self.output.say(self.last_status.insert(status))?;
            }
        }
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
        tokio::select! {
            biased;
            step = self.live.next() => self.print_step(&step?),
            line = self.input.next() => match line {
                // The game may yet end without another move of ours.
                None if turn.is_none() => self.wait().await,
                line => {
                    let line = self.check_line(line)?.unwrap_or_default();
                    self.handle_line(line, seat, turn).await
                }
            },
        }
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
            Some(Err(failure)) => Err(failure.with_advice(&self.resume_advice())),
            None => Err(Failure::input_ended("the input ended before the game did".into())
                .with_advice(&self.resume_advice())),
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
            other => other.map(Continue),
        }
    }

    fn print_step(&mut self, step: &Step) -> Result<ControlFlow<()>> {
        match step.event.as_ref().and_then(|event| event.kind.as_ref()) {
            Some(Kind::GameEnded(_)) if step.session.r#match.is_some() => {
                // Show this game's final position, before the next game replaces it.
                self.last_board = self.narrator(&step.session).board();
                self.output.say(&self.last_board)?;
                if self.input.is_terminal() {
                    self.typed_ahead.clear();
                }
            }
            Some(Kind::GameStarted(_)) => self.last_board.clear(),
            None
            | Some(
                Kind::Created(_)
                | Kind::Joined(_)
                | Kind::Chance(_)
                | Kind::Moved(_)
                | Kind::Resigned(_)
                | Kind::Offered(_)
                | Kind::OfferAnswered(_)
                | Kind::TookBack(_)
                | Kind::TimedOut(_)
                | Kind::TimeGivenBack(_)
                | Kind::SeatTokenReset(_)
                | Kind::GameEnded(_)
                | Kind::Finished(_)
                | Kind::Aborted(_),
            ) => {}
        }
        let text = self.narrator(&step.session).event(step.event.as_ref());
        self.output.print(&text, || json::step(step)).map(Continue)
    }

    fn show_new_board(&mut self, session: &Session) -> Result<()> {
        let board = self.narrator(session).board();
        if board != self.last_board {
            self.output.say(&(board.clone() + &self.narrator(session).scoreboard()))?;
            self.last_board = board;
        }
        Ok(())
    }

    fn resume_advice(&self) -> String {
        format!("To carry on: {}", self.live.resume_command())
    }

    fn narrator<'a>(&'a self, session: &'a Session) -> Narrator<'a> {
        Narrator::new(self.live.game(), session)
    }
}
