//! Checks a request's API key, and admits it within its caller's limits.

use std::sync::Arc;

use axum::Extension;
use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use http::header::AUTHORIZATION;
use parlor_core::error::Result;
use tonic::Status;
use tonic_reflection::pb::{v1, v1alpha};

use super::connection::Connection;
use super::methods::Method;
use crate::admission::Permit;
use crate::api::ApiError;

/// The routes that need no key and have limits of their own, so that probes work under any load. Each is
/// named by the first segment of its path. Every other route is guarded.
const OPEN_ROUTES: [&str; 3] = [
    tonic_health::pb::health_server::SERVICE_NAME,
    v1::server_reflection_server::SERVICE_NAME,
    v1alpha::server_reflection_server::SERVICE_NAME,
];

/// Adds the request's `Arc<Permit>` and its `LimitedCaller` to its extensions.
pub async fn guard(
    Extension(connection): Extension<Arc<Connection>>,
    mut request: Request,
    next: Next,
) -> Response {
    let permit = match admit(&connection, &mut request) {
        Ok(permit) => Arc::new(permit),
        Err(refusal) => return Status::from(ApiError(refusal)).into_http(),
    };
    request.extensions_mut().insert(permit.clone());
    // The permit is held here too, since a handler may drop its request at once.
    next.run(request).await
}

fn admit(connection: &Connection, request: &mut Request) -> Result<Permit> {
    let path = request.uri().path();
    let length = Method::at(path).length;
    let caller = if is_open_route(path) {
        connection.caller_of_open_routes().clone()
    } else {
        // The header is removed, so that the key cannot reach a handler's log line.
        let caller = match request.headers_mut().remove(AUTHORIZATION) {
            Some(header) => connection.server.admission.authenticate(header.as_bytes())?,
            None => connection.without_key.clone(),
        };
        connection.admit(&caller)?;
        caller
    };
    let permit = caller.admit(length)?;
    request.extensions_mut().insert(caller);
    Ok(permit)
}

pub fn is_open_route(path: &str) -> bool {
    OPEN_ROUTES.contains(&path.split('/').nth(1).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use axum::Router;
    use axum::body::Body;
    use axum::routing::get;
    use http::StatusCode;
    use tower::ServiceExt;

    use super::*;
    use crate::admission::CallLength;
    use crate::server::Server;
    use crate::server::router::with_middleware;
    use crate::settings::{Settings, Sources};

    #[tokio::test]
    async fn a_new_route_is_guarded_unless_it_is_listed_as_open() {
        let open = format!("/{}/page", OPEN_ROUTES[0]);
        let routes = Router::new().route("/page", get("new")).route(&open, get("open"));
        let flags = [("store", "memory"), ("max_calls_in_flight", "1")];
        let flags = flags.map(|(name, value)| (name.into(), value.into())).into();
        let settings = Settings::load(&Sources { flags, ..Sources::default() }).unwrap();
        let server = Server::new(&settings, with_middleware(routes)).unwrap();
        let connection = Connection::new(server.clone());
        let status = async |path: &str, key: Option<&str>| {
            let mut request = Request::get(path).extension(connection.clone());
            if let Some(key) = key {
                request = request.header(AUTHORIZATION, key);
            }
            let request = request.body(Body::empty()).unwrap();
            server.router.clone().oneshot(request).await.unwrap().status()
        };

        assert_eq!(status("/page", None).await, StatusCode::OK);
        assert_eq!(status("/page", Some("Bearer wrong")).await, StatusCode::UNAUTHORIZED);
        assert_eq!(status(&open, Some("Bearer wrong")).await, StatusCode::OK);

        let _only_permit = connection.without_key.admit(CallLength::Brief).unwrap();
        assert_eq!(status("/page", None).await, StatusCode::TOO_MANY_REQUESTS);
        assert_eq!(status(&open, None).await, StatusCode::OK);
    }
}
