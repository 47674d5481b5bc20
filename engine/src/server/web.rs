//! Tells gRPC, gRPC-Web and other requests apart, and checks which site a browser's request is from.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::body::Body;
use axum::extract::Request;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use http::header::{ACCEPT, CONTENT_TYPE, ORIGIN};
use http::{HeaderValue, StatusCode, Version};
use tonic::Status;
use tonic_web::GrpcWebLayer;
use tower::{ServiceBuilder, ServiceExt};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::connection::Connection;
use super::methods::Method;
use super::observe::observe;
use super::web_text;

/// The longest that Chromium keeps a preflight's answer.
const PREFLIGHT_LIFETIME: Duration = Duration::from_secs(2 * 60 * 60);

pub struct Origins {
    allowed: Vec<String>,
    cors: CorsLayer,
}

impl Origins {
    pub fn new(allowed: &[String]) -> Self {
        // Any origin is mirrored, because `translate` has already refused those that are not allowed.
        let cors = CorsLayer::new()
            .allow_origin(AllowOrigin::mirror_request())
            .allow_methods([http::Method::POST])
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

/// Marks a request that came as gRPC, or as gRPC-Web.
#[derive(Clone)]
struct Grpc;

/// This is known only to the middleware and routes that come after [`translate`].
pub fn is_grpc(request: &Request) -> bool {
    request.extensions().get::<Grpc>().is_some()
}

pub async fn translate(
    Extension(connection): Extension<Arc<Connection>>,
    mut request: Request,
    next: Next,
) -> Response {
    if is_native_grpc(&request) {
        return serve_grpc(request, next).await;
    }
    let origins = &connection.server.origins;
    // CORS alone would only hide the answer. A page that reaches a loopback engine by DNS rebinding
    // needs no preflight, but it still sends its origin.
    if request.headers().get(ORIGIN).is_some_and(|origin| !origins.allow(origin)) {
        let why = "This page's origin is not in cors_origins.\n";
        return (StatusCode::FORBIDDEN, why).into_response();
    }
    // tonic-web knows the media types only in lower case and without parameters.
    for name in [CONTENT_TYPE, ACCEPT] {
        if let Some(bare) = request.headers().get(&name).and_then(bare_grpc_web_type) {
            request.headers_mut().insert(name, bare);
        }
    }
    let is_grpc_web = grpc_subtype(&request).is_some_and(|subtype| subtype.starts_with(b"-web"));
    if is_grpc_web || request.method() == http::Method::OPTIONS {
        let serve = move |request: Request<tonic::body::Body>| {
            serve_grpc(request.map(Body::new), next.clone()).map(Ok::<_, Infallible>)
        };
        let layers = ServiceBuilder::new().layer(origins.cors.clone()).layer(GrpcWebLayer::new());
        let wants_text = web_text::take_accept(&mut request);
        let request = web_text::decode(request);
        // Boxed, so that the future of a native call does not have room for this one.
        let response = layers.service_fn(serve).oneshot(request).boxed().await.into_response();
        if wants_text { web_text::encode(response) } else { response }
    } else if Method::exists_at(request.uri().path()) {
        not_grpc()
    } else {
        next.run(request).await
    }
}

fn serve_grpc(mut request: Request, next: Next) -> impl Future<Output = Response> {
    request.extensions_mut().insert(Grpc);
    observe(request, next)
}

pub fn not_grpc() -> Response {
    let advice = "This port serves gRPC and gRPC-Web. Metrics and probes are at ops_listen.\n";
    (StatusCode::UNSUPPORTED_MEDIA_TYPE, advice).into_response()
}

fn is_native_grpc(request: &Request) -> bool {
    request.version() == Version::HTTP_2
        && matches!(grpc_subtype(request), Some([] | [b'+' | b';', ..]))
        && !request.headers().contains_key(ORIGIN)
}

fn bare_grpc_web_type(header: &HeaderValue) -> Option<HeaderValue> {
    let bare = header.to_str().ok()?.split([';', ',']).next()?.trim().to_ascii_lowercase();
    bare.starts_with("application/grpc-web").then_some(bare)?.try_into().ok()
}

/// What follows `application/grpc` in the content type.
fn grpc_subtype(request: &Request) -> Option<&[u8]> {
    request.headers().get(CONTENT_TYPE)?.as_bytes().strip_prefix(b"application/grpc")
}
