//! Reports whether the engine is ready for calls, over gRPC and plain HTTP.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use parlor_proto::v1::{game_service_server, session_service_server};
use parlor_sessions::Sessions;
use tokio::net::TcpListener;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use super::Server;
use crate::metrics;

/// The empty name stands for the whole server.
const SERVICES: [&str; 3] =
    ["", game_service_server::SERVICE_NAME, session_service_server::SERVICE_NAME];
const REPORT_INTERVAL: Duration = Duration::from_millis(200);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Clone)]
pub struct Health {
    pub server: Arc<Server>,
    pub sessions: Arc<Sessions>,
    pub reporter: HealthReporter,
}

impl Health {
    fn readiness(&self) -> Result<(), &'static str> {
        if self.server.stopping.is_set() {
            Err("stopping\n")
        } else if !self.sessions.is_healthy() {
            Err("the store does not answer\n")
        } else {
            Ok(())
        }
    }

    /// Brings `grpc.health.v1` up to date, and returns whether the engine is ready.
    pub async fn report(&self) -> bool {
        let ready = self.readiness().is_ok();
        let status = if ready { ServingStatus::Serving } else { ServingStatus::NotServing };
        for service in SERVICES {
            self.reporter.set_service_status(service, status).await;
        }
        ready
    }

    pub async fn keep_reporting(&self, mut reported: bool) -> Infallible {
        loop {
            tokio::time::sleep(REPORT_INTERVAL).await;
            // Report only a change, since every report wakes the health watches.
            if self.readiness().is_ok() != reported {
                reported = self.report().await;
            }
        }
    }

    /// Ends health watches, which would hold the server open.
    pub async fn end_watches(&self) {
        self.report().await;
        for service in SERVICES {
            self.reporter.clone().clear_service_status(service).await;
        }
    }

    pub async fn serve_ops(self, listener: TcpListener) -> std::io::Result<()> {
        let ready = move || {
            let readiness = self.readiness().map_err(|why| (StatusCode::SERVICE_UNAVAILABLE, why));
            std::future::ready(readiness.map(|()| "ok\n"))
        };
        let page = async || {
            let page = metrics::render().map_err(|_| StatusCode::INTERNAL_SERVER_ERROR);
            page.map(|page| ([(CONTENT_TYPE, OPEN_METRICS)], page))
        };
        let router = Router::new()
            .route("/livez", get(async || "ok\n"))
            .route("/readyz", get(ready))
            .route("/metrics", get(page))
            .fallback(async || (StatusCode::NOT_FOUND, "Try /metrics, /livez or /readyz.\n"));
        axum::serve(listener, router).await
    }
}
