//! What the commands share: the global options, and finding a session's engine and tokens.

use std::time::Duration;

use parlor_proto::v1::Session;

use crate::args::{Global, Seated};
use crate::failure::{Failure, Result};
use crate::home::{Home, Record};
use crate::output::Output;
use crate::remote::{Address, Client, Patience, to_move};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Context {
    global: Global,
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

    /// `--server` overrides a session's or an invite's own server. The environment does not.
    pub fn server(&self, own: Option<&Address>) -> Result<Address> {
        if let Some(address) = self.global.server.as_ref().or(own) {
            return Ok(address.clone());
        }
        match std::env::var_os("PARLOR_SERVER").filter(|text| !text.is_empty()) {
            Some(text) => text
                .to_string_lossy()
                .parse()
                .map_err(|why| Failure::usage(format!("PARLOR_SERVER: {why}"))),
            None => Ok(Address::default()),
        }
    }

    /// A client for an engine that may never have run, so a refused connection is not retried
    /// unless `--timeout` asks for that.
    pub fn client(&self, own: Option<&Address>) -> Result<Client> {
        let usual = Patience::OnceConnected(DEFAULT_TIMEOUT);
        let patience = self.global.timeout.map_or(usual, Patience::For);
        let client = Client::new(self.server(own)?, patience)?;
        // A script that reads JSON expects at most one object on stderr.
        Ok(if self.output.is_json() { client } else { self.reporting(client) })
    }

    /// A client for the engine of a remembered session, which may be restarting.
    pub fn client_of(&self, record: &Record) -> Result<Client> {
        let timeout = self.global.timeout.unwrap_or(DEFAULT_TIMEOUT);
        Ok(self.client(Some(&record.server))?.with_patience(Patience::For(timeout)))
    }

    /// The client for people at a table, who would rather wait than lose their place.
    pub fn for_play(&self, client: Client) -> Client {
        self.reporting(client).with_patience(Patience::Forever)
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

    fn reporting(&self, client: Client) -> Client {
        let output = self.output.clone();
        client.reporting(move |link| output.report_link(link))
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
