//! How the line mode ends: the result, the offer of a rematch, and quitting.

use std::io::{self, IsTerminal};

use serde_json::Value;

use super::LineMode;
use crate::failure::Result;
use crate::play::{LiveSession, RematchOffer};
use crate::remote::{awaits_pairing, has_ended};

impl LineMode<'_> {
    /// Prints the result. Returns the rematch, if the player wants one.
    pub(super) async fn finish(&mut self) -> Result<Option<LiveSession>> {
        let session = self.live.session().clone();
        self.show_new_board(&session)?;
        self.output.say(&self.narrator(&session).status())?;
        self.live.check_dice().await?.map_or(Ok(()), |verdict| verdict.report(self.output))?;

        // A script expects the program to end with the session.
        let has_person =
            self.input.is_terminal() && io::stdout().is_terminal() && !self.output.is_json();
        if !has_person || self.live.rematch_offer() == RematchOffer::Impossible {
            return Ok(None);
        }
        if session.seats.iter().filter(|seat| seat.bot.is_empty()).count() > self.live.seats().len()
        {
            return self.offer_rematch().await;
        }
        self.output.say(&format!("To play again: {}", self.live.command_line("rematch")))?;
        Ok(None)
    }

    async fn offer_rematch(&mut self) -> Result<Option<LiveSession>> {
        let mut offer = RematchOffer::Possible;
        loop {
            match &offer {
                RematchOffer::Impossible => {
                    return self.output.say("The rematch is off.").map(|()| None);
                }
                RematchOffer::Possible => {}
                RematchOffer::Asked(seats) => {
                    self.output.say(&self.narrator(self.live.session()).rematch_request(seats))?;
                }
            }
            self.output.prompt("Rematch? [y/N]", Value::default)?;
            let line = tokio::select! {
                next = self.live.next_rematch_offer(&offer) => {
                    offer = next?;
                    continue;
                }
                line = self.input.next() => line,
            };
            let Some(line) = line else { return self.output.close_prompt(Some("")).map(|()| None) };
            self.output.close_prompt(None)?;
            let outcome = match &line.unwrap_or_else(|_| "?".into()).to_lowercase()[..] {
                "y" | "yes" | "accept" | "rematch" => self.live.rematch().await.map(Some),
                "" | "n" | "no" | "decline" if offer != RematchOffer::Possible => {
                    self.live.decline_rematch().await.map(|()| None)
                }
                // Someone may have asked since the last poll. If not, there is nothing to report.
                "" | "n" | "no" | "decline" => Ok(self.live.decline_rematch().await.ok().and(None)),
                "q" | "quit" | "exit" => Ok(None),
                _ => continue,
            };
            // The session was played to its end, so a refusal is not the command's failure.
            return outcome.or_else(|failure| self.warn_if_recoverable(Err(failure)).map(|_| None));
        }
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
