//! Delivers a session's events once each and in order, and reconnects whenever the stream breaks.

use std::mem::take;

use parlor_proto::changes::merge;
use parlor_proto::v1::{Detail, Event, Session, WatchSessionRequest};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::sleep;

use super::client::{FIRST_BACKOFF, is_transient, retry_delay};
use super::{Client, copy_connected, has_ended, require_session};
use crate::failure::{Failure, Result};

/// An event, and the session just after it. A snapshot of the current state has no event, and nor
/// has news of who is connected.
pub struct Step {
    pub event: Option<Event>,
    pub session: Session,
}

pub struct Feed {
    /// As the engine sent them, so that most hold only what changed.
    steps: mpsc::Receiver<Result<Step>>,
    task: JoinHandle<()>,
    /// All the steps so far, merged.
    merged: Session,
    /// The last session that was returned, if the feed tells who is connected.
    latest: Option<Session>,
}

impl Feed {
    /// Starts watching. Without `after_version`, the first step is a snapshot of the current state.
    pub fn open(client: Client, id: &str, token: &str, after_version: Option<u64>) -> Self {
        Self::start(client, id, token, after_version, None)
    }

    /// Like `open`, but each step also says who is connected, if the engine can tell. When that
    /// changes, the last step's session, or at first this one, comes again with no event.
    pub fn with_connected(client: Client, session: &Session, token: &str, after: u64) -> Self {
        Self::start(client, &session.id, token, Some(after), Some(session.clone()))
    }

    fn start(
        client: Client,
        id: &str,
        token: &str,
        after_version: Option<u64>,
        latest: Option<Session>,
    ) -> Self {
        let request = WatchSessionRequest {
            session_id: id.to_owned(),
            seat_token: token.to_owned(),
            after_version,
            include_text: true,
            include_scene: client.wants_scenes(),
            as_seat: client.as_seat(),
            include_connected: latest.is_some(),
            detail: Detail::Changes.into(),
        };
        let (sender, steps) = mpsc::channel(16);
        let task = tokio::spawn(async move {
            let mut request = request;
            while let Err(failure) = follow(&client, &mut request, &sender).await {
                if !(failure.needs_upgrade() && take(&mut request.include_connected)) {
                    sender.send(Err(failure)).await.ok();
                    break;
                }
            }
        });
        Self { steps, task, merged: Session::default(), latest }
    }

    /// Fetches every step from the session's first to version `last`, as `next_brief` gives it.
    pub async fn history(client: &Client, id: &str, token: &str, last: u64) -> Result<Vec<Step>> {
        let mut feed = Self::open(client.clone(), id, token, Some(0));
        let mut steps = Vec::new();
        while (steps.len() as u64) < last
            && let Some(step) = feed.next_brief().await?
        {
            steps.push(step);
        }
        Ok(steps)
    }

    /// Returns the next step, or `None` once the session has ended. It is cancel-safe.
    pub async fn next(&mut self) -> Result<Option<Step>> {
        let Some(mut step) = self.next_brief().await? else { return Ok(None) };
        step.session.results.clone_from(&self.merged.results);
        Ok(Some(step))
    }

    /// Like `next`, but only a session that has ended is sure to have its results. A long match has
    /// too many to copy at every event.
    pub async fn next_brief(&mut self) -> Result<Option<Step>> {
        let Some(Step { event, session }) = self.steps.recv().await.transpose()? else {
            return Ok(None);
        };
        merge(&mut self.merged, session, event.as_ref())
            .map_err(|_| Failure::bad_reply("has changes that do not fit the session"))?;
        let left_out = (!has_ended(&self.merged)).then(|| take(&mut self.merged.results));
        let mut session = self.merged.clone();
        if let Some(results) = left_out {
            self.merged.results = results;
        }
        match (&event, &mut self.latest) {
            (None, Some(latest)) => {
                copy_connected(&session, latest);
                session.clone_from(latest);
            }
            (Some(_), Some(latest)) => {
                copy_connected(latest, &mut session);
                latest.clone_from(&session);
            }
            (_, None) => {}
        }
        Ok(Some(Step { event, session }))
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn follow(
    client: &Client,
    request: &mut WatchSessionRequest,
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
            // News of who is connected has no place in the order of events. Any other message has
            // its version, and the last has its status, even if it holds only what changed.
            let is_in_order = reply.event.is_some() || !request.include_connected;
            let is_last = is_in_order && has_ended(&session);
            if is_in_order {
                request.after_version = Some(session.version);
            }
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
