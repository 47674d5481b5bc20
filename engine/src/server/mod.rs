//! Puts the layers together, serves them, and stops in order.

mod call;
mod connection;
mod cork;
mod front;
mod health;
mod methods;
mod reload;
mod reply;
mod request;
mod routes;
mod tls;
mod web;

use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::net::TcpListener;
use tokio::sync::Mutex;

use crate::api::{Games, Sessions};
use crate::hub::Hub;
use crate::plugin::Catalogue;
use crate::settings::Settings;
use crate::store::Store;
use front::{Connections, Front};
use health::Health;
use routes::Routes;

pub struct Engine {
    settings: Settings,
    store: Arc<dyn Store>,
    hub: Arc<Hub>,
    front: Arc<Front>,
    health: Health,
    catalogue: Mutex<Catalogue>,
}

impl Engine {
    pub fn new(settings: Settings, store: Arc<dyn Store>) -> Result<Self> {
        let catalogue = Catalogue::new(&settings)?;
        let games = catalogue.registry();
        let hub = Arc::new(Hub::new(store.clone(), games.clone(), &settings));
        let limits = settings.limits.clone();
        let sessions = Sessions::new(hub.clone(), limits.clone());
        let (routes, reporter) =
            Routes::new(sessions, Games { registry: games, hub: hub.clone(), limits })?;
        let front = Front::new(&settings, routes)?;
        let health = Health { front: front.clone(), hub: hub.clone(), reporter };
        Ok(Self { settings, store, hub, front, health, catalogue: Mutex::new(catalogue) })
    }

    /// Loads the plugins that are there now, and the earlier builds that stored sessions need.
    pub async fn load_plugins(&self) -> Result<()> {
        self.catalogue.lock().await.load(&*self.hub).await
    }

    pub fn sessions_in_memory(&self) -> usize {
        self.hub.sessions_in_memory()
    }

    /// Serves until `stop`, then lets calls finish for at most the drain timeout.
    pub async fn serve(&self, listener: TcpListener, stop: impl Future<Output = ()>) -> Result<()> {
        let ready = self.health.report().await;
        let mut connections = Connections::default();
        let serve_and_drain = async {
            tokio::select! {
                never = self.front.accept(listener, &mut connections) => match never {},
                never = self.health.keep_reporting(ready) => match never {},
                () = stop => self.drain(&mut connections).await,
            }
        };
        tokio::select! {
            () = serve_and_drain => {}
            never = self.front.follow_files() => match never {},
            never = self.follow_plugins() => match never {},
            never = self.hub.run() => match never {},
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
        self.front.stopping.set();
        self.health.sign_off().await;
        let hub = self.hub.clone();
        tokio::spawn(async move { hub.stop_watches().await });
        let closed = tokio::time::timeout(self.settings.drain_timeout, connections.all_closed());
        if closed.await.is_err() {
            tracing::warn!("some calls outlasted drain_timeout, and were cut off");
        }
    }

    async fn follow_plugins(&self) -> std::convert::Infallible {
        self.catalogue.lock().await.watch(&*self.hub).await
    }
}
