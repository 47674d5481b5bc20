//! Accepts connections, and holds what they all share.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

use super::connection::Connection;
use super::reload::Watched;
use super::routes::Routes;
use super::tls;
use super::web::Origins;
use crate::admission::Gate;
use crate::admission::key_file::KeyFile;
use crate::latch::Latch;
use crate::limits::Limits;
use crate::metrics;
use crate::settings::Settings;

/// This many connections past the limit are told why. Any more are just closed.
const MAX_SURPLUS_CONNECTIONS: usize = 256;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

pub struct Front {
    pub routes: Routes,
    pub gate: Gate,
    pub origins: Origins,
    pub limits: Limits,
    pub max_age: Option<Duration>,
    pub drain_timeout: Duration,
    pub stopping: Latch,
    keys: Option<Watched<KeyFile>>,
    certificates: Option<Watched<TlsAcceptor>>,
    acceptor: Mutex<Option<TlsAcceptor>>,
}

/// The tasks of open connections. Dropping it cuts them.
#[derive(Default)]
pub struct Connections {
    welcome: JoinSet<()>,
    surplus: JoinSet<()>,
}

impl Connections {
    pub async fn all_closed(&mut self) {
        while self.welcome.join_next().await.is_some() {}
        while self.surplus.join_next().await.is_some() {}
    }

    fn forget_closed(&mut self) {
        while self.welcome.try_join_next().is_some() {}
        while self.surplus.try_join_next().is_some() {}
    }
}

impl Front {
    pub fn new(settings: &Settings, routes: Routes) -> Result<Arc<Self>> {
        let edge = &settings.edge;
        let watch_keys =
            |path| Watched::open("api_keys", vec![path], |texts| KeyFile::parse(&texts[0]));
        let (keys, first_keys) = edge.api_keys.clone().map(watch_keys).transpose()?.unzip();
        let (certificates, acceptor) = edge.tls.clone().map(tls::watch).transpose()?.unzip();
        Ok(Arc::new(Self {
            routes,
            gate: Gate::new(settings, first_keys)?,
            origins: Origins::new(&edge.cors_origins),
            limits: settings.limits.clone(),
            max_age: edge.max_connection_age,
            drain_timeout: settings.drain_timeout,
            stopping: Latch::default(),
            keys,
            certificates,
            acceptor: Mutex::new(acceptor),
        }))
    }

    pub async fn follow_files(&self) -> Infallible {
        let keys = Watched::follow(self.keys.as_ref(), |keys| self.gate.replace_keys(&keys));
        let certificates =
            Watched::follow(self.certificates.as_ref(), |new| *self.acceptor.lock() = Some(new));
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
            let socket = match listener.accept().await {
                Ok((socket, _)) => socket,
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    tokio::time::sleep(PAUSE_AFTER_FAILED_ACCEPT).await;
                    continue;
                }
            };
            open.forget_closed();
            if open.welcome.len() < self.limits.connections {
                open.welcome.spawn(self.clone().serve(socket, true));
            } else if open.surplus.len() < MAX_SURPLUS_CONNECTIONS {
                open.surplus.spawn(self.clone().serve(socket, false));
            }
        }
    }

    async fn serve(self: Arc<Self>, socket: TcpStream, within_limit: bool) {
        let _counted = metrics::connection();
        _ = socket.set_nodelay(true);
        let acceptor = self.acceptor.lock().clone();
        let connection = Connection::new(self.clone(), within_limit);
        let Some(acceptor) = acceptor else { return connection.serve(socket).await };
        // Boxed, so that plain connections do not carry room for TLS.
        Box::pin(async {
            let handshake = tokio::select! {
                handshake = tokio::time::timeout(HANDSHAKE_TIMEOUT, acceptor.accept(socket)) => handshake,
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
