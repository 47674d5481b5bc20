//! Every method that the engine serves, as the protocol's descriptors declare it.

use std::collections::HashMap;
use std::sync::LazyLock;

use parlor_proto::v1::{game_service_server, session_service_server};
use prost::Message;
use prost_types::FileDescriptorSet;
use prost_types::method_options::IdempotencyLevel;
use tonic_reflection::pb::{v1, v1alpha};

use crate::metrics::MethodMetrics;

/// `ImportSession` has labels too, but needs the room for its file.
const SWELLING: [&str; 6] =
    ["CreateSession", "ExplorePosition", "GetSession", "ListSessions", "Play", "SuggestMove"];

pub struct Method {
    pub name: &'static str,
    pub service: Service,
    pub takes_stream: bool,
    pub gives_stream: bool,
    /// Whether it may be dropped halfway.
    pub only_reads: bool,
    /// Whether its requests hold lists, which may take a hundred times their size once decoded.
    pub swells: bool,
    pub metrics: MethodMetrics,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Service {
    Sessions,
    Games,
    Health,
    Reflection,
    OldReflection,
    /// Stands for every path that names no method, so that callers cannot make up labels.
    Unknown,
}

impl Service {
    /// The others need no key and are never shed, so that probes work under any load.
    pub fn is_guarded(self) -> bool {
        matches!(self, Self::Sessions | Self::Games)
    }

    fn named(name: &str) -> Self {
        match name {
            session_service_server::SERVICE_NAME => Self::Sessions,
            game_service_server::SERVICE_NAME => Self::Games,
            tonic_health::pb::health_server::SERVICE_NAME => Self::Health,
            v1::server_reflection_server::SERVICE_NAME => Self::Reflection,
            v1alpha::server_reflection_server::SERVICE_NAME => Self::OldReflection,
            _ => Self::Unknown,
        }
    }
}

impl Method {
    pub fn at(path: &str) -> &'static Self {
        static KNOWN: LazyLock<HashMap<String, Method>> = LazyLock::new(by_path);
        static UNKNOWN: LazyLock<Method> = LazyLock::new(|| Method {
            name: "unknown",
            service: Service::Unknown,
            takes_stream: true,
            gives_stream: false,
            only_reads: true,
            swells: false,
            metrics: MethodMetrics::new("unknown"),
        });
        KNOWN.get(path).unwrap_or_else(|| &UNKNOWN)
    }
}

fn by_path() -> HashMap<String, Method> {
    let sets = [
        parlor_proto::DESCRIPTORS,
        tonic_health::pb::FILE_DESCRIPTOR_SET,
        v1::FILE_DESCRIPTOR_SET,
        v1alpha::FILE_DESCRIPTOR_SET,
    ];
    let decode = |set| FileDescriptorSet::decode(set).expect("the build made these").file;
    let mut methods = HashMap::new();
    for file in sets.into_iter().flat_map(decode) {
        for service in &file.service {
            let service_name = format!("{}.{}", file.package(), service.name());
            for method in &service.method {
                let name: &str = method.name().to_owned().leak();
                let level = method.options.as_ref().map(|options| options.idempotency_level());
                let described = Method {
                    name,
                    service: Service::named(&service_name),
                    takes_stream: method.client_streaming(),
                    gives_stream: method.server_streaming(),
                    only_reads: level == Some(IdempotencyLevel::NoSideEffects),
                    swells: SWELLING.contains(&name),
                    metrics: MethodMetrics::new(name),
                };
                methods.insert(format!("/{service_name}/{name}"), described);
            }
        }
    }
    methods
}
