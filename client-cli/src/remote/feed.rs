//! Delivers a session's events once each and in order, and reconnects whenever the stream breaks.

use parlor_proto::v1::{Event, Session, WatchSessionRequest};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::sleep;

use super::client::{FIRST_BACKOFF, is_transient, retry_delay};
use super::{Client, has_ended, require_session};
use crate::failure::Result;

/// An event, and the session just after it. A snapshot of the current state has no event.
pub struct Step {
    pub event: Option<Event>,
    pub session: Session,
}

pub struct Feed {
    steps: mpsc::Receiver<Result<Step>>,
    task: JoinHandle<()>,
}

impl Feed {
    /// Starts watching. Without `after_version`, the first step is a snapshot of the current state.
    pub fn open(client: Client, id: &str, token: &str, after_version: Option<u64>) -> Self {
        let request = WatchSessionRequest {
            session_id: id.to_owned(),
            seat_token: token.to_owned(),
            after_version,
            include_text: true,
            include_scene: client.wants_scenes(),
        };
        let (sender, steps) = mpsc::channel(16);
        let task = tokio::spawn(async move {
            if let Err(failure) = follow(&client, request, &sender).await {
                sender.send(Err(failure)).await.ok();
            }
        });
        Self { steps, task }
    }

    /// Fetches every step from the session's first to version `last`.
    pub async fn history(client: &Client, id: &str, token: &str, last: u64) -> Result<Vec<Step>> {
        let mut feed = Self::open(client.clone(), id, token, Some(0));
        let mut steps = Vec::new();
        while (steps.len() as u64) < last
            && let Some(step) = feed.next().await?
        {
            steps.push(step);
        }
        Ok(steps)
    }

    /// Returns the next step, or `None` once the session has ended. It is cancel-safe.
    pub async fn next(&mut self) -> Result<Option<Step>> {
        self.steps.recv().await.transpose()
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn follow(
    client: &Client,
    mut request: WatchSessionRequest,
    sender: &mpsc::Sender<Result<Step>>,
) -> Result<()> {
    loop {
        let mut stream = client.watch_session(request.clone()).await?;
        loop {
            let reply = match stream.message().await {
                Ok(Some(reply)) => reply,
                Err(status) if !is_transient(&status) => {
                    sleep(retry_delay(&status).ok_or(status)?).await;
                    break;
                }
                Ok(None) | Err(_) => break,
            };
            let session = require_session(reply.session)?;
            let is_last = has_ended(&session);
            request.after_version = Some(session.version);
            if sender.send(Ok(Step { event: reply.event, session })).await.is_err() || is_last {
                return Ok(());
            }
        }
        // A stream also ends with OK when it began after the last event, or when a proxy drains.
        let session = client.session(&request.session_id, &request.seat_token).await?;
        if has_ended(&session) && request.after_version == Some(session.version) {
            return Ok(());
        }
        sleep(FIRST_BACKOFF).await;
    }
}
