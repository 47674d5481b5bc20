//! The commands that do one thing to a session and end.

use parlor_proto::v1::{AbortSessionRequest, DeleteSessionRequest, Session};
use tonic::Code;

use super::context::{Context, Target};
use crate::args::{Move, Owned, Seated};
use crate::failure::{Failure, Result};
use crate::home::SentMove;
use crate::output::{Narrator, json, text};
use crate::play::send_move;
use crate::remote::{Feed, fresh_request_id, has_ended, legal_moves, required};

pub async fn show(context: &Context, seated: &Seated) -> Result<()> {
    let target = context.target(&seated.session)?;
    let (_, session) = target.look(seated).await?;
    let game = target.client.game_of(&session).await?;
    context.output.print(&Narrator::new(&game, &session).overview(), || json::session(&session))
}

pub async fn moves(context: &Context, seated: &Seated) -> Result<()> {
    let target = context.target(&seated.session)?;
    let (_, session) = target.look(seated).await?;
    target.seat_of(&session)?;
    let lines: Vec<_> = legal_moves(&session).iter().map(|legal| text::inline(legal)).collect();
    context.output.print(&lines.join("\n"), || json::legal_moves(&session))?;
    if !context.output.is_json() && session.view.is_some_and(|view| view.legal_moves_truncated) {
        let message = "There are more legal moves than the engine lists.";
        context.output.warn(&Failure::new(Code::Ok, "MOVES_TRUNCATED", message));
    }
    Ok(())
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
            context.output.print(&text, || json::session(&session))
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
    let mut feed = Feed::open(target.client, &target.id, &token, after);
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
    }
    Ok(())
}

pub async fn resign(context: &Context, seated: &Seated) -> Result<()> {
    let target = context.target(&seated.session)?;
    let (token, session) = target.look(seated).await?;
    let seat = target.seat_of(&session)?;
    let game = target.client.game_of(&session).await?;
    let session = target.client.give_up(&session, &token).await?;
    let narrator = Narrator::new(&game, &session);
    let text = format!("{} resigns.\n{}", narrator.player(seat), narrator.status());
    context.output.print(&text, || json::session(&session))
}

pub async fn abort(context: &Context, owned: Owned, reason: Option<String>) -> Result<()> {
    let target = context.target(&owned.session)?;
    let request = AbortSessionRequest {
        session_id: target.id.clone(),
        seat_token: owner_token(&target, owned.token)?,
        request_id: fresh_request_id(),
        reason: reason.unwrap_or_default(),
        include_text: true,
    };
    confirm(context, "Aborted", target.client.abort_session(request).await?.session)
}

pub async fn delete(context: &Context, owned: Owned) -> Result<()> {
    let target = context.target(&owned.session)?;
    let request = DeleteSessionRequest {
        session_id: target.id.clone(),
        seat_token: owner_token(&target, owned.token)?,
        request_id: fresh_request_id(),
    };
    let reply = target.client.delete_session(request).await?;
    if target.record.is_some() {
        target.home.forget(&target.id)?;
    }
    confirm(context, "Deleted", reply.session)
}

fn owner_token(target: &Target, given: Option<String>) -> Result<String> {
    let remembered = target.record.as_ref().map(|record| record.owner_token.clone());
    let token = given.map(|token| token.trim().to_owned()).or(remembered);
    token.filter(|token| !token.is_empty()).ok_or_else(|| {
        Failure::no_token("only whoever started the session may do that: give the owner's --token")
    })
}

fn confirm(context: &Context, done: &str, session: Option<Session>) -> Result<()> {
    let session = required(session)?;
    context.output.print(&format!("{done} {}.", session.id), || json::session(&session))
}
