//! Accepts connections, and holds what they all share.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

use super::connection::Connection;
use super::reload::ReloadedFiles;
use super::tls;
use super::web::Origins;
use crate::admission::Admission;
use crate::admission::key_file::KeyFile;
use crate::latch::Latch;
use crate::limits::Limits;
use crate::metrics;
use crate::settings::Settings;

/// This many connections past the limit get a refusal that says why. Any more are just closed.
const MAX_OVER_LIMIT_CONNECTIONS: usize = 256;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

pub struct Server {
    pub router: Router,
    pub admission: Admission,
    pub origins: Origins,
    pub limits: Limits,
    pub max_age: Option<Duration>,
    pub drain_timeout: Duration,
    pub stopping: Latch,
    keys: Option<ReloadedFiles<KeyFile>>,
    certificates: Option<ReloadedFiles<TlsAcceptor>>,
    acceptor: Mutex<Option<TlsAcceptor>>,
}

/// The tasks of open connections. Dropping it closes them at once.
#[derive(Default)]
pub struct Connections {
    within_limit: JoinSet<()>,
    over_limit: JoinSet<()>,
}

impl Connections {
    pub async fn all_closed(&mut self) {
        while self.within_limit.join_next().await.is_some() {}
        while self.over_limit.join_next().await.is_some() {}
    }

    fn remove_closed(&mut self) {
        while self.within_limit.try_join_next().is_some() {}
        while self.over_limit.try_join_next().is_some() {}
    }
}

impl Server {
    pub fn new(settings: &Settings, router: Router) -> Result<Arc<Self>> {
        let network = &settings.network;
        let watch_keys =
            |path| ReloadedFiles::open("api_keys", vec![path], |texts| KeyFile::parse(&texts[0]));
        let (keys, first_keys) = network.api_keys.clone().map(watch_keys).transpose()?.unzip();
        let (certificates, acceptor) = network.tls.clone().map(tls::watch).transpose()?.unzip();
        Ok(Arc::new(Self {
            router,
            admission: Admission::new(
                settings.listen,
                network.allow_anonymous,
                &settings.limits,
                first_keys,
            )?,
            origins: Origins::new(&network.cors_origins),
            limits: settings.limits.clone(),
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
            let socket = match listener.accept().await {
                Ok((socket, _)) => socket,
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    tokio::time::sleep(PAUSE_AFTER_FAILED_ACCEPT).await;
                    continue;
                }
            };
            open.remove_closed();
            if open.within_limit.len() < self.limits.connections {
                open.within_limit.spawn(self.clone().serve(socket, true));
            } else if open.over_limit.len() < MAX_OVER_LIMIT_CONNECTIONS {
                open.over_limit.spawn(self.clone().serve(socket, false));
            }
        }
    }

    async fn serve(self: Arc<Self>, socket: TcpStream, within_limit: bool) {
        let _gauge = metrics::open_connection();
        _ = socket.set_nodelay(true);
        let acceptor = self.acceptor.lock().clone();
        let connection = Connection::new(self.clone(), within_limit);
        let Some(acceptor) = acceptor else { return connection.serve(socket).await };
        // Boxed, so that plain connections do not have room for the state of TLS.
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
