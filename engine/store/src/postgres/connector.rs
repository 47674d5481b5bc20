//! Finds the server that accepts writes, and logs in to it.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio_postgres::config::{SslMode, SslNegotiation};
use tokio_postgres::error::SqlState;
use tokio_postgres::{AsyncMessage, Config, NoTls};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::Address;
use super::address::Host;
use super::connection::Connection;
use super::database::with_timeout;
use super::tls::TlsMode;
use crate::{Result, StoreError};

/// At start-up, servers that were too slow get this long at a second try. One may be waking up.
const PATIENT_TIMEOUT: Duration = Duration::from_secs(10);

/// Receives a connection's notices and notifications.
pub(crate) trait OnMessage: Fn(AsyncMessage) + Clone + Send + Sync + 'static {}
impl<F: Fn(AsyncMessage) + Clone + Send + Sync + 'static> OnMessage for F {}

#[derive(Clone)]
pub(crate) struct Connector {
    pub address: Arc<Address>,
    /// The last server that accepted a login.
    last_good: Arc<Mutex<Server>>,
    /// What the files last held. They may be missing for a moment while they are replaced.
    credentials: Arc<Mutex<Credentials>>,
}

/// One address of one host.
#[derive(Clone, Copy, Default, PartialEq)]
struct Server {
    host: usize,
    /// A Unix socket has none.
    ip: Option<IpAddr>,
}

#[derive(Clone)]
struct Credentials {
    /// One for each host.
    passwords: Vec<Option<String>>,
    tls: Option<MakeRustlsConnect>,
}

impl Credentials {
    fn read(address: &Address) -> anyhow::Result<Self> {
        let Address { hosts, config, password, tls, .. } = address;
        let uses_tls = tls.mode != TlsMode::Disable && !hosts.iter().all(Host::is_socket);
        let passwords = hosts.iter().map(|host| password.read(host, config));
        Ok(Self {
            passwords: passwords.collect::<anyhow::Result<_>>()?,
            tls: uses_tls.then(|| tls.connector()).transpose()?,
        })
    }
}

impl Connector {
    pub(crate) fn new(address: &Address) -> anyhow::Result<Self> {
        Ok(Self {
            address: Arc::new(address.clone()),
            last_good: Arc::default(),
            credentials: Arc::new(Mutex::new(Credentials::read(address)?)),
        })
    }

    /// Opens a connection for start-up work, and refuses a server that the engine cannot use.
    pub(crate) async fn open_first(&self) -> Result<Connection> {
        let timeout = self.address.connect_timeout;
        let began = tokio::time::Instant::now();
        let connection = match self.search(timeout, |_| ()).await {
            Err(_) if began.elapsed() >= timeout && timeout < PATIENT_TIMEOUT => {
                self.search(PATIENT_TIMEOUT, |_| ()).await?
            }
            outcome => outcome?,
        };
        with_timeout(PATIENT_TIMEOUT, async {
            // This comes before the settings, which a pooler would pass on to its other clients.
            self.refuse_transaction_pooling(&connection).await?;
            connection.apply_settings(&self.address.schema).await
        })
        .await?;
        Ok(connection)
    }

    /// Connects to the first server that accepts writes, beginning with the last good one.
    pub(crate) async fn open(&self, on_message: impl OnMessage) -> Result<Connection> {
        let timeout = self.address.connect_timeout;
        let connection = self.search(timeout, on_message).await?;
        with_timeout(timeout, connection.apply_settings(&self.address.schema)).await?;
        Ok(connection)
    }

    /// Connects to the last good server only, so that an engine never writes to two servers at
    /// once. The caller must set a timeout.
    pub(crate) async fn open_another(&self, on_message: impl OnMessage) -> Result<Connection> {
        let server = *self.last_good.lock();
        let connection = self.log_in(server, on_message).await?;
        connection.apply_settings(&self.address.schema).await?;
        Ok(connection)
    }

    /// Each address has its own timeout, because a frozen server still accepts TCP connections.
    async fn search(&self, timeout: Duration, on_message: impl OnMessage) -> Result<Connection> {
        let (hosts, last_good) = (&self.address.hosts, *self.last_good.lock());
        let mut order: Vec<usize> = (0..hosts.len()).collect();
        order.sort_by_key(|&host| host != last_good.host);
        let mut failures = Vec::new();
        for host in order {
            let mut note = |error: StoreError| match hosts.len() {
                1 => failures.push(error.to_string()),
                _ => failures.push(format!("{}: {error}", hosts[host])),
            };
            let ips = resolve(&hosts[host], timeout).await;
            let mut ips = ips.map_err(&mut note).unwrap_or_default();
            ips.sort_by_key(|&ip| ip != last_good.ip);
            for server in ips.into_iter().map(|ip| Server { host, ip }) {
                match with_timeout(timeout, self.log_in(server, on_message.clone())).await {
                    Ok(connection) => {
                        *self.last_good.lock() = server;
                        if host != last_good.host {
                            tracing::info!("using PostgreSQL at {}", hosts[host]);
                        }
                        return Ok(connection);
                    }
                    Err(error) => note(error),
                }
            }
        }
        failures.dedup();
        Err(StoreError::Unavailable(failures.join("; ")))
    }

    async fn log_in(&self, server: Server, on_message: impl OnMessage) -> Result<Connection> {
        let (mut config, tls) = self.config(server);
        // As in libpq, a Unix socket never uses TLS, whatever `sslmode` says.
        let Some(tls) = tls.filter(|_| server.ip.is_some()) else {
            config.ssl_mode(SslMode::Disable).ssl_negotiation(SslNegotiation::Postgres);
            return Connection::start(config.connect(NoTls).await?, on_message);
        };
        let (first, second) = match self.address.tls.mode {
            TlsMode::Disable => (SslMode::Disable, None),
            TlsMode::Allow => (SslMode::Disable, Some(SslMode::Prefer)),
            TlsMode::Prefer => (SslMode::Prefer, Some(SslMode::Disable)),
            TlsMode::Require => (SslMode::Require, None),
        };
        let login = match (config.ssl_mode(first).connect(tls.clone()).await, second) {
            (Err(error), Some(second)) if may_depend_on_tls(&error) => {
                let login = config.ssl_mode(second).connect(tls).await;
                login.map_err(|next| both(error.into(), next.into()))?
            }
            (login, _) => login?,
        };
        Connection::start(login, on_message)
    }

    fn config(&self, server: Server) -> (Config, Option<MakeRustlsConnect>) {
        if let Ok(credentials) = Credentials::read(&self.address) {
            *self.credentials.lock() = credentials;
        }
        let Credentials { passwords, tls } = self.credentials.lock().clone();
        let (host, mut config) = (&self.address.hosts[server.host], self.address.config.clone());
        config.host(&host.name).port(host.port);
        if let Some(ip) = server.ip {
            config.hostaddr(ip);
        }
        if let Some(password) = &passwords[server.host] {
            config.password(password);
        }
        (config, tls)
    }

    /// Checks that two connections each keep a server process of their own. A pooler in transaction
    /// mode either gives both the same one, or moves them about.
    async fn refuse_transaction_pooling(&self, first: &Connection) -> Result<()> {
        const ROUNDS: usize = 3;
        let server = *self.last_good.lock();
        let second = self.log_in(server, |_| ()).await?;
        let backends = [first.backend().await?, second.backend().await?];
        let mut is_steady = backends[0] != backends[1];
        for _ in 0..ROUNDS {
            is_steady &= second.backend().await? == backends[1];
            is_steady &= first.backend().await? == backends[0];
        }
        let why = "a pooler such as PgBouncer is in transaction or statement mode, which loses \
                   LISTEN and session settings; use pool_mode=session, or connect directly";
        if is_steady { Ok(()) } else { Err(StoreError::Unavailable(why.into())) }
    }
}

async fn resolve(host: &Host, timeout: Duration) -> Result<Vec<Option<IpAddr>>> {
    if host.is_socket() || host.ip.is_some() {
        return Ok(vec![host.ip]);
    }
    let lookup = tokio::time::timeout(timeout, tokio::net::lookup_host((&*host.name, host.port)));
    match lookup.await.unwrap_or_else(|late| Err(late.into())) {
        Ok(found) => Ok(found.map(|address| Some(address.ip())).collect()),
        Err(error) => {
            Err(StoreError::Unavailable(format!("cannot look up {}: {error}", host.name)))
        }
    }
}

/// Whether a login might succeed with TLS turned on or off. `pg_hba.conf` refuses with the first of
/// these codes, and PgBouncer with the second.
fn may_depend_on_tls(error: &tokio_postgres::Error) -> bool {
    let refusals = [SqlState::INVALID_AUTHORIZATION_SPECIFICATION, SqlState::PROTOCOL_VIOLATION];
    error.code().is_none_or(|code| refusals.contains(code))
}

fn both(first: StoreError, second: StoreError) -> StoreError {
    if first == second {
        return first;
    }
    StoreError::Unavailable(format!("{first}; then {second}"))
}
