//! Puts the layers together, serves them, and stops in order.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use parlor_proto::v1::game_service_server::{self, GameServiceServer};
use parlor_proto::v1::session_service_server::{self, SessionServiceServer};
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic_health::ServingStatus;

use crate::api::{Games, Sessions};
use crate::hub::Hub;
use crate::plugin::{self, Registry, Shelf};
use crate::settings::Settings;
use crate::store::{Location, Store};

/// The empty name stands for the whole server.
const SERVICES: [&str; 3] =
    ["", game_service_server::SERVICE_NAME, session_service_server::SERVICE_NAME];

/// Without pings, a watcher whose machine vanished would be kept for ever.
const PING_INTERVAL: Duration = Duration::from_secs(30);
const MAX_STREAMS_PER_CONNECTION: u32 = 100_000;
const TIDY_INTERVAL: Duration = Duration::from_secs(30);

pub struct Engine {
    settings: Settings,
    store: Arc<dyn Store>,
    games: Arc<Registry>,
    hub: Arc<Hub>,
    _shelf: Shelf,
}

impl Engine {
    pub fn new(settings: Settings, store: Arc<dyn Store>) -> Result<Self> {
        let shelf = match &settings.store {
            Location::Memory => Shelf::temporary(),
            Location::Sqlite(path) => Shelf::open(&path.with_added_extension("libraries")),
        };
        let shelf = shelf.context("cannot make a folder for the games' libraries")?;
        let games = Arc::new(plugin::load_games(&shelf, settings.plugins.as_deref())?);
        let hub = Arc::new(Hub::new(store.clone(), games.clone()));
        Ok(Self { settings, store, games, hub, _shelf: shelf })
    }

    pub fn sessions_in_memory(&self) -> usize {
        self.hub.sessions_in_memory()
    }

    /// Serves until `stop`, then lets calls finish for at most the drain timeout.
    pub async fn serve(&self, listener: TcpListener, stop: impl Future<Output = ()>) -> Result<()> {
        let (mut health, health_service) = tonic_health::server::health_reporter();
        for service in SERVICES {
            health.set_service_status(service, ServingStatus::Serving).await;
        }
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(parlor_proto::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        let (stop_accepting, stopped) = oneshot::channel::<()>();
        let server = Server::builder()
            .http2_keepalive_interval(Some(PING_INTERVAL))
            .max_concurrent_streams(MAX_STREAMS_PER_CONNECTION)
            .add_service(SessionServiceServer::new(Sessions(self.hub.clone())))
            .add_service(GameServiceServer::new(Games(self.games.clone())))
            .add_service(health_service)
            .add_service(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?)
            .serve_with_incoming_shutdown(
                TcpIncoming::from(listener).with_nodelay(Some(true)),
                async { _ = stopped.await },
            );
        let drain = async {
            stop.await;
            tracing::info!("stopping");
            for service in SERVICES {
                health.set_service_status(service, ServingStatus::NotServing).await;
                // This ends health watches, which would hold the server open.
                health.clear_service_status(service).await;
            }
            drop(stop_accepting);
            let hub = self.hub.clone();
            tokio::spawn(async move { hub.stop_watches().await });
            tokio::time::sleep(self.settings.drain_timeout).await;
        };
        let outcome = tokio::select! {
            outcome = server => outcome.context("the server failed"),
            () = drain => {
                tracing::warn!("some calls outlasted drain_timeout, and were cut off");
                Ok(())
            }
            never = self.keep_tidy() => match never {},
        };
        self.store.close().await;
        outcome
    }

    async fn keep_tidy(&self) -> std::convert::Infallible {
        let idle = self.settings.idle_timeout;
        loop {
            tokio::time::sleep(idle.clamp(Duration::from_millis(10), TIDY_INTERVAL)).await;
            self.hub.tidy(idle).await;
        }
    }
}
