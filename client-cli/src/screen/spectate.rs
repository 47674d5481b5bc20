//! The full-screen `watch` and `replay`.

use parlor_proto::v1::{Event, Game, Session};

use super::Then;
use super::browse::{Source, browse};
use super::play::{NextSession, play};
use super::session::{Mode, SessionScreen};
use super::settings::Settings;
use super::window::{Exit, Window};
use crate::failure::Result;
use crate::output::Output;
use crate::remote::{Feed, ReviewStream, Step, has_ended};

/// Shows a session live until the user leaves. Returns its latest state and the events that
/// arrived.
pub async fn watch(
    source: &Source,
    game: Game,
    session: Session,
    output: &Output,
) -> Result<(Session, Vec<Event>, Then)> {
    let (Source { client, token, .. }, id, version) = (source, session.id.clone(), session.version);
    let mut feed = Feed::with_connected(client.clone(), &session, token, version);
    let screen = SessionScreen::new(game, session, Mode::Watching, Settings::from_environment()?);
    let mut window = Window::open(screen, output)?;
    let mut shown_events = Vec::new();
    let follow = async {
        window.load_history(client, &id, token, version).await?;
        // The feed of an ended session has nothing more to say.
        while !has_ended(window.screen.latest()) {
            tokio::select! {
                step = feed.next_brief() => {
                    let Some(step) = step? else { break };
                    shown_events.extend(step.event.clone());
                    window.screen.apply_step(step);
                }
                request = window.next_request() => drop(request?),
            }
        }
        browse(&mut window, source, None, None).await
    };
    let outcome = follow.await;
    let session = window.screen.latest().clone();
    drop(window);
    Ok((session, shown_events, go_on(outcome, output).await?))
}

/// Shows a session from `start_version` on, and reviews it meanwhile.
pub async fn replay(
    source: &Source,
    game: Game,
    steps: Vec<Step>,
    start_version: Option<u64>,
    output: &Output,
) -> Result<Then> {
    let Some(last) = steps.last().map(|step| step.session.clone()) else { return Ok(Then::Quit) };
    let review = ReviewStream::open(&source.client, &last.id, &source.token);
    let mut screen = SessionScreen::new(game, last, Mode::Replaying, Settings::from_environment()?);
    steps.into_iter().for_each(|step| screen.add_to_history(step));
    screen.go_to_version(start_version.unwrap_or(0));
    screen.begin_review();
    let outcome = browse(&mut Window::open(screen, output)?, source, None, Some(review)).await;
    go_on(outcome, output).await
}

async fn go_on(outcome: Result<NextSession, Exit>, output: &Output) -> Result<Then> {
    match outcome {
        Ok((live, _)) => play(live, output).await,
        Err(Exit::Left) => Ok(Then::Quit),
        Err(Exit::Menu) => Ok(Then::Menu),
        Err(Exit::Failed(failure)) => Err(failure),
    }
}
