//! What the commands share: the global options, and finding a session's engine and tokens.

use parlor_proto::v1::{Event, Session};

use crate::args::{Global, SeatArgs};
use crate::dice::{self, Verdict};
use crate::failure::{Failure, Result};
use crate::home::{Home, SavedSession};
use crate::output::Output;
use crate::play::{LiveSession, line_mode};
use crate::remote::{Client, to_move};
use crate::screen;

pub struct Context {
    pub(super) global: Global,
    pub output: Output,
}

/// The session that the user named, with a client for its engine. `saved` is `None` if this account
/// has no file for it.
pub struct Target {
    pub id: String,
    pub client: Client,
    pub home: Home,
    pub saved: Option<SavedSession>,
}

impl Context {
    pub fn new(global: Global, output: Output) -> Self {
        Self { global, output }
    }

    pub fn is_full_screen(&self) -> bool {
        !self.global.plain && !self.global.json && screen::is_possible()
    }

    /// Plays until the session ends or the player leaves.
    pub async fn play(&self, live: LiveSession) -> Result<()> {
        match self.is_full_screen() {
            true => screen::play(live, &self.output).await,
            false => line_mode::run(live, &self.output).await,
        }
    }

    /// Finds the session for a whole or partial id.
    pub fn target(&self, session: &str) -> Result<Target> {
        let home = Home::locate()?;
        let id = home.resolve(session)?;
        let saved = home.load(&id)?;
        let client = match &saved {
            Some(saved) => self.client_for_session(saved)?,
            None => self.client(None)?,
        };
        Ok(Target { id, client, home, saved })
    }
}

impl Target {
    /// Chooses a token and fetches the session with it. Returns both. With no token at all, the
    /// session is a spectator's view.
    pub async fn fetch(&self, seat_args: &SeatArgs) -> Result<(String, Session)> {
        let token = match (&seat_args.token, seat_args.seat, &self.saved) {
            (Some(token), ..) => token.trim(),
            (None, Some(seat), Some(saved)) => saved.token(seat)?,
            (None, Some(_), None) => return Err(self.no_seat()),
            (None, None, Some(saved)) => return self.fetch_as_mover(saved).await,
            (None, None, None) => "",
        };
        Ok((token.to_owned(), self.client.session(&self.id, token).await?))
    }

    /// Saves `token` for the seat that `session` was fetched as, in case it is not saved yet.
    pub fn remember_seat(&self, session: &Session, token: &str) -> Result<(u32, SavedSession)> {
        let seat = self.seat_of(session)?;
        let saved =
            self.home.update(&SavedSession::new(self.client.address(), session), |saved| {
                saved.set_token(seat, token);
                saved.clone()
            })?;
        Ok((seat, saved))
    }

    /// Like `fetch`, but unless the user chose a seat, `prefer` may choose another of the held
    /// seats.
    pub async fn fetch_preferring(
        &self,
        seat_args: &SeatArgs,
        prefer: impl FnOnce(&Session, &[u32]) -> Option<u32>,
    ) -> Result<(String, Session)> {
        let (token, session) = self.fetch(seat_args).await?;
        if let (Some(saved), None, None) = (&self.saved, seat_args.seat, &seat_args.token)
            && let Some(seat) = prefer(&session, &Vec::from_iter(saved.seats.keys().copied()))
        {
            let token = saved.token(seat)?;
            return Ok((token.to_owned(), self.client.session(&self.id, token).await?));
        }
        Ok((token, session))
    }

    /// Checks the dice. Returns `None` if the session has not ended, or used no chance.
    pub async fn check_dice(
        &self,
        token: &str,
        session: &Session,
        shown_events: &[Event],
    ) -> Result<Option<Verdict>> {
        let saved = self.home.load(&self.id)?;
        Ok(dice::check(&self.client, token, saved.as_ref(), session, shown_events).await)
    }

    pub fn seat_of(&self, session: &Session) -> Result<u32> {
        session.viewer_seat.ok_or_else(|| self.no_seat())
    }

    pub fn no_seat(&self) -> Failure {
        let id = &self.id;
        Failure::no_token(format!("you hold no seat in {id}: join it, or give a seat's --token"))
    }

    /// Fetches the session as the held seat whose turn it is, or else as the first held seat.
    async fn fetch_as_mover(&self, saved: &SavedSession) -> Result<(String, Session)> {
        let first = saved.any_token();
        let session = self.client.session(&self.id, first).await?;
        match to_move(&session).iter().find_map(|seat| saved.seats.get(seat)) {
            Some(mover) if mover.token != first => {
                Ok((mover.token.clone(), self.client.session(&self.id, &mover.token).await?))
            }
            _ => Ok((first.to_owned(), session)),
        }
    }
}
