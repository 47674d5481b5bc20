//! Plays a session on the full screen.

use std::convert::Infallible;

use super::session::{Mode, SessionScreen, UserRequest};
use super::window::{Exit, Window};
use crate::failure::Result;
use crate::output::text::paragraph;
use crate::output::{Narrator, Output};
use crate::play::{LiveSession, PASS, Phase, PromptCommand, Turn};
use crate::remote::{has_ended, legal_moves};

/// Plays until the player leaves, and then prints how the session stands.
pub async fn play(mut live: LiveSession, output: &Output) -> Result<()> {
    let mode = Mode::Playing { seats: live.seats().to_vec(), invite: live.invite() };
    let screen = SessionScreen::new(live.game().clone(), live.session().clone(), mode);
    let mut window = Window::open(screen, output)?;
    let Err(exit) = play_until_exit(&mut window, &mut live).await;
    drop(window);

    let resume_advice = format!("To carry on: {}", live.resume_command());
    exit.outcome().map_err(|failure| failure.with_advice(&resume_advice))?;
    let narrator = Narrator::new(live.game(), live.session());
    if !has_ended(live.session()) {
        let invite =
            live.invite().map(|it| format!("To join you, a friend runs: parlor join {it}"));
        return output.say(&paragraph([invite.unwrap_or_default(), resume_advice]));
    }
    output.say(&paragraph([narrator.heading(), narrator.status()]))?;
    live.check_dice().await?.map_or(Ok(()), |verdict| verdict.report(output))
}

async fn play_until_exit(window: &mut Window, live: &mut LiveSession) -> Result<Infallible, Exit> {
    let (client, token, seen) = live.history_request()?;
    window.load_history(client, &live.session().id, token, seen).await?;
    loop {
        let (seat, turn) = match window.wait_for(live.phase()).await?? {
            Phase::CatchingUp => {
                let step = window.wait_for(live.next()).await??;
                window.screen.apply_step(step);
                continue;
            }
            Phase::Ended => {
                window.screen.show(live.session().clone(), false);
                return Err(window.browse_until_exit().await);
            }
            Phase::OurTurn(turn) if legal_moves(&turn.session) == [PASS] => {
                let player = Narrator::new(live.game(), &turn.session).player(turn.seat);
                match window.wait_for(live.play(&turn, PASS)).await? {
                    Err(failure) if !failure.is_stale() => return Err(failure.into()),
                    _ => window.screen.show_info(format!("{player} could not move, and passed.")),
                }
                continue;
            }
            Phase::OurTurn(turn) => (turn.seat, Some(turn)),
            Phase::OfferToAnswer { seat, turn } => (seat, turn),
            Phase::Waiting => (live.seats()[0], None),
        };
        let session = turn.as_ref().map_or(live.session(), |turn| &turn.session);
        window.screen.show(session.clone(), turn.is_some());
        handle_requests(window, live, seat, turn.as_deref()).await?;
    }
}

/// Handles the player's requests until the session changes. Commands are run for `seat`.
async fn handle_requests(
    window: &mut Window,
    live: &mut LiveSession,
    seat: u32,
    turn: Option<&Turn>,
) -> Result<(), Exit> {
    loop {
        let request = tokio::select! {
            biased;
            step = live.next() => {
                window.screen.apply_step(step?);
                return Ok(());
            }
            request = window.next_request() => request?,
        };
        let outcome = match (request, turn) {
            (UserRequest::Picks(picks), Some(turn)) => {
                match window.wait_for(live.fetch_after_picks(turn, picks.clone())).await? {
                    Ok(session) => match window.screen.apply_picks(picks, session) {
                        Some(text) => window.wait_for(live.play(turn, &text)).await?,
                        None => continue,
                    },
                    Err(failure) => Err(failure),
                }
            }
            (UserRequest::Move(text), Some(turn)) => {
                window.wait_for(live.play(turn, &text)).await?
            }
            (UserRequest::PromptCommand(PromptCommand::Hint), Some(turn)) => {
                window.screen.show_info("Thinking…".into());
                match window.wait_for(live.hint(turn.seat)).await? {
                    Ok(hint) => {
                        window.screen.show_hint(hint);
                        continue;
                    }
                    Err(failure) => Err(failure),
                }
            }
            (UserRequest::PromptCommand(PromptCommand::Offer { kind, value }), _) => {
                window.wait_for(live.offer(seat, kind, &value)).await?
            }
            (UserRequest::PromptCommand(PromptCommand::Answer { accept }), _) => {
                window.wait_for(live.answer(seat, accept)).await?
            }
            (UserRequest::PromptCommand(PromptCommand::Resign { whole_match }), _) => {
                window.wait_for(live.resign(seat, whole_match)).await?
            }
            _ => continue,
        };
        match outcome {
            Ok(()) => {
                window.screen.clear_move();
                return Ok(());
            }
            Err(failure) if failure.is_recoverable() => window.screen.show_refusal(&failure),
            Err(failure) => return Err(failure.into()),
        }
    }
}
