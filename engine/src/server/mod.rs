//! The engine's port. A request passes through these modules in order:
//!
//! 1. `accept` and `connection` take the connection, give it one of the `threads`, and speak TLS and
//!    HTTP.
//! 2. `router` finds the route. `pages` serves the browser client's files, and the rest are calls.
//! 3. `web` has `origins` check the site, and finds the `protocol`. It translates gRPC-Web, and
//!    has `connect` give a call in plain HTTP its status. A `websocket` makes such a call too.
//! 4. `observe` opens the call's log span, and counts the call.
//! 5. `guard` checks the API key and the limits on load.
//! 6. `grpc` has `framing` and `request` read the request within its limits, and runs the handler
//!    in `api`. Handlers know only protobuf, so `json` transcodes the messages.
//! 7. `reply` hands the answer to the connection as fast as the client reads it.

mod accept;
mod connect;
mod connection;
mod cork;
mod deadline;
mod drain;
mod fields;
mod framing;
mod grpc;
mod guard;
mod gzip;
mod health;
mod json;
mod methods;
mod observe;
mod origins;
mod pages;
mod protocol;
mod rejection;
mod reload;
mod reply;
mod request;
mod router;
mod send_queue;
mod stream_task;
mod threads;
mod tls;
mod web;
mod web_text;
mod websocket;

pub use accept::{Connections, Server};
pub use health::{Health, HealthReporter};
pub use router::router;
pub use threads::ServingThreads;
