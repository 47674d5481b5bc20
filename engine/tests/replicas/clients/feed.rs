//! A backend that follows `WatchSessions`, and keeps taking its cursor to the next replica.

use std::sync::Arc;

use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tonic::Status;

use super::fleet::failure;
use super::{Route, Stage};
use crate::checker::{Ending, Outcome};
use crate::support::{Client, pb};

const CURSORS_PER_STINT: usize = 10;

/// Returns once the feed has begun. The task ends only if the feed is refused.
pub async fn follow_feed(stage: Arc<Stage>) -> JoinHandle<()> {
    let (begin, begun) = oneshot::channel();
    let mut backend = Backend { stage: stage.clone(), cursor: String::new(), begin: Some(begin) };
    let task = tokio::spawn(async move {
        let (mut route, mut failures) = (Route::unary(0), 0);
        loop {
            let replica = stage.fleet.pick(route);
            let stint = replica.unless_shunned(backend.read(&replica.client)).await;
            match stint.map(|stint| stint.map_err(failure)) {
                Some(Ok(())) => (route, failures) = (route.next(), 0),
                Some(Err(Outcome::Refused(why))) => {
                    stage.aftermath.lock().feed_refusal = Some(why);
                    return;
                }
                _ => route.fail_over(&mut failures).await,
            }
            stage.count("feeds resumed", 1);
        }
    });
    begun.await.expect("the feed begins");
    task
}

struct Backend {
    stage: Arc<Stage>,
    cursor: String,
    begin: Option<oneshot::Sender<()>>,
}

impl Backend {
    async fn read(&mut self, client: &Client) -> Result<(), Status> {
        let (cursor, from_now) = (self.cursor.clone(), self.cursor.is_empty());
        let request = client.request(pb::WatchSessionsRequest { cursor, from_now });
        let mut changes = client.sessions().watch_sessions(request).await?.into_inner();
        let mut cursors = 0;
        while cursors < CURSORS_PER_STINT
            && let Some(change) = changes.message().await?
        {
            if let Some(pb::SessionSummary { id, version, status, .. }) = change.session {
                let ending = Ending { version, status, deleted: change.deleted };
                self.stage.aftermath.lock().told.insert(id, ending);
            }
            cursors += usize::from(change.cursor != self.cursor);
            self.cursor = change.cursor;
            _ = self.begin.take().map(|begin| begin.send(()));
        }
        Ok(())
    }
}
