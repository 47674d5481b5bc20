//! Reports whether the engine is ready for calls, over gRPC and plain HTTP.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use futures_util::stream::{self, BoxStream, StreamExt};
use parlor_proto::v1::{game_service_server, session_service_server};
use parlor_sessions::Sessions;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tonic::{Request, Response, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse, health_server};

use super::Server;
use crate::metrics;

/// The empty name stands for the whole server.
const SERVICES: [&str; 3] =
    ["", game_service_server::SERVICE_NAME, session_service_server::SERVICE_NAME];
const REPORT_INTERVAL: Duration = Duration::from_millis(200);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// `grpc.health.v1`. tonic's own refuses a watch of an unknown service, which the protocol forbids.
#[derive(Clone, Default)]
pub struct HealthReporter(watch::Sender<State>);

#[derive(Clone, Copy, Default)]
enum State {
    Ready,
    #[default]
    NotReady,
    /// Watches end, since they would hold the server open.
    Stopping,
}

impl State {
    fn response(self, is_known: bool) -> HealthCheckResponse {
        let status = match self {
            _ if !is_known => ServingStatus::ServiceUnknown,
            Self::Ready => ServingStatus::Serving,
            Self::NotReady | Self::Stopping => ServingStatus::NotServing,
        };
        HealthCheckResponse { status: status.into() }
    }
}

#[tonic::async_trait]
impl health_server::Health for HealthReporter {
    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        match SERVICES.contains(&request.get_ref().service.as_str()) {
            true => Ok(Response::new(self.0.borrow().response(true))),
            false => Err(Status::not_found("service not registered")),
        }
    }

    type WatchStream = BoxStream<'static, Result<HealthCheckResponse, Status>>;

    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        let is_known = SERVICES.contains(&request.get_ref().service.as_str());
        let changes =
            stream::unfold((self.0.subscribe(), None), move |(mut states, sent)| async move {
                let is_news = |state: &State| Some(state.response(is_known)) != sent;
                let state =
                    states.wait_for(|state| is_news(state) || matches!(state, State::Stopping));
                let response = Some(*state.await.ok()?).filter(is_news)?.response(is_known);
                Some((Ok(response), (states, Some(response))))
            });
        Ok(Response::new(changes.boxed()))
    }
}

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
    pub fn report(&self) -> bool {
        let ready = self.readiness().is_ok();
        self.reporter.0.send_replace(match ready {
            true => State::Ready,
            false if self.server.stopping.is_set() => State::Stopping,
            false => State::NotReady,
        });
        ready
    }

    pub async fn keep_reporting(&self, mut reported: bool) -> Infallible {
        loop {
            tokio::time::sleep(REPORT_INTERVAL).await;
            // Report only a change, since every report wakes the health watches.
            if self.readiness().is_ok() != reported {
                reported = self.report();
            }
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
