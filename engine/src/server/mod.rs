//! The engine's port. A request passes through these modules in order:
//!
//! 1. `accept` and `connection` take the connection, and speak TLS and HTTP.
//! 2. `router` finds the route.
//! 3. `web` checks the origin, and translates gRPC-Web.
//! 4. `observe` opens the call's log span, and counts the call.
//! 5. `guard` checks the API key and the limits on load.
//! 6. `grpc` reads the request within its size limit, and runs the handler in `api`.

mod accept;
mod connection;
mod cork;
mod grpc;
mod guard;
mod health;
mod methods;
mod observe;
mod reload;
mod request;
mod router;
mod tls;
mod web;

pub use accept::{Connections, Server};
pub use health::Health;
pub use router::router;
