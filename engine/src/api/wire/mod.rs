//! How messages get on and off the wire.
//!
//! Every move sends its session three times or more. Building each as a prost message first took
//! a quarter of the engine's time, so those are written straight from the table instead.

mod writer;

pub use writer::{Content, Encoded, fields};

include!(concat!(env!("OUT_DIR"), "/parlor.v1.rs"));
