//! Accepts connections, and holds what they all share.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use parking_lot::Mutex;
use rustix::net::sockopt;
use rustix::process::{Resource, getrlimit};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{AbortHandle, JoinSet};
use tokio_rustls::TlsAcceptor;

use super::connection::Connection;
use super::origins::Origins;
use super::pages::Pages;
use super::reload::ReloadedFiles;
use super::{ServingThreads, tls};
use crate::admission::Admission;
use crate::admission::key_file::KeyFile;
use crate::latch::Latch;
use crate::limits::Limits;
use crate::metrics;
use crate::settings::Settings;

/// This many connections past the limit may show a key, or get a refusal that says why. Each one
/// more closes the oldest of them.
const MAX_OVER_LIMIT_CONNECTIONS: usize = 256;
/// The store, the plugins and the connections past the limit need files too.
const OTHER_OPEN_FILES: usize = 512;
/// HTTP/1.1 has no pings, so TCP's own find a watcher whose machine has vanished.
const KEEPALIVE_IDLE: Duration = Duration::from_secs(30);
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(5);
const KEEPALIVE_PROBES: u32 = 4;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

pub struct Server {
    pub router: Router,
    pub admission: Admission,
    pub origins: Origins,
    pub pages: Pages,
    pub limits: Limits,
    pub max_age: Option<Duration>,
    pub drain_timeout: Duration,
    pub stopping: Latch,
    keys: Option<ReloadedFiles<KeyFile>>,
    certificates: Option<ReloadedFiles<TlsAcceptor>>,
    acceptor: Mutex<Option<TlsAcceptor>>,
}

/// The tasks of open connections. Dropping it closes them at once.
pub struct Connections {
    threads: ServingThreads,
    tasks: JoinSet<()>,
    /// Those that were past the limit when they were accepted, oldest first.
    over_limit: VecDeque<(AbortHandle, Weak<Connection>)>,
}

impl Connections {
    pub fn on(threads: ServingThreads) -> Self {
        Self { threads, tasks: JoinSet::new(), over_limit: VecDeque::new() }
    }

    pub async fn all_closed(&mut self) {
        while self.tasks.join_next().await.is_some() {}
    }

    fn add(&mut self, connection: Arc<Connection>, socket: std::net::TcpStream) {
        while self.tasks.try_join_next().is_some() {}
        let (is_admitted, weak) = (connection.is_admitted(), Arc::downgrade(&connection));
        let (runtime, token) = self.threads.least_used();
        let serve = connection.server.clone().serve(connection, socket, token);
        let task = self.tasks.spawn_on(serve, runtime);
        if is_admitted {
            return;
        }
        self.over_limit.push_back((task, weak));
        if self.over_limit.len() > MAX_OVER_LIMIT_CONNECTIONS
            && let Some((task, oldest)) = self.over_limit.pop_front()
            && oldest.upgrade().is_some_and(|oldest| !oldest.is_admitted())
        {
            task.abort();
        }
    }
}

impl Server {
    pub fn new(settings: &Settings, router: Router) -> Result<Arc<Self>> {
        let network = &settings.network;
        let watch_keys =
            |path| ReloadedFiles::open("api_keys", vec![path], |texts| KeyFile::parse(&texts[0]));
        let (keys, first_keys) = network.api_keys.clone().map(watch_keys).transpose()?.unzip();
        let (certificates, acceptor) = network.tls.clone().map(tls::watch).transpose()?.unzip();
        let connections = settings.limits.connections.min(connections_that_fit());
        let limits = Limits { connections, ..settings.limits.clone() };
        Ok(Arc::new(Self {
            router,
            admission: Admission::new(
                settings.listen,
                network.allow_anonymous,
                &limits,
                first_keys,
            )?,
            origins: Origins::new(settings),
            pages: Pages::new(settings),
            limits,
            max_age: network.max_connection_age,
            drain_timeout: settings.drain_timeout,
            stopping: Latch::default(),
            keys,
            certificates,
            acceptor: Mutex::new(acceptor),
        }))
    }

    pub async fn reload_files(&self) -> Infallible {
        let keys =
            ReloadedFiles::reload(self.keys.as_ref(), |keys| self.admission.replace_keys(&keys));
        let certificates = ReloadedFiles::reload(self.certificates.as_ref(), |new| {
            *self.acceptor.lock() = Some(new)
        });
        tokio::select! {
            never = keys => never,
            never = certificates => never,
        }
    }

    pub async fn accept(
        self: &Arc<Self>,
        listener: TcpListener,
        open: &mut Connections,
    ) -> Infallible {
        loop {
            // The socket leaves this runtime for that of its thread.
            let socket = match listener.accept().await.and_then(|(socket, _)| socket.into_std()) {
                Ok(socket) => socket,
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    tokio::time::sleep(PAUSE_AFTER_FAILED_ACCEPT).await;
                    continue;
                }
            };
            open.add(Connection::new(self.clone()), socket);
        }
    }

    async fn serve(
        self: Arc<Self>,
        connection: Arc<Connection>,
        socket: std::net::TcpStream,
        _thread: Arc<()>,
    ) {
        let _gauge = metrics::open_connection();
        let socket = match TcpStream::from_std(socket) {
            Ok(socket) => socket,
            Err(error) => return tracing::warn!("cannot accept a connection: {error}"),
        };
        if let Err(error) = configure(&socket) {
            tracing::debug!("cannot set a socket's options: {error}");
        }
        let acceptor = self.acceptor.lock().clone();
        let Some(acceptor) = acceptor else { return connection.serve(socket).await };
        // Boxed, so that plain connections do not have room for the state of TLS.
        Box::pin(async {
            let handshake = tls::accept(&acceptor, socket);
            let handshake = tokio::select! {
                handshake = tokio::time::timeout(HANDSHAKE_TIMEOUT, handshake) => handshake,
                () = self.stopping.wait() => return,
            };
            match handshake.unwrap_or_else(|late| Err(late.into())) {
                Ok(stream) => connection.serve(stream).await,
                Err(error) => tracing::debug!("a TLS handshake failed: {error}"),
            }
        })
        .await;
    }
}

/// A crowd that took every file descriptor would shut out the callers who have a key.
fn connections_that_fit() -> usize {
    let files = getrlimit(Resource::Nofile).current.and_then(|it| usize::try_from(it).ok());
    files.map_or(usize::MAX, |files| files - OTHER_OPEN_FILES.min(files / 2))
}

fn configure(socket: &TcpStream) -> std::io::Result<()> {
    socket.set_nodelay(true)?;
    sockopt::set_socket_keepalive(socket, true)?;
    sockopt::set_tcp_keepidle(socket, KEEPALIVE_IDLE)?;
    sockopt::set_tcp_keepintvl(socket, KEEPALIVE_INTERVAL)?;
    Ok(sockopt::set_tcp_keepcnt(socket, KEEPALIVE_PROBES)?)
}
