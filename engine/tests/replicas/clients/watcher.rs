//! Follows a session to its end, resuming on the next replica whenever a stream breaks.

use std::sync::Arc;
use std::time::Instant;

use super::balancer::Replica;
use super::{Route, SharedState};
use crate::checker::{Outcome, Watcher};
use crate::support::pb::play_call::Call;
use crate::support::pb::play_item::Item;
use crate::support::pb::{self};

/// Watches a session to its end. It also switches replica after every `events_per_stream` events.
pub async fn watch(
    shared: Arc<SharedState>,
    mut request: pb::WatchSessionRequest,
    mut route: Route,
    events_per_stream: usize,
) -> Watcher {
    let mut watcher = Watcher { after: request.after_version.unwrap(), ..Watcher::default() };
    let mut failures = 0;
    loop {
        let replica = shared.balancer.pick(route);
        let reading = read(&replica, request.clone(), route, events_per_stream, &mut watcher);
        match replica.while_healthy(reading).await {
            Some(Ok(Stop::AtTheEnd)) => return watcher,
            Some(Ok(Stop::Midway)) => (route, failures) = (route.next(), 0),
            Some(Err(Outcome::Refused(why))) => return Watcher { refusal: Some(why), ..watcher },
            _ => route.fail_over(&mut failures).await,
        }
        let last = watcher.steps.last().and_then(|(_, step)| step.event.as_ref());
        request.after_version = last.map(|event| event.version).or(request.after_version);
        shared.count("watches resumed", 1);
    }
}

enum Stop {
    Midway,
    AtTheEnd,
}

async fn read(
    replica: &Replica,
    request: pb::WatchSessionRequest,
    route: Route,
    events_per_stream: usize,
    watcher: &mut Watcher,
) -> Result<Stop, Outcome> {
    if route.by_stream {
        let mut items = replica.stream.send(Call::Watch(request));
        for _ in 0..events_per_stream {
            let Item::Watched(step) = items.next().await? else { return Ok(Stop::AtTheEnd) };
            watcher.add(Instant::now(), step);
        }
    } else {
        let request = replica.client.request(request);
        let opened = replica.client.sessions().watch_session(request).await;
        let mut steps = opened.map_err(Outcome::failed)?.into_inner();
        for _ in 0..events_per_stream {
            let Some(step) = steps.message().await.map_err(Outcome::failed)? else {
                return Ok(Stop::AtTheEnd);
            };
            watcher.add(Instant::now(), step);
        }
    }
    Ok(Stop::Midway)
}
