//! Whether an ended session's dice were fair.
//!
//! `audit` holds the events to what was saved before play. It knows no rules, so it cannot tell
//! whether a drawn number means the roll that was shown: `second_opinion` asks a local engine.

mod audit;
mod scheme;
mod second_opinion;
mod verdict;

use std::time::Duration;

use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{Chance, Event, Session};

pub use verdict::Verdict;

use crate::failure::Result;
use crate::home::Record;
use crate::remote::{Client, Feed, Patience, has_ended};

/// The game is over, so nobody wants to wait for ever.
const PATIENCE: Patience = Patience::For(Duration::from_secs(20));

/// `witnessed` are the last events of the log, as they were shown. `None` if the session goes on,
/// or drew nothing.
pub async fn check(
    client: &Client,
    token: &str,
    saved: Option<&Record>,
    session: &Session,
    witnessed: &[Event],
) -> Option<Verdict> {
    if !has_ended(session) {
        return None;
    }
    let client = client.clone().with_patience(PATIENCE);
    let log = match whole_log(&client, token, session, witnessed).await {
        Ok(log) => log,
        Err(failure) => {
            return Some(Verdict::Unchecked(format!(
                "the log cannot be read: {}",
                failure.message
            )));
        }
    };
    if !log.iter().any(|event| chance(event).is_some()) {
        return None;
    }
    // A session that was played here cannot get out of the check by calling itself imported.
    let Some(saved) = saved.filter(|saved| !saved.dice_commitment.is_empty()) else {
        let why = if session.imported {
            "the session was imported"
        } else {
            "no commitment was saved here"
        };
        return Some(Verdict::Unchecked(why.into()));
    };
    let checked = async {
        let audit = audit::run(saved, session.seats.len(), &log)?;
        let replay = second_opinion::ask(&client, token, saved, &log).await?;
        Ok(Verdict::Checked { audit, replay })
    };
    Some(checked.await.unwrap_or_else(Verdict::Failed))
}

async fn whole_log(
    client: &Client,
    token: &str,
    session: &Session,
    witnessed: &[Event],
) -> Result<Vec<Event>> {
    let missed = witnessed.first().map_or(session.version, |first| first.version.saturating_sub(1));
    let earlier = Feed::history(client, &session.id, token, missed).await?;
    Ok(earlier.into_iter().filter_map(|step| step.event).chain(witnessed.to_vec()).collect())
}

fn chance(event: &Event) -> Option<&Chance> {
    match &event.kind {
        Some(Kind::Chance(chance)) => Some(chance),
        None
        | Some(
            Kind::Created(_)
            | Kind::Joined(_)
            | Kind::GameStarted(_)
            | Kind::Moved(_)
            | Kind::Resigned(_)
            | Kind::Offered(_)
            | Kind::OfferAnswered(_)
            | Kind::TookBack(_)
            | Kind::TimedOut(_)
            | Kind::TimeGivenBack(_)
            | Kind::SeatTokenReset(_)
            | Kind::GameEnded(_)
            | Kind::Finished(_)
            | Kind::Aborted(_),
        ) => None,
    }
}
