//! The non-interactive commands for one session, such as `show`, `move` and `resign`.

use parlor_proto::v1::{Detail, Session};
use tonic::Code;

use super::context::{Context, Target};
use crate::args::{Hint, Move, SeatArgs};
use crate::dice::Verdict;
use crate::failure::{Failure, Result};
use crate::home::SentMove;
use crate::output::{Narrator, describe_hint, json, text};
use crate::play::send_move;
use crate::remote::{legal_moves, new_request_id};
use crate::scene::svg;

pub async fn show(context: &Context, seat_args: &SeatArgs) -> Result<()> {
    let target = context.seat_target(seat_args)?;
    let (token, _) = target.fetch(seat_args).await?;
    let session = target.client.session_with_connected(&target.id, &token).await?;
    let game = target.client.game_of(&session).await?;
    context.output.print(&Narrator::new(&game, &session).overview(), || json::session(&session))
}

pub async fn show_svg(context: &Context, seat_args: &SeatArgs) -> Result<()> {
    let mut target = context.seat_target(seat_args)?;
    target.client = target.client.with_scenes();
    let (_, session) = target.fetch(seat_args).await?;
    let game = target.client.game_of(&session).await?;
    let missing = |why: String| Failure::new(Code::FailedPrecondition, "NO_SCENE", why);
    let view = session.view.ok_or_else(|| missing("there is no board until play begins".into()))?;
    let scene =
        view.scene.ok_or_else(|| missing(format!("{} has only a text board", game.title)))?;
    let pictures = target.client.pictures_of(&scene).await?;
    context.output.file(svg::draw(&scene, &game.title, &pictures).as_bytes())
}

pub async fn moves(context: &Context, seat_args: &SeatArgs) -> Result<()> {
    let target = context.seat_target(seat_args)?;
    let (_, session) = target.fetch_for_move(seat_args).await?;
    target.seat_of(&session)?;
    let lines: Vec<_> = legal_moves(&session).iter().map(|legal| text::inline(legal)).collect();
    context.output.print(&lines.join("\n"), || json::legal_moves(&session))?;
    if let Some(view) = session.view.filter(|view| view.legal_moves_truncated)
        && !context.output.is_json()
    {
        let message = match view.free_text {
            true => "You may write your own move. Any that are listed are only examples.",
            false => "There are more legal moves than the engine lists.",
        };
        context.output.warn(&Failure::notice("MOVES_TRUNCATED", message));
    }
    Ok(())
}

pub async fn hint(context: &Context, Hint { seat_args, bot }: Hint) -> Result<()> {
    let target = context.seat_target(&seat_args)?;
    let (token, session) = target.fetch_for_move(&seat_args).await?;
    target.seat_of(&session)?;
    let hint = target.client.hint(&target.id, &token, bot).await?;
    context.output.print(&describe_hint(&hint), || json::of(&hint))
}

pub async fn play_move(context: &Context, request: Move) -> Result<()> {
    let Move { seat_args, words, request_id, expected_version } = request;
    let target = context.seat_target(&seat_args)?;
    let (token, session) = target.fetch_for_move(&seat_args).await?;
    let game = target.client.game_of(&session).await?;
    let (seat, saved) = target.remember_seat(&session, &token)?;

    // A move changes the default seat and version, so a repeated request must reuse those of the
    // first attempt.
    let earlier = request_id.as_ref().and_then(|id| saved.sent_moves.get(id).copied());
    let earlier = earlier.filter(|sent| sent.seat == seat || !seat_args.names_a_seat());
    let mut sent = earlier.unwrap_or_else(|| SentMove::new(&session, seat));
    sent.expected_version = expected_version.unwrap_or(sent.expected_version);
    let new_id = request_id.clone().filter(|_| earlier.is_none());
    if let Some(id) = &new_id {
        target.home.update(&saved, |saved| saved.sent_moves.insert(id.clone(), sent))?;
    }

    let id = request_id.unwrap_or_else(new_request_id);
    let text = words.join(" ");
    match send_move(&target.client, &target.home, &saved, sent, &text, id, Detail::Full).await {
        Ok(session) => {
            let text = Narrator::new(&game, &session).overview();
            let token = saved.token_for(&target.client, sent.seat)?;
            print_result(context, &target, token, &session, text).await
        }
        Err(failure) if failure.code == Code::Unavailable => {
            Err(failure.with_advice("The move may have been played: see `parlor show`."))
        }
        Err(failure) => {
            // The engine forgets a refused request, so its id is free again.
            if let Some(id) = &new_id {
                target.home.update(&saved, |saved| saved.sent_moves.remove(id))?;
            }
            Err(failure)
        }
    }
}

pub async fn resign(context: &Context, seat_args: &SeatArgs, whole_match: bool) -> Result<()> {
    let target = context.seat_target(seat_args)?;
    let (token, session) = target.fetch(seat_args).await?;
    let seat = target.seat_of(&session)?;
    let game = target.client.game_of(&session).await?;
    let session = target.client.resign_game_or_match(&session, &token, whole_match).await?;
    let narrator = Narrator::new(&game, &session);
    let lines = [narrator.resignation(seat, whole_match), narrator.scoreboard(), narrator.status()];
    print_result(context, &target, &token, &session, text::paragraph(lines)).await
}

/// Prints the result of a seat's action. If the action ended the session, also checks the dice.
pub async fn print_result(
    context: &Context,
    target: &Target,
    token: &str,
    session: &Session,
    text: String,
) -> Result<()> {
    let verdict = target.check_dice(token, session, &[]).await?;
    let text = text::paragraph([text, verdict.as_ref().map(Verdict::text).unwrap_or_default()]);
    context.output.print(&text, || {
        let mut value = json::session(session);
        if let Some(verdict) = &verdict {
            value["dice"] = verdict.json();
        }
        value
    })?;
    verdict.map_or(Ok(()), |verdict| verdict.outcome())
}
