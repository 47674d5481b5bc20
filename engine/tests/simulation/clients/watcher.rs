//! Follows a session to its end, and resumes on the next hub whenever its stream breaks.

use std::sync::Arc;

use futures_util::TryStreamExt;
use parlor_proto::v1 as pb;
use tonic::Status;

use super::Clients;
use crate::checker::log::event;
use crate::checker::{Outcome, Watcher};
use crate::cluster::Hub;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    Quick,
    /// Now and then stops reading, for long enough to fall behind.
    Slow,
    /// Now and then closes its stream, and opens one on the next hub.
    Restless,
}

pub async fn watch(clients: Arc<Clients>, id: String, after: u64, pace: Pace) -> Watcher {
    let mut watcher = Watcher { after, ..Watcher::default() };
    let (mut index, mut failures) = (clients.cluster.any_hub(), 0);
    loop {
        if let Some(hub) = clients.cluster.hub(index) {
            let outcome = hub.while_alive(read(&clients, &hub, &id, pace, &mut watcher)).await;
            clients.world.trace(|| format!("a watch of {id} ends with {outcome:?}"));
            match outcome.map(|outcome| outcome.map_err(Outcome::failed)) {
                Some(Ok(Stop::AtTheEnd)) => return watcher,
                Some(Ok(Stop::Midway)) => failures = 0,
                Some(Err(Outcome::Refused(why))) => {
                    return Watcher { refusal: Some(why), ..watcher };
                }
                _ => {}
            }
        }
        clients.world.count("watches resumed", 1);
        clients.fail_over(&mut index, &mut failures).await;
    }
}

#[derive(Debug)]
enum Stop {
    Midway,
    AtTheEnd,
}

async fn read(
    Clients { world, .. }: &Clients,
    hub: &Hub,
    id: &str,
    pace: Pace,
    watcher: &mut Watcher,
) -> Result<Stop, Status> {
    let seen = watcher.steps.last().map_or(watcher.after, |(_, step)| event(step).version);
    let (session_id, after_version) = (id.into(), Some(seen));
    // A quick watcher also reads the log with which the others are compared, so it stays whole.
    let detail = if pace == Pace::Quick { pb::Detail::Full } else { pb::Detail::Changes }.into();
    let request =
        pb::WatchSessionRequest { session_id, after_version, detail, ..Default::default() };
    let mut steps = hub.watch(request).await?;
    while let Some(step) = steps.try_next().await? {
        world.observe_message(Some(&step));
        watcher.add(world.stamp(), step);
        match pace {
            Pace::Slow if world.chance(0.05) => {
                world.count("stalls of watchers", 1);
                world.pause(500..=4000).await;
            }
            Pace::Restless if world.chance(0.1) => return Ok(Stop::Midway),
            _ => {}
        }
    }
    Ok(Stop::AtTheEnd)
}
