//! The engine's port. A request passes through these modules in order:
//!
//! 1. `accept` and `connection` take the connection, and speak TLS and HTTP.
//! 2. `router` finds the route.
//! 3. `web` checks the origin, and translates gRPC-Web.
//! 4. `observe` opens the call's log span, and counts the call.
//! 5. `guard` checks the API key and the limits on load.
//! 6. `grpc` has `request` read the request within its limits, and runs the handler in `api`.
//! 7. `reply` hands the answer to the connection as fast as the client reads it.

mod accept;
mod connection;
mod cork;
mod deadline;
mod fields;
mod grpc;
mod guard;
mod gzip;
mod health;
mod methods;
mod observe;
mod reload;
mod reply;
mod request;
mod router;
mod send_queue;
mod stream_task;
mod tls;
mod web;
mod web_text;

pub use accept::{Connections, Server};
pub use health::{Health, HealthReporter};
pub use router::router;
