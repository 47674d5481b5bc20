//! Copies of the engine's messages with only the fields that the benchmark reads. Decoding the
//! whole messages would take the client about as long as a move takes the engine.

use parlor_proto::v1::{Refusal, SessionStatus, WatchEnded};
use prost::{Message, Oneof};

#[derive(Message)]
pub struct PlayResponse {
    #[prost(message, repeated, tag = "1")]
    pub items: Vec<PlayItem>,
}

#[derive(Message)]
pub struct PlayItem {
    #[prost(uint64, tag = "1")]
    pub tag: u64,
    #[prost(oneof = "Item", tags = "2, 3, 4, 5, 6")]
    pub item: Option<Item>,
}

#[derive(Oneof)]
pub enum Item {
    #[prost(message, tag = "2")]
    Created(Created),
    #[prost(message, tag = "3")]
    Moved(Moved),
    #[prost(message, tag = "4")]
    Watched(Watched),
    #[prost(message, tag = "5")]
    WatchEnded(WatchEnded),
    #[prost(message, tag = "6")]
    Refused(Refusal),
}

#[derive(Message)]
pub struct Created {
    #[prost(message, optional, tag = "1")]
    pub session: Option<NewSession>,
    #[prost(string, repeated, tag = "2")]
    pub seat_tokens: Vec<String>,
    #[prost(string, tag = "3")]
    pub owner_token: String,
}

#[derive(Message)]
pub struct NewSession {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(uint64, tag = "3")]
    pub version: u64,
}

#[derive(Message)]
pub struct Moved {
    #[prost(message, optional, tag = "1")]
    pub session: Option<SessionVersion>,
}

#[derive(Message)]
pub struct SessionVersion {
    #[prost(uint64, tag = "3")]
    pub version: u64,
}

#[derive(Message)]
pub struct Watched {
    #[prost(message, optional, tag = "1")]
    pub event: Option<Event>,
    #[prost(message, optional, tag = "2")]
    pub session: Option<Session>,
}

#[derive(Message)]
pub struct Event {
    #[prost(message, optional, tag = "7")]
    pub moved: Option<()>,
}

#[derive(Message)]
pub struct Session {
    #[prost(uint64, tag = "3")]
    pub version: u64,
    #[prost(enumeration = "SessionStatus", tag = "4")]
    pub status: i32,
    #[prost(message, optional, tag = "6")]
    pub view: Option<View>,
}

#[derive(Message)]
pub struct View {
    #[prost(string, repeated, tag = "3")]
    pub legal_moves: Vec<String>,
}
