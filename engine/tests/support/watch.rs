//! An open `WatchSession` stream.

use tonic::{Status, Streaming};

use super::{in_time, pb};

#[derive(Debug)]
pub struct Watch(Streaming<pb::WatchSessionResponse>);

impl From<Streaming<pb::WatchSessionResponse>> for Watch {
    fn from(stream: Streaming<pb::WatchSessionResponse>) -> Self {
        Self(stream)
    }
}

impl Watch {
    pub async fn try_next(&mut self) -> Result<Option<pb::WatchSessionResponse>, Status> {
        in_time("an event", self.0.message()).await
    }

    pub async fn next(&mut self) -> pb::WatchSessionResponse {
        self.try_next().await.unwrap().expect("the stream ended")
    }

    /// Every message up to and including the one that shows `version`.
    pub async fn until(&mut self, version: u64) -> Vec<pb::WatchSessionResponse> {
        let mut messages = vec![self.next().await];
        while messages.last().unwrap().session.as_ref().unwrap().version < version {
            messages.push(self.next().await);
        }
        messages
    }

    /// Every message until the stream ends with OK.
    pub async fn rest(mut self) -> Vec<pb::WatchSessionResponse> {
        let mut messages = Vec::new();
        while let Some(message) = self.try_next().await.unwrap() {
            messages.push(message);
        }
        messages
    }
}
