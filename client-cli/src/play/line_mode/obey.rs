//! What each word at the prompt does.

use std::ops::ControlFlow::{self, Break, Continue};

use parlor_proto::v1::Session;
use serde_json::json;

use super::Dialogue;
use crate::failure::Result;
use crate::output::{describe_game, describe_hint, json};
use crate::play::words::{HELP, Word};

impl Dialogue<'_> {
    pub(super) async fn obey(
        &mut self,
        word: Word,
        seat: u32,
        session: &Session,
    ) -> Result<ControlFlow<()>> {
        let (narrator, game) = (self.narrator(session), self.table.game());
        let outcome = match word {
            Word::Help => self.output.print(HELP, || json!({ "help": HELP })),
            Word::Moves => self.output.print(&narrator.moves(), || json::legal_moves(session)),
            Word::Hint => self.table.hint(seat).await.and_then(|hint| {
                self.output.print(&describe_hint(&hint), || json!({ "hint": json::of(&hint) }))
            }),
            Word::Board => {
                let text = narrator.board() + &narrator.scoreboard();
                self.output.print(&text, || json::session(session))
            }
            Word::Rules => {
                self.output.print(&describe_game(game), || json!({ "game": json::of(game) }))
            }
            Word::Offer { kind, value } => self.table.offer(seat, kind, &value).await,
            Word::Answer { accept } => self.table.answer(seat, accept).await,
            Word::Resign { whole_match } => {
                if !self.confirm_resignation(seat, whole_match).await? {
                    return Ok(Continue(()));
                }
                self.table.resign(seat, whole_match).await
            }
            Word::Quit => return self.output.say(&self.way_back()).map(Break),
        };
        self.allow_refusal(outcome)
    }

    /// Only a terminal is asked.
    async fn confirm_resignation(&mut self, seat: u32, whole_match: bool) -> Result<bool> {
        if !self.input.is_terminal() {
            return Ok(true);
        }
        let session = self.table.session();
        let what = match session.r#match {
            None => "",
            Some(_) if whole_match => " the match",
            Some(_) => " this game",
        };
        let question = format!("Resign{what} as {}? [y/N]", self.narrator(session).player(seat));
        self.output.prompt(&question, || json!({ "confirm": "resign" }))?;
        let line = self.input.next().await;
        let answer = self.accept(line)?.unwrap_or_default().to_ascii_lowercase();
        Ok(answer == "y" || answer == "yes")
    }
}
