//! Sends each request to its protocol's translation, once its origin is known to be allowed.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Extension;
use axum::body::Body;
use axum::extract::Request;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use http::header::{ACCEPT, CONTENT_TYPE, ORIGIN};
use tonic_web::GrpcWebLayer;
use tower::{ServiceBuilder, ServiceExt};

use super::connection::Connection;
use super::observe::observe;
use super::origins::Origins;
use super::protocol::{Family, Protocol, media_type};
use super::{connect, drain, web_text};

pub async fn translate(
    Extension(connection): Extension<Arc<Connection>>,
    request: Request,
    next: Next,
) -> Response {
    if let Ok(Family::Grpc) = Family::of(&request) {
        return serve_grpc(request, next).await;
    }
    let serve = |request| serve_web(&connection.server.origins, request, next);
    // Boxed, so that the future of a native call does not have room for this one.
    drain::before_reply(request, serve).boxed().await
}

/// Serves whatever a page could have sent.
async fn serve_web(origins: &Origins, request: Request, next: Next) -> Response {
    if let Err(rejection) = origins.check_origin(&request) {
        return rejection.answer(&request);
    }
    if !request.headers().contains_key(ORIGIN) && request.method() != http::Method::OPTIONS {
        return serve(origins, request, next).await;
    }
    let serve = |request| serve(origins, request, next.clone()).map(Ok::<_, Infallible>);
    let with_cors = ServiceBuilder::new().layer(origins.cors.clone()).service_fn(serve);
    with_cors.oneshot(request).boxed().await.into_response()
}

async fn serve(origins: &Origins, request: Request, next: Next) -> Response {
    match Family::of(&request) {
        Ok(Family::Grpc) => serve_grpc(request, next).await,
        Ok(Family::GrpcWeb) => serve_grpc_web(request, next).await,
        Ok(Family::Http) => match origins.check_site(&request) {
            Ok(()) => connect::serve(request, next).await,
            Err(rejection) => rejection.answer(&request),
        },
        Err(rejection) => rejection.answer(&request),
    }
}

fn serve_grpc(mut request: Request, next: Next) -> impl Future<Output = Response> {
    request.extensions_mut().insert(Protocol::Grpc);
    observe(request, next)
}

async fn serve_grpc_web(mut request: Request, next: Next) -> Response {
    // tonic-web knows the media types only in lower case and without parameters.
    for name in [CONTENT_TYPE, ACCEPT] {
        if let Ok(bare) = media_type(&request, name.clone()).try_into() {
            request.headers_mut().insert(name, bare);
        }
    }
    let serve = move |request: Request<tonic::body::Body>| {
        serve_grpc(request.map(Body::new), next.clone()).map(Ok::<_, Infallible>)
    };
    let service = ServiceBuilder::new().layer(GrpcWebLayer::new()).service_fn(serve);
    let wants_text = web_text::take_accept(&mut request);
    let response = service.oneshot(web_text::decode(request)).boxed().await.into_response();
    if wants_text { web_text::encode(response) } else { response }
}
