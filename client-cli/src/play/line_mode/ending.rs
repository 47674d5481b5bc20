//! How the line mode ends: the result, what the player can do next, and quitting.

use std::io::{self, IsTerminal};

use futures_util::future::try_join;
use serde_json::Value;

use super::LineMode;
use crate::failure::Result;
use crate::play::{LiveSession, RematchOffer};
use crate::remote::{awaits_pairing, has_ended};
use crate::review::move_numbers;

const MISTAKES_LISTED: usize = 5;

impl LineMode<'_> {
    /// Prints the result. Returns the next session, if the player wants a rematch or to go back.
    pub(super) async fn finish(&mut self) -> Result<Option<LiveSession>> {
        let session = self.live.session().clone();
        self.show_new_board(&session)?;
        self.output.say(&self.narrator(&session).status())?;
        self.live.check_dice().await?.map_or(Ok(()), |verdict| verdict.report(self.output))?;

        // A script expects the program to end with the session.
        let has_person =
            self.input.is_terminal() && io::stdout().is_terminal() && !self.output.is_json();
        if !has_person || session.view.is_none() {
            return Ok(None);
        }
        // A program may drive a terminal too, so only a player who asked is kept.
        if self.stays {
            return self.ask_what_next().await;
        }
        if self.live.rematch_offer() != RematchOffer::Impossible {
            self.output.say(&format!("To play again: {}", self.live.command_line("rematch")))?;
        }
        let purpose = if self.has_company() { "review it" } else { "review it or go back" };
        let resume = self.live.command_line("resume");
        self.output.say(&format!("To {purpose}: {resume} --plain --stay")).map(|()| None)
    }

    /// Whether a person played from another keyboard.
    fn has_company(&self) -> bool {
        let people = self.live.session().seats.iter().filter(|seat| seat.bot.is_empty()).count();
        people > self.live.seats().len()
    }

    async fn ask_what_next(&mut self) -> Result<Option<LiveSession>> {
        let has_company = self.has_company();
        let can_undo =
            !has_company && self.positions_to_return_to().await.is_ok_and(|it| !it.is_empty());
        let mut offer = self.live.rematch_offer();
        let help = ending_help(can_undo, offer != RematchOffer::Impossible);
        self.output.say(&help)?;
        if let RematchOffer::Asked(_) = offer {
            self.tell_of_rematch(&offer)?;
        }
        loop {
            let is_asking = has_company && offer != RematchOffer::Impossible;
            self.output
                .prompt(if is_asking { "Rematch? [y/N]" } else { "What next?" }, Value::default)?;
            let line = tokio::select! {
                next = self.live.next_rematch_offer(&offer), if has_company => {
                    offer = next?;
                    self.tell_of_rematch(&offer)?;
                    continue;
                }
                line = self.input.next() => line,
            };
            let Some(line) = line else { return self.output.close_prompt(Some("")).map(|()| None) };
            self.output.close_prompt(None)?;
            let line = line.unwrap_or_else(|_| "?".into()).to_lowercase();
            let outcome = match Vec::from_iter(line.split_whitespace())[..] {
                ["review"] => self.print_review().await.map(|()| None),
                ["position" | "id"] => {
                    self.output.say(&self.narrator(self.live.session()).position()).map(|()| None)
                }
                ["undo" | "takeback"] if can_undo => self.go_back(1).await.map(Some),
                ["undo" | "takeback", count] if can_undo => {
                    self.go_back(count.parse().unwrap_or(0)).await.map(Some)
                }
                ["y" | "yes" | "accept" | "rematch"] => {
                    self.live.rematch().await.map(Some).inspect(|_| self.earlier_positions.clear())
                }
                [] | ["n" | "no" | "decline"] if is_asking => {
                    // Someone may have asked since the last poll. If not, there is nothing to report.
                    let declined = self.live.decline_rematch().await;
                    let declined = if offer == RematchOffer::Possible { Ok(()) } else { declined };
                    return self.warn_if_recoverable(declined).map(|_| None);
                }
                [] | ["n" | "no" | "q" | "quit" | "exit"] => return Ok(None),
                _ => self.output.say(&help).map(|()| None),
            };
            match outcome {
                Ok(Some(next)) => return Ok(Some(next)),
                // The session was played to its end, so a refusal is not the command's failure.
                other => _ = self.warn_if_recoverable(other.map(drop))?,
            }
        }
    }

    fn tell_of_rematch(&self, offer: &RematchOffer) -> Result<()> {
        match offer {
            RematchOffer::Impossible => self.output.say("The rematch is off."),
            RematchOffer::Possible => Ok(()),
            RematchOffer::Asked(seats) => {
                self.output.say(&self.narrator(self.live.session()).rematch_request(seats))
            }
        }
    }

    async fn print_review(&self) -> Result<()> {
        let review = self.output.await_review(self.live.review()?);
        let (review, steps) = try_join(review, self.live.steps()).await?;
        let narrator = self.narrator(self.live.session());
        self.output.say(&format!(
            "\n{}",
            narrator.review(&review, &move_numbers(self.live.game(), &steps), MISTAKES_LISTED)
        ))?;
        if review.mistakes().next().is_none() {
            return Ok(());
        }
        let id = &self.live.session().id;
        self.output.say(&format!("\nTo see them on the board: parlor replay {id} --review"))
    }

    /// Ends the line mode, after `play` has returned or been interrupted.
    pub(super) async fn quit(mut self, outcome: Result<()>) -> Result<()> {
        if has_ended(self.live.session()) {
            return outcome.and(self.output.close_prompt(Some("")));
        }
        let is_at_table = awaits_pairing(self.live.session());
        let farewell = self.live.quit().await;
        match outcome {
            Err(failure) if !(is_at_table && failure.is_input_ended()) => Err(failure),
            _ => self.output.say(&farewell),
        }
    }
}

fn ending_help(can_undo: bool, can_rematch: bool) -> String {
    let words = [
        Some("\n  review     list the mistakes"),
        can_undo.then_some("\n  undo [N]   carry on from before your last move, or last N"),
        can_rematch.then_some("\n  rematch    play again"),
    ];
    format!("Press Enter to leave, or type:{}", String::from_iter(words.into_iter().flatten()))
}
