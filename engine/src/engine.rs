//! Puts the crates together, serves them, and stops them in order.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use parlor_plugins::Catalogue;
use parlor_sessions::Sessions;
use parlor_store::Store;
use tokio::net::TcpListener;
use tokio::sync::Mutex;

use crate::api::{GamesApi, SessionsApi};
use crate::server::{Connections, Health, Server, ServingThreads, router};
use crate::settings::Settings;
use crate::workbench::WorkbenchApi;

pub struct Engine {
    store: Arc<dyn Store>,
    sessions: Arc<Sessions>,
    server: Arc<Server>,
    health: Health,
    catalogue: Mutex<Catalogue>,
    drain_timeout: Duration,
}

impl Engine {
    pub fn new(settings: Settings, store: Arc<dyn Store>) -> Result<Self> {
        let catalogue = Catalogue::new(settings.plugins.clone())?;
        let games = catalogue.registry();
        let sessions = Sessions::new(settings.sessions.clone(), store.clone(), games.clone());
        let sessions = Arc::new(sessions);
        let workbench = catalogue.dev_status().filter(|_| settings.network.web).map(|status| {
            WorkbenchApi::new(games.clone(), sessions.clone(), status, &settings.limits)
        });
        let (router, reporter) = router(
            SessionsApi::new(sessions.clone(), settings.limits.clone()),
            GamesApi::new(games, sessions.clone(), settings.limits.clone(), settings.network.web),
            workbench,
        )?;
        let server = Server::new(&settings, router)?;
        let health = Health { server: server.clone(), sessions: sessions.clone(), reporter };
        let (catalogue, drain_timeout) = (Mutex::new(catalogue), settings.drain_timeout);
        Ok(Self { store, sessions, server, health, catalogue, drain_timeout })
    }

    /// Loads the plugins that are there now, and the earlier builds that stored sessions need.
    pub async fn load_plugins(&self) -> Result<()> {
        self.catalogue.lock().await.load(self.sessions.replay_check()).await
    }

    pub fn sessions_in_memory(&self) -> usize {
        self.sessions.count_in_memory()
    }

    /// Serves until `stop`, then lets calls finish for at most the drain timeout.
    pub async fn serve(
        &self,
        listener: TcpListener,
        threads: ServingThreads,
        stop: impl Future<Output = ()>,
    ) -> Result<()> {
        let ready = self.health.report();
        let mut connections = Connections::on(threads);
        let serve_and_drain = async {
            tokio::select! {
                never = self.server.accept(listener, &mut connections) => match never {},
                never = self.health.keep_reporting(ready) => match never {},
                () = stop => self.drain(&mut connections).await,
            }
        };
        tokio::select! {
            () = serve_and_drain => {}
            never = self.server.reload_files() => match never {},
            never = self.reload_plugins() => match never {},
            never = self.sessions.run() => match never {},
        }
        drop(connections);
        self.store.close().await;
        Ok(())
    }

    /// Serves metrics and probes until it is dropped, which should be after the drain.
    pub async fn serve_ops(&self, listener: TcpListener) -> Result<()> {
        self.health.clone().serve_ops(listener).await.context("the ops server failed")
    }

    async fn drain(&self, connections: &mut Connections) {
        tracing::info!("stopping");
        self.server.stopping.set();
        self.health.report();
        let sessions = self.sessions.clone();
        tokio::spawn(async move { sessions.begin_shutdown().await });
        if tokio::time::timeout(self.drain_timeout, connections.all_closed()).await.is_err() {
            tracing::warn!("some calls outlasted drain_timeout, and were cut off");
        }
    }

    async fn reload_plugins(&self) -> Infallible {
        self.catalogue.lock().await.watch(self.sessions.replay_check()).await
    }
}
