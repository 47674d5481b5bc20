//! Every gRPC method that the engine serves, as the protocol's descriptors declare it.

use std::collections::HashMap;
use std::sync::LazyLock;

use prost::Message;
use prost_types::FileDescriptorSet;
use prost_types::method_options::IdempotencyLevel;
use tonic_reflection::pb::{v1, v1alpha};

use super::fields::Schema;
use super::guard::is_open_route;
use crate::admission::CallLength;
use crate::metrics::MethodMetrics;

/// `ImportSession` has labels, but is not listed because it needs the room for its file.
const WITH_REPEATED_FIELDS: [&str; 6] =
    ["CreateSession", "ExplorePosition", "GetSession", "ListSessions", "Play", "SuggestMove"];
const IMPORTS: [&str; 2] = ["ImportSession", "UploadSession"];
const EXPORTS: [&str; 2] = ["ExportSession", "DownloadSession"];
const WATCHES: [&str; 2] = ["WatchSession", "WatchSessions"];

static BY_PATH: LazyLock<HashMap<String, Method>> = LazyLock::new(read_descriptors);

/// Stands for every path that names no method, so that callers cannot make up metric labels.
static UNKNOWN: LazyLock<Method> = LazyLock::new(|| Method {
    name: "unknown",
    client_streaming: false,
    server_streaming: false,
    is_read_only: true,
    is_import: false,
    is_watch: false,
    is_open_route: false,
    length: CallLength::Brief,
    has_repeated_fields: false,
    schema: Schema::default(),
    metrics: MethodMetrics::new("unknown"),
});

pub struct Method {
    pub name: &'static str,
    pub client_streaming: bool,
    pub server_streaming: bool,
    /// Such a call may be dropped halfway when its client hangs up.
    pub is_read_only: bool,
    /// An import is the one write that may be dropped halfway too.
    pub is_import: bool,
    /// Once it is open, such a stream counts among the watchers, and not among the calls.
    pub is_watch: bool,
    pub is_open_route: bool,
    pub length: CallLength,
    /// Such a request has a lower size limit.
    pub has_repeated_fields: bool,
    pub schema: Schema,
    pub metrics: MethodMetrics,
}

impl Method {
    pub fn at(path: &str) -> &'static Self {
        BY_PATH.get(path).unwrap_or_else(|| &UNKNOWN)
    }

    pub fn exists_at(path: &str) -> bool {
        BY_PATH.contains_key(path)
    }

    pub fn paths_of(service: &str) -> impl Iterator<Item = &'static str> {
        let prefix = format!("/{service}/");
        BY_PATH.keys().map(String::as_str).filter(move |path| path.starts_with(&prefix))
    }
}

fn read_descriptors() -> HashMap<String, Method> {
    let sets = [
        parlor_proto::DESCRIPTORS,
        tonic_health::pb::FILE_DESCRIPTOR_SET,
        v1::FILE_DESCRIPTOR_SET,
        v1alpha::FILE_DESCRIPTOR_SET,
    ];
    let decode = |set| FileDescriptorSet::decode(set).expect("the build made these").file;
    let mut methods = HashMap::new();
    let files: Vec<_> = sets.into_iter().flat_map(decode).collect();
    for file in &files {
        for service in &file.service {
            for method in &service.method {
                let name: &str = method.name().to_owned().leak();
                let level = method.options.as_ref().map(|options| options.idempotency_level());
                let path = format!("/{}.{}/{name}", file.package(), service.name());
                let (is_import, is_watch) = (IMPORTS.contains(&name), WATCHES.contains(&name));
                let is_stream = method.client_streaming() || method.server_streaming();
                let is_long = is_import || EXPORTS.contains(&name) || (is_stream && !is_watch);
                let described = Method {
                    name,
                    client_streaming: method.client_streaming(),
                    server_streaming: method.server_streaming(),
                    is_read_only: level == Some(IdempotencyLevel::NoSideEffects),
                    is_import,
                    is_watch,
                    is_open_route: is_open_route(&path),
                    length: if is_long { CallLength::Long } else { CallLength::Brief },
                    schema: Schema::of(method.input_type(), &files),
                    has_repeated_fields: WITH_REPEATED_FIELDS.contains(&name),
                    metrics: MethodMetrics::new(name),
                };
                methods.insert(path, described);
            }
        }
    }
    methods
}
