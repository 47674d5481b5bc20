//! Which engine a command talks to, and with what credentials.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use super::Context;
use crate::failure::{Failure, Result};
use crate::home::Record;
use crate::local_engine;
use crate::remote::{Address, ApiKey, Client, Patience, Tls};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

impl Context {
    /// `--server` overrides a session's or an invite's own server. The environment does not.
    pub fn server(&self, own: Option<&Address>) -> Result<Address> {
        match self.global.server.as_ref().or(own) {
            Some(address) => Ok(address.clone()),
            None => Ok(self.named_server()?.unwrap_or_else(local_engine::address)),
        }
    }

    pub fn timeout(&self) -> Duration {
        self.global.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    /// Starts the local engine first, if the user named no other and it is not running.
    pub fn client(&self, own: Option<&Address>) -> Result<Client> {
        let client = self.client_of_running(own)?;
        if *client.address() == local_engine::address() && matches!(self.named_server(), Ok(None)) {
            local_engine::start_if_absent(client.address(), &self.output)?;
        }
        Ok(client)
    }

    /// A client for an engine that may never have run, so a refused connection is not retried
    /// unless `--timeout` asks for that.
    pub fn client_of_running(&self, own: Option<&Address>) -> Result<Client> {
        let usual = Patience::OnceConnected(DEFAULT_TIMEOUT);
        let patience = self.global.timeout.map_or(usual, Patience::For);
        let address = self.server(own)?;
        let (tls, key) = (self.tls_for(&address)?, self.key_for(&address)?);
        let client = Client::new(address, &tls, patience)?.with_key(key);
        // A script that reads JSON expects at most one object on stderr.
        Ok(if self.output.is_json() { client } else { self.reporting(client) })
    }

    /// A client for the engine of a remembered session, which may be restarting.
    pub fn client_of(&self, record: &Record) -> Result<Client> {
        Ok(self.client(Some(&record.server))?.with_patience(Patience::For(self.timeout())))
    }

    /// The client for people at a table, who would rather wait than lose their place.
    pub fn for_play(&self, client: Client) -> Client {
        self.reporting(self.for_showing(client)).with_patience(Patience::Forever)
    }

    /// The client whose sessions come with all that this terminal can show of them.
    pub fn for_showing(&self, client: Client) -> Client {
        if self.is_full_screen() { client.with_scenes() } else { client }
    }

    fn named_server(&self) -> Result<Option<Address>> {
        match (&self.global.server, variable("PARLOR_SERVER")) {
            (None, Some(text)) => (text.to_string_lossy().parse().map(Some))
                .map_err(|why| Failure::usage(format!("PARLOR_SERVER: {why}"))),
            (flag, _) => Ok(flag.clone()),
        }
    }

    /// The key goes only to the user's own choice of engine. A stranger can write any address
    /// into an invite, and from there it gets into a remembered session too.
    fn key_for(&self, address: &Address) -> Result<ApiKey> {
        let from_variable = || Some(variable("PARLOR_KEY")?.to_string_lossy().into_owned());
        match self.global.key.clone().or_else(from_variable) {
            Some(key) if *address == self.server(None)? => ApiKey::new(&key),
            _ => Ok(ApiKey::default()),
        }
    }

    fn tls_for(&self, address: &Address) -> Result<Tls> {
        let flags = [&self.global.ca, &self.global.cert, &self.global.cert_key];
        if !address.is_tls() && flags.iter().any(|flag| flag.is_some()) {
            return Err(Failure::usage(format!(
                "--ca and --cert are for TLS, and {address} does not begin with https://"
            )));
        }
        let file = |flag: &Option<PathBuf>, name| flag.clone().or(variable(name).map(Into::into));
        Ok(Tls {
            ca: file(&self.global.ca, "PARLOR_CA"),
            cert: file(&self.global.cert, "PARLOR_CERT"),
            cert_key: file(&self.global.cert_key, "PARLOR_CERT_KEY"),
        })
    }

    fn reporting(&self, client: Client) -> Client {
        let output = self.output.clone();
        client.reporting(move |link| output.report_link(link))
    }
}

fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|text| !text.is_empty())
}
