//! The routes of the engine's port.

use std::convert::Infallible;

use anyhow::Result;
use axum::Router;
use axum::extract::Request;
use axum::middleware::from_fn;
use axum::response::{IntoResponse, Response};
use parlor_proto::v1::game_service_server::GameServiceServer;
use parlor_proto::v1::session_service_server::SessionServiceServer;
use tonic::Status;
use tonic::server::NamedService;
use tonic_health::pb::health_server::HealthServer;
use tower::Service;

use super::methods::Method;
use super::{HealthReporter, grpc, guard, web};
use crate::api::{GamesApi, SessionsApi};

pub fn router(sessions: SessionsApi, games: GamesApi) -> Result<(Router, HealthReporter)> {
    let reporter = HealthReporter::default();
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(parlor_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
    };
    // `grpc` has checked the size by then, and gives a clearer refusal than tonic would.
    let any_size = usize::MAX;
    let routes = Router::new()
        .merge(grpc_routes(SessionServiceServer::new(sessions).max_decoding_message_size(any_size)))
        .merge(grpc_routes(GameServiceServer::new(games).max_decoding_message_size(any_size)))
        .merge(grpc_routes(HealthServer::new(reporter.clone())))
        .merge(grpc_routes(reflection().build_v1()?))
        .merge(grpc_routes(reflection().build_v1alpha()?));
    Ok((with_middleware(routes), reporter))
}

/// Guards every route, gRPC or not, unless `guard` lists it as open.
pub(super) fn with_middleware(routes: Router) -> Router {
    routes.route_layer(from_fn(guard::guard)).fallback(not_found).layer(from_fn(web::translate))
}

/// A route for each of a service's methods.
fn grpc_routes<S>(service: S) -> Router
where
    S: Service<Request, Error = Infallible> + NamedService + Clone + Send + Sync + 'static,
    S::Response: IntoResponse,
    S::Future: Send,
{
    Method::paths_of(S::NAME)
        .fold(Router::new(), |routes, path| routes.route_service(path, service.clone()))
        .route_layer(from_fn(grpc::serve))
}

async fn not_found(request: Request) -> Response {
    if web::is_grpc(&request) {
        Status::unimplemented("there is no such method").into_http()
    } else {
        web::not_grpc()
    }
}
