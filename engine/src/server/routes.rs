//! Hands a request to the service that it is for.

use std::convert::Infallible;
use std::future::ready;

use anyhow::Result;
use futures_util::future::BoxFuture;
use http::{Request, Response};
use tonic::Status;
use tonic::body::Body;
use tonic_health::server::HealthReporter;

use super::methods::Service;
use super::request::RequestBody;
use crate::api::{GameServiceServer, Games, SessionServiceServer, Sessions};

pub type Handling = BoxFuture<'static, Result<Response<Body>, Infallible>>;
type Route = Box<dyn Fn(Request<RequestBody>) -> Handling + Send + Sync>;

pub struct Routes {
    sessions: Route,
    games: Route,
    health: Route,
    reflection: Route,
    old_reflection: Route,
}

impl Routes {
    pub fn new(sessions: Sessions, games: Games) -> Result<(Self, HealthReporter)> {
        let (reporter, health) = tonic_health::server::health_reporter();
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(parlor_proto::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        // `request` has checked the size, and gives a better refusal than tonic would.
        let any = usize::MAX;
        let routes = Self {
            sessions: route(SessionServiceServer::new(sessions).max_decoding_message_size(any)),
            games: route(GameServiceServer::new(games).max_decoding_message_size(any)),
            health: route(health),
            reflection: route(reflection().build_v1()?),
            old_reflection: route(reflection().build_v1alpha()?),
        };
        Ok((routes, reporter))
    }

    pub fn call(&self, service: Service, request: Request<RequestBody>) -> Handling {
        match service {
            Service::Sessions => (self.sessions)(request),
            Service::Games => (self.games)(request),
            Service::Health => (self.health)(request),
            Service::Reflection => (self.reflection)(request),
            Service::OldReflection => (self.old_reflection)(request),
            Service::Unknown => {
                Box::pin(ready(Ok(Status::unimplemented("there is no such method").into_http())))
            }
        }
    }
}

/// Generated services are always ready, so they are not asked.
fn route<S>(service: S) -> Route
where
    S: tower::Service<Request<RequestBody>, Future = Handling> + Clone + Send + Sync + 'static,
{
    Box::new(move |request| service.clone().call(request))
}
