//! The commands that do one thing to a session and end.

use parlor_proto::v1::Session;
use tonic::Code;

use super::context::{Context, Target};
use crate::args::{Hint, Move, Seated};
use crate::dice::Verdict;
use crate::failure::{Failure, Result};
use crate::home::SentMove;
use crate::output::{Narrator, describe_hint, json, text};
use crate::play::send_move;
use crate::remote::{Feed, fresh_request_id, has_ended, legal_moves};
use crate::scene::svg;
use crate::screen;

pub async fn show(context: &Context, seated: &Seated) -> Result<()> {
    let target = context.target(&seated.session)?;
    let (_, session) = target.look(seated).await?;
    let game = target.client.game_of(&session).await?;
    context.output.print(&Narrator::new(&game, &session).overview(), || json::session(&session))
}

pub async fn show_svg(context: &Context, seated: &Seated) -> Result<()> {
    let mut target = context.target(&seated.session)?;
    target.client = target.client.with_scenes();
    let (_, session) = target.look(seated).await?;
    let game = target.client.game_of(&session).await?;
    let missing = |why: String| Failure::new(Code::FailedPrecondition, "NO_SCENE", why);
    let view = session.view.ok_or_else(|| missing("there is no board until play begins".into()))?;
    let scene =
        view.scene.ok_or_else(|| missing(format!("{} has only a text board", game.title)))?;
    context.output.file(svg::draw(&scene, &game.title).as_bytes())
}

pub async fn moves(context: &Context, seated: &Seated) -> Result<()> {
    let target = context.target(&seated.session)?;
    let (_, session) = target.look(seated).await?;
    target.seat_of(&session)?;
    let lines: Vec<_> = legal_moves(&session).iter().map(|legal| text::inline(legal)).collect();
    context.output.print(&lines.join("\n"), || json::legal_moves(&session))?;
    if !context.output.is_json() && session.view.is_some_and(|view| view.legal_moves_truncated) {
        let message = "There are more legal moves than the engine lists.";
        context.output.warn(&Failure::notice("MOVES_TRUNCATED", message));
    }
    Ok(())
}

pub async fn hint(context: &Context, Hint { seated, bot }: Hint) -> Result<()> {
    let target = context.target(&seated.session)?;
    let (token, session) = target.look(&seated).await?;
    target.seat_of(&session)?;
    let hint = target.client.hint(&target.id, &token, bot).await?;
    context.output.print(&describe_hint(&hint), || json::of(&hint))
}

pub async fn play_move(context: &Context, request: Move) -> Result<()> {
    let Move { seated, words, request_id, expected_version } = request;
    let target = context.target(&seated.session)?;
    let (token, session) = target.look(&seated).await?;
    let game = target.client.game_of(&session).await?;
    let (seat, record) = target.hold(&session, &token)?;

    // Once a move is played the defaults are different, so a repeat must use the first ones.
    let seat_is_chosen = seated.seat.is_some() || seated.token.is_some();
    let earlier = request_id.as_ref().and_then(|id| record.sent_moves.get(id).copied());
    let earlier = earlier.filter(|sent| sent.seat == seat || !seat_is_chosen);
    let mut sent = earlier.unwrap_or_else(|| SentMove::new(&session, seat));
    sent.expected_version = expected_version.unwrap_or(sent.expected_version);
    let new_id = request_id.clone().filter(|_| earlier.is_none());
    if let Some(id) = &new_id {
        target.home.update(&record, |record| record.sent_moves.insert(id.clone(), sent))?;
    }

    let id = request_id.unwrap_or_else(fresh_request_id);
    match send_move(&target.client, &target.home, &record, sent, &words.join(" "), id).await {
        Ok(session) => {
            let text = Narrator::new(&game, &session).overview();
            report(context, &target, record.token(sent.seat)?, &session, text).await
        }
        Err(failure) if failure.code == Code::Unavailable => {
            Err(failure.with_advice("The move may have been played: see `parlor show`."))
        }
        Err(failure) => {
            // The engine forgets a refused request, so its id is free again.
            if let Some(id) = &new_id {
                target.home.update(&record, |record| record.sent_moves.remove(id))?;
            }
            Err(failure)
        }
    }
}

pub async fn watch(context: &Context, seated: &Seated, after: Option<u64>) -> Result<()> {
    let target = context.target(&seated.session)?;
    let (token, session) = target.look(seated).await?;
    let game = target.client.game_of(&session).await?;
    let mut feed = Feed::open(target.client.clone(), &target.id, &token, after);
    let (mut witnessed, mut last) = (Vec::new(), None);
    while let Some(step) = feed.next().await? {
        let narrator = Narrator::new(&game, &step.session);
        let mut text = match &step.event {
            None => narrator.overview(),
            event => narrator.event(event.as_ref()),
        };
        if step.event.is_some() && has_ended(&step.session) {
            let gap = if text.is_empty() { "" } else { "\n" };
            text += &format!("{gap}{}{}", narrator.board(), narrator.status());
        }
        context.output.print(&text, || json::step(&step))?;
        witnessed.extend(step.event);
        last = Some(step.session);
    }
    let Some(session) = last else { return Ok(()) };
    let verdict = target.check_dice(&token, &session, &witnessed).await?;
    verdict.map_or(Ok(()), |verdict| verdict.report(&context.output))
}

pub async fn watch_on_screen(context: &Context, seated: &Seated) -> Result<()> {
    let mut target = context.target(&seated.session)?;
    target.client = target.client.with_scenes();
    let (token, session) = target.look(seated).await?;
    let game = target.client.game_of(&session).await?;
    let client = context.for_play(target.client.clone());
    let (session, witnessed) =
        screen::watch(&client, &token, game, session, &context.output).await?;
    let verdict = target.check_dice(&token, &session, &witnessed).await?;
    verdict.map_or(Ok(()), |verdict| verdict.report(&context.output))
}

pub async fn resign(context: &Context, seated: &Seated, whole_match: bool) -> Result<()> {
    let target = context.target(&seated.session)?;
    let (token, session) = target.look(seated).await?;
    let seat = target.seat_of(&session)?;
    let game = target.client.game_of(&session).await?;
    let session = target.client.give_up(&session, &token, whole_match).await?;
    let narrator = Narrator::new(&game, &session);
    let lines = [narrator.resignation(seat, whole_match), narrator.scoreboard(), narrator.status()];
    report(context, &target, &token, &session, text::paragraph(lines)).await
}

/// Tells what a seat's act led to, and if that ended the session, how its dice check out.
pub async fn report(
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
