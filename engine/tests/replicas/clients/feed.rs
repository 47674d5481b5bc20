//! A backend that follows `WatchSessions`, and often resumes from its cursor on the next replica.

use std::sync::Arc;

use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tonic::Status;

use super::{Route, SharedState};
use crate::checker::{Ending, Outcome};
use crate::support::{Client, pb};

const CURSORS_PER_STREAM: usize = 10;

/// Returns once the feed has begun. The task ends only if the feed is refused.
pub async fn follow_feed(shared: Arc<SharedState>) -> JoinHandle<()> {
    let (begin, begun) = oneshot::channel();
    let mut backend = Backend { shared: shared.clone(), cursor: String::new(), begin: Some(begin) };
    let task = tokio::spawn(async move {
        let (mut route, mut failures) = (Route::unary(0), 0);
        loop {
            let replica = shared.balancer.pick(route);
            let outcome = replica.while_healthy(backend.read(&replica.client)).await;
            match outcome.map(|outcome| outcome.map_err(Outcome::failed)) {
                Some(Ok(())) => (route, failures) = (route.next(), 0),
                Some(Err(Outcome::Refused(why))) => {
                    shared.final_state.lock().feed_refusal = Some(why);
                    return;
                }
                _ => route.fail_over(&mut failures).await,
            }
            shared.count("feeds resumed", 1);
        }
    });
    begun.await.expect("the feed begins");
    task
}

struct Backend {
    shared: Arc<SharedState>,
    cursor: String,
    begin: Option<oneshot::Sender<()>>,
}

impl Backend {
    async fn read(&mut self, client: &Client) -> Result<(), Status> {
        let (cursor, from_now) = (self.cursor.clone(), self.cursor.is_empty());
        let request = client.request(pb::WatchSessionsRequest { cursor, from_now });
        let mut changes = client.sessions().watch_sessions(request).await?.into_inner();
        let mut cursors = 0;
        while cursors < CURSORS_PER_STREAM
            && let Some(change) = changes.message().await?
        {
            if let Some(pb::SessionSummary { id, version, status, .. }) = change.session {
                let ending = Ending { version, status, deleted: change.deleted };
                self.shared.final_state.lock().from_feed.insert(id, ending);
            }
            cursors += usize::from(change.cursor != self.cursor);
            self.cursor = change.cursor;
            _ = self.begin.take().map(|begin| begin.send(()));
        }
        Ok(())
    }
}
