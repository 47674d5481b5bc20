//! gRPC-Web, and which sites' pages may use it.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::header::{CONTENT_TYPE, ORIGIN};
use http::{HeaderValue, Method, Request, Response, StatusCode, Version};
use tonic::Status;
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{ServiceBuilder, ServiceExt};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::call;
use super::connection::Connection;
use super::reply::Reply;

/// The longest that Chromium keeps a preflight's answer.
const PREFLIGHT_LIFETIME: Duration = Duration::from_secs(2 * 60 * 60);

pub struct Origins {
    allowed: Vec<String>,
    cors: CorsLayer,
}

impl Origins {
    pub fn new(allowed: &[String]) -> Self {
        // `serve` lets only allowed origins get this far.
        let cors = CorsLayer::new()
            .allow_origin(AllowOrigin::mirror_request())
            .allow_methods([Method::POST])
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers([
                Status::GRPC_STATUS,
                Status::GRPC_MESSAGE,
                Status::GRPC_STATUS_DETAILS,
            ])
            .max_age(PREFLIGHT_LIFETIME);
        Self { allowed: allowed.to_vec(), cors }
    }

    fn allow(&self, origin: &HeaderValue) -> bool {
        self.allowed.iter().any(|allowed| allowed == "*" || allowed == origin)
    }
}

pub fn is_plain_grpc(request: &Request<Body>) -> bool {
    request.version() == Version::HTTP_2
        && matches!(grpc_flavour(request), Some([] | [b'+' | b';', ..]))
        && !request.headers().contains_key(ORIGIN)
}

/// Serves all that is not plain gRPC. It is boxed so that other calls do not carry room for it.
pub fn serve(
    connection: Arc<Connection>,
    request: Request<Body>,
) -> BoxFuture<'static, Response<Reply>> {
    let origins = &connection.front.origins;
    // CORS alone would only hide the answer. A page that reaches a loopback engine by rebinding
    // its own name needs no preflight, but still tells its origin.
    if request.headers().get(ORIGIN).is_some_and(|origin| !origins.allow(origin)) {
        return refuse(StatusCode::FORBIDDEN, "This page's origin is not in cors_origins.\n");
    }
    let is_web = grpc_flavour(&request).is_some_and(|flavour| flavour.starts_with(b"-web"));
    if !is_web && request.method() != Method::OPTIONS {
        let advice = "This port serves gRPC and gRPC-Web. Metrics and probes are at ops_listen.\n";
        return refuse(StatusCode::UNSUPPORTED_MEDIA_TYPE, advice);
    }
    let service =
        ServiceBuilder::new().layer(origins.cors.clone()).layer(GrpcWebLayer::new()).service_fn(
            move |request| call::serve(connection.clone(), request).map(Ok::<_, Infallible>),
        );
    service.oneshot(request).map(|Ok(response)| response.map(Reply::from)).boxed()
}

/// What follows `application/grpc` in the content type.
fn grpc_flavour(request: &Request<Body>) -> Option<&[u8]> {
    request.headers().get(CONTENT_TYPE)?.as_bytes().strip_prefix(b"application/grpc")
}

fn refuse(status: StatusCode, why: &str) -> BoxFuture<'static, Response<Reply>> {
    let mut response = Response::new(Body::new(why.to_owned()).into());
    *response.status_mut() = status;
    std::future::ready(response).boxed()
}
