//! The Parlor protocol, generated from the files in `parlor/v1`.

pub mod changes;

/// For the engine and `parlor` alone. It may change in any release.
#[doc(hidden)]
pub mod codec;

/// The messages, clients and servers of the package `parlor.v1`.
pub mod v1 {
    tonic::include_proto!("parlor.v1");
}

/// The encoded `FileDescriptorSet` of the protocol and all it imports.
pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");

/// The OpenAPI description of the calls over HTTP, which `tools/generate` writes.
pub const OPENAPI: &str = include_str!("../openapi.json");

/// The domain of the `google.rpc.ErrorInfo` in every refusal.
pub const ERROR_DOMAIN: &str = "parlor";
