//! Chooses the engine that a command talks to, and the credentials to use.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use super::Context;
use crate::failure::{Failure, Result};
use crate::home::SavedSession;
use crate::local_engine;
use crate::remote::{Address, ApiKey, Client, FILE_TIMEOUT, RetryPolicy, Tls};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

impl Context {
    /// Chooses the engine: `--server`, else the session's or invite's own server, else
    /// `PARLOR_SERVER`, else the local engine.
    pub fn server(&self, session_server: Option<&Address>) -> Result<Address> {
        match self.global.server.as_ref().or(session_server) {
            Some(address) => Ok(address.clone()),
            None => Ok(self.named_server()?.unwrap_or_else(local_engine::address)),
        }
    }

    pub fn timeout(&self) -> Duration {
        self.global.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    /// Returns a client. If the user named no engine and the local one is not running, starts it
    /// first.
    pub fn client(&self, session_server: Option<&Address>) -> Result<Client> {
        let client = self.client_without_autostart(session_server)?;
        if *client.address() == local_engine::address() && matches!(self.named_server(), Ok(None)) {
            local_engine::start_if_absent(client.address(), &self.output)?;
        }
        Ok(client)
    }

    /// Returns a client without starting an engine. There may be none at the address, so a refused
    /// connection is not retried unless `--timeout` is given.
    pub fn client_without_autostart(&self, session_server: Option<&Address>) -> Result<Client> {
        let usual = RetryPolicy::OnceConnected(DEFAULT_TIMEOUT);
        let retry_policy = self.global.timeout.map_or(usual, RetryPolicy::For);
        let address = self.server(session_server)?;
        let (tls, key) = (self.tls_for(&address)?, self.key_for(&address)?);
        let client = Client::new(address, &tls, retry_policy)?.with_key(key);
        // A script that reads JSON expects at most one object on stderr.
        Ok(if self.output.is_json() { client } else { self.with_connection_reports(client) })
    }

    /// Returns a client for a saved session's engine. It retries, since the engine may be
    /// restarting.
    pub fn client_for_session(&self, saved: &SavedSession) -> Result<Client> {
        Ok(self.client(Some(&saved.server))?.with_retry_policy(RetryPolicy::For(self.timeout())))
    }

    /// Gives a client time to carry a long session's file, unless `--timeout` is given.
    pub fn for_files(&self, client: Client) -> Client {
        client.with_retry_policy(RetryPolicy::For(self.global.timeout.unwrap_or(FILE_TIMEOUT)))
    }

    /// Returns a client that has an API key, for `what` needs one. Its calls may take `extra_time`
    /// longer than others.
    pub fn tenant_client(&self, what: &str, extra_time: Duration) -> Result<Client> {
        let client = self.client(None)?;
        if !client.has_key() {
            let message = format!("{what} needs an API key: give --key or PARLOR_KEY");
            return Err(Failure::no_token(message));
        }
        Ok(client.with_retry_policy(match self.global.timeout {
            Some(timeout) => RetryPolicy::For(timeout + extra_time),
            None => RetryPolicy::OnceConnected(DEFAULT_TIMEOUT + extra_time),
        }))
    }

    /// Sets a client up for interactive play. It retries for ever, since players would rather wait
    /// than leave the game.
    pub fn for_play(&self, client: Client) -> Client {
        self.with_connection_reports(self.for_display(client))
            .with_retry_policy(RetryPolicy::Forever)
    }

    /// Makes a client ask for scenes if the full-screen mode will draw them.
    pub fn for_display(&self, client: Client) -> Client {
        if self.is_full_screen() { client.with_scenes() } else { client }
    }

    fn named_server(&self) -> Result<Option<Address>> {
        match (&self.global.server, env_var("PARLOR_SERVER")) {
            (None, Some(text)) => (text.to_string_lossy().parse().map(Some))
                .map_err(|why| Failure::usage(format!("PARLOR_SERVER: {why}"))),
            (flag, _) => Ok(flag.clone()),
        }
    }

    /// Returns the API key only for the engine that the user chose. A stranger can write any
    /// address into an invite, and joining copies that address into the saved session.
    fn key_for(&self, address: &Address) -> Result<ApiKey> {
        let from_variable = || Some(env_var("PARLOR_KEY")?.to_string_lossy().into_owned());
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
        let file = |flag: &Option<PathBuf>, name| flag.clone().or(env_var(name).map(Into::into));
        Ok(Tls {
            ca: file(&self.global.ca, "PARLOR_CA"),
            cert: file(&self.global.cert, "PARLOR_CERT"),
            cert_key: file(&self.global.cert_key, "PARLOR_CERT_KEY"),
        })
    }

    fn with_connection_reports(&self, client: Client) -> Client {
        let output = self.output.clone();
        client.with_connection_reports(move |change| output.report_connection_change(change))
    }
}

fn env_var(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|text| !text.is_empty())
}
