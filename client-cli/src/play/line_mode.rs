//! Play as a dialogue of plain lines, for terminals, pipes and screen readers.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::ops::ControlFlow::{self, Break, Continue};

use parlor_proto::v1::Session;
use serde_json::json;
use tonic::Code;

use super::input::Input;
use super::table::{Phase, Table, Turn};
use crate::failure::{Failure, Result};
use crate::output::{Narrator, Output, describe_game, json};
use crate::remote::{Step, legal_moves, to_move};

const PASS: &str = "pass";

const HELP: &str = "\
Type a move, or one of these:
  moves   list the legal moves
  board   show the board again
  rules   explain the game and how to write its moves
  resign  give up
  quit    leave, and resume later";

#[derive(Clone, Copy)]
enum Word {
    Help,
    Moves,
    Board,
    Rules,
    Resign,
    Quit,
}

impl Word {
    /// A legal move of the same spelling wins.
    fn parse(line: &str, legal_moves: &[String]) -> Option<Self> {
        let word = match &line.to_ascii_lowercase()[..] {
            "help" | "?" => Self::Help,
            "moves" => Self::Moves,
            "board" => Self::Board,
            "rules" => Self::Rules,
            "resign" => Self::Resign,
            "quit" | "exit" => Self::Quit,
            _ => return None,
        };
        (!legal_moves.iter().any(|legal| legal.eq_ignore_ascii_case(line))).then_some(word)
    }
}

/// Plays until the session ends or the player leaves.
pub async fn run(table: Table, output: &Output) -> Result<()> {
    let mut dialogue = Dialogue {
        table,
        output,
        input: Input::stdin(),
        typed_ahead: VecDeque::new(),
        last_board: String::new(),
        last_status: None,
    };
    dialogue.greet()?;
    while dialogue.step().await?.is_continue() {}
    Ok(())
}

struct Dialogue<'a> {
    table: Table,
    output: &'a Output,
    input: Input,
    /// Moves typed out of turn, as happens while the connection is lost.
    typed_ahead: VecDeque<String>,
    last_board: String,
    /// What we last said we were waiting for, since our last turn.
    last_status: Option<String>,
}

impl Dialogue<'_> {
    fn greet(&self) -> Result<()> {
        let session = self.table.session();
        let narrator = self.narrator(session);
        let (seats, invite) = (self.table.seats(), self.table.invite());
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
        let invite = invite.as_ref().map(ToString::to_string);
        self.output.print(
            &text,
            || json!({ "seats": seats, "invite": invite, "session": json::of(session) }),
        )
    }

    async fn step(&mut self) -> Result<ControlFlow<()>> {
        match self.table.phase().await? {
            Phase::Behind => {
                let step = self.table.next().await?;
                self.tell(&step)
            }
            Phase::Waiting => self.wait().await,
            Phase::Ours(turn) => self.take_turn(&turn).await,
            Phase::Ended => {
                let session = self.table.session().clone();
                self.show_new_board(&session)?;
                self.output.say(&self.narrator(&session).status()).map(Break)
            }
        }
    }

    async fn wait(&mut self) -> Result<ControlFlow<()>> {
        let session = self.table.session().clone();
        // Between the events of one run there may be nobody to wait for.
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
            step = self.table.next() => self.tell(&step?),
            line = self.input.next(), if is_terminal => match self.accept(line)? {
                Some(line) => self.heed_out_of_turn(line, &session).await,
                None => Ok(Continue(())),
            },
        }
    }

    async fn heed_out_of_turn(&mut self, line: String, seen: &Session) -> Result<ControlFlow<()>> {
        if let Some(word) = Word::parse(&line, &[]) {
            return self.obey(word, seen).await;
        }
        if !line.is_empty() {
            self.output.say("Kept for your turn. Press Enter to drop it.")?;
            self.typed_ahead.push_back(line);
        } else if !self.typed_ahead.is_empty() {
            self.output.say("Dropped.")?;
            self.typed_ahead.clear();
        }
        Ok(Continue(()))
    }

    async fn take_turn(&mut self, turn: &Turn) -> Result<ControlFlow<()>> {
        let Turn { seat, session } = turn;
        let player = self.narrator(session).player(*seat);
        self.last_status = None;
        if legal_moves(session) == [PASS] {
            self.output.say(&format!("{player} cannot move, and must pass."))?;
            return match self.table.play(turn, PASS).await {
                Err(failure) if !is_overtaken(&failure) => Err(failure),
                _ => Ok(Continue(())),
            };
        }
        self.show_new_board(session)?;
        let prompt = || json!({ "prompt": { "seat": seat }, "session": json::of(session) });
        self.output.prompt(&format!("{player}>"), prompt)?;
        let line = if let Some(line) = self.typed_ahead.pop_front() {
            self.output.answered(Some(&line))?;
            line
        } else {
            tokio::select! {
                biased;
                step = self.table.next() => return self.tell(&step?),
                line = self.input.next() => self.accept(line)?.unwrap_or_default(),
            }
        };
        match Word::parse(&line, legal_moves(session)) {
            Some(word) => self.obey(word, session).await,
            None if line.is_empty() => Ok(Continue(())),
            None => {
                let outcome = self.table.play(turn, &line).await;
                self.allow_refusal(outcome)
            }
        }
    }

    async fn obey(&mut self, word: Word, session: &Session) -> Result<ControlFlow<()>> {
        let (narrator, game) = (self.narrator(session), self.table.game());
        match word {
            Word::Help => self.output.print(HELP, || json!({ "help": HELP })),
            Word::Moves => self.output.print(&narrator.moves(), || json::legal_moves(session)),
            Word::Board => self.output.print(&narrator.board(), || json::session(session)),
            Word::Rules => {
                self.output.print(&describe_game(game), || json!({ "game": json::of(game) }))
            }
            Word::Resign => return self.resign(session).await,
            Word::Quit => return self.output.say(&self.way_back()).map(Break),
        }
        .map(Continue)
    }

    async fn resign(&mut self, session: &Session) -> Result<ControlFlow<()>> {
        let seat = session.viewer_seat.ok_or_else(|| Failure::bad_reply("names no seat"))?;
        if self.input.is_terminal() {
            let player = self.narrator(session).player(seat);
            let question = format!("Resign as {player}? [y/N]");
            self.output.prompt(&question, || json!({ "confirm": "resign" }))?;
            let line = self.input.next().await;
            let answer = self.accept(line)?.unwrap_or_default().to_ascii_lowercase();
            if answer != "y" && answer != "yes" {
                return Ok(Continue(()));
            }
        }
        let outcome = self.table.resign(seat).await;
        self.allow_refusal(outcome)
    }

    /// Takes what the input gave. `None` is a garbled line, which a person can type again.
    fn accept(&self, line: Option<Result<String>>) -> Result<Option<String>> {
        let is_echoed = self.input.is_terminal() && io::stdout().is_terminal();
        match line {
            Some(Ok(line)) => {
                self.output.answered((!is_echoed).then_some(&line))?;
                Ok(Some(line))
            }
            Some(Err(failure)) if self.input.is_terminal() && failure.reason == "BAD_INPUT" => {
                self.output.warn(&failure);
                Ok(None)
            }
            Some(Err(failure)) => Err(failure.with_advice(&self.way_back())),
            None => Err(Failure::input_ended("the input ended before the game did".into())
                .with_advice(&self.way_back())),
        }
    }

    /// A refusal changes nothing, so the player hears why and tries again.
    fn allow_refusal(&self, outcome: Result<()>) -> Result<ControlFlow<()>> {
        match outcome {
            Err(failure)
                if is_overtaken(&failure)
                    || matches!(failure.code, Code::InvalidArgument | Code::ResourceExhausted)
                    || matches!(failure.code, Code::FailedPrecondition)
                    || failure.reason == "PLUGIN_FAULT" =>
            {
                self.output.warn(&failure);
                Ok(Continue(()))
            }
            other => other.map(Continue),
        }
    }

    fn tell(&self, step: &Step) -> Result<ControlFlow<()>> {
        let text = self.narrator(&step.session).event(step.event.as_ref());
        self.output.print(&text, || json::step(step)).map(Continue)
    }

    fn show_new_board(&mut self, session: &Session) -> Result<()> {
        let board = self.narrator(session).board();
        if board != self.last_board {
            self.output.say(&board)?;
            self.last_board = board;
        }
        Ok(())
    }

    fn way_back(&self) -> String {
        format!("To carry on: {}", self.table.resume_command())
    }

    fn narrator<'a>(&'a self, session: &'a Session) -> Narrator<'a> {
        Narrator::new(self.table.game(), session)
    }
}

/// Whether the session moved on while the request was on its way.
fn is_overtaken(failure: &Failure) -> bool {
    matches!(&failure.reason[..], "STALE_VERSION" | "NOT_YOUR_TURN" | "SESSION_OVER")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_legal_move_wins_over_a_word() {
        assert!(matches!(Word::parse("Board", &["sail".into()]), Some(Word::Board)));
        assert!(Word::parse("Board", &["sail".into(), "board".into()]).is_none());
    }
}
