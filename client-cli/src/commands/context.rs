//! What the commands share: the global options, and finding a session's engine and tokens.

use parlor_proto::v1::{Event, Session};

use crate::args::{Global, Seated};
use crate::dice::{self, Verdict};
use crate::failure::{Failure, Result};
use crate::home::{Home, Record};
use crate::output::Output;
use crate::play::{Table, line_mode};
use crate::remote::{Client, to_move};
use crate::screen;

pub struct Context {
    pub(super) global: Global,
    pub output: Output,
}

/// A session that the user named, which need not be a remembered one.
pub struct Target {
    pub id: String,
    pub client: Client,
    pub home: Home,
    pub record: Option<Record>,
}

impl Context {
    pub fn new(global: Global, output: Output) -> Self {
        Self { global, output }
    }

    pub fn is_full_screen(&self) -> bool {
        !self.global.plain && !self.global.json && screen::is_possible()
    }

    /// Plays until the session ends or the player leaves.
    pub async fn play(&self, table: Table) -> Result<()> {
        match self.is_full_screen() {
            true => screen::play(table, &self.output).await,
            false => line_mode::run(table, &self.output).await,
        }
    }

    pub fn target(&self, session: &str) -> Result<Target> {
        let home = Home::locate()?;
        let id = home.resolve(session)?;
        let record = home.load(&id)?;
        let client = match &record {
            Some(record) => self.client_of(record)?,
            None => self.client(None)?,
        };
        Ok(Target { id, client, home, record })
    }
}

impl Target {
    /// The chosen token and what it sees. With no token at all, that is a spectator's view.
    pub async fn look(&self, seated: &Seated) -> Result<(String, Session)> {
        let token = match (&seated.token, seated.seat, &self.record) {
            (Some(token), ..) => token.trim(),
            (None, Some(seat), Some(record)) => record.token(seat)?,
            (None, Some(_), None) => return Err(self.no_seat()),
            (None, None, Some(record)) => return self.look_as_mover(record).await,
            (None, None, None) => "",
        };
        Ok((token.to_owned(), self.client.session(&self.id, token).await?))
    }

    /// Remembers the seat that saw `session` with `token`, which may be new here.
    pub fn hold(&self, session: &Session, token: &str) -> Result<(u32, Record)> {
        let seat = self.seat_of(session)?;
        let record = self.home.update(&Record::new(self.client.address(), session), |record| {
            record.hold(seat, token);
            record.clone()
        })?;
        Ok((seat, record))
    }

    /// Like `look`, but unless the user chose a seat, `prefer` may choose another that is held.
    pub async fn look_preferring(
        &self,
        seated: &Seated,
        prefer: impl FnOnce(&Session, &[u32]) -> Option<u32>,
    ) -> Result<(String, Session)> {
        let (token, session) = self.look(seated).await?;
        if let (Some(record), None, None) = (&self.record, seated.seat, &seated.token)
            && let Some(seat) = prefer(&session, &Vec::from_iter(record.seats.keys().copied()))
        {
            let token = record.token(seat)?;
            return Ok((token.to_owned(), self.client.session(&self.id, token).await?));
        }
        Ok((token, session))
    }

    /// `None` if the session goes on, or drew nothing.
    pub async fn check_dice(
        &self,
        token: &str,
        session: &Session,
        witnessed: &[Event],
    ) -> Result<Option<Verdict>> {
        let saved = self.home.load(&self.id)?;
        Ok(dice::check(&self.client, token, saved.as_ref(), session, witnessed).await)
    }

    pub fn seat_of(&self, session: &Session) -> Result<u32> {
        session.viewer_seat.ok_or_else(|| self.no_seat())
    }

    pub fn no_seat(&self) -> Failure {
        let id = &self.id;
        Failure::no_token(format!("you hold no seat in {id}: join it, or give a seat's --token"))
    }

    async fn look_as_mover(&self, record: &Record) -> Result<(String, Session)> {
        let first = record.any_token();
        let session = self.client.session(&self.id, first).await?;
        match to_move(&session).iter().find_map(|seat| record.seats.get(seat)) {
            Some(mover) if mover.token != first => {
                Ok((mover.token.clone(), self.client.session(&self.id, &mover.token).await?))
            }
            _ => Ok((first.to_owned(), session)),
        }
    }
}
