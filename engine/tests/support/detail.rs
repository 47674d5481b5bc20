//! Merges what `DETAIL_CHANGES` sends.

use parlor_proto::changes::merge;

use super::pb;

pub const CHANGES: i32 = pb::Detail::Changes as i32;

#[track_caller]
pub fn merged(held: &pb::Session, new: &pb::Session, event: Option<&pb::Event>) -> pb::Session {
    let mut whole = held.clone();
    merge(&mut whole, new.clone(), event).unwrap();
    whole
}

/// A watch's messages, each with its whole session.
pub fn merged_watch(mut messages: Vec<pb::WatchSessionResponse>) -> Vec<pb::WatchSessionResponse> {
    let mut held = pb::Session::default();
    for pb::WatchSessionResponse { event, session } in &mut messages {
        merge(&mut held, session.take().unwrap(), event.as_ref()).unwrap();
        *session = Some(held.clone());
    }
    messages
}
