//! What only a session's owner may do, by its token or the tenant's API key.

use parlor_proto::v1::{AbortSessionRequest, DeleteSessionRequest, ResetSeatTokenRequest, Session};
use serde_json::json;

use super::context::{Context, Target};
use crate::args::Owned;
use crate::failure::{Failure, Result};
use crate::output::json;
use crate::remote::{fresh_request_id, required};

pub async fn abort(context: &Context, owned: Owned, reason: Option<String>) -> Result<()> {
    let target = context.target(&owned.session)?;
    let request = AbortSessionRequest {
        session_id: target.id.clone(),
        seat_token: owner_token(&target, owned.token)?,
        request_id: fresh_request_id(),
        reason: reason.unwrap_or_default(),
        include_text: true,
        include_scene: false,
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

pub async fn reset_token(context: &Context, owned: Owned, seat: u32) -> Result<()> {
    let target = context.target(&owned.session)?;
    let request = ResetSeatTokenRequest {
        session_id: target.id.clone(),
        seat_token: owner_token(&target, owned.token)?,
        seat,
        request_id: fresh_request_id(),
    };
    let reply = target.client.reset_seat_token(request).await?;
    let (token, session) = (reply.seat_token, required(reply.session)?);
    // The old token is dead by now, so the new one is both printed and saved even if one fails.
    let printed = context
        .output
        .print(&token, || json!({ "seat_token": token, "session": json::of(&session) }));
    if let Some(record) = target.record.as_ref().filter(|it| it.seats.contains_key(&seat)) {
        target.home.update(record, |record| record.hold(seat, &token))?;
    }
    printed
}

/// Empty if the API key is to stand for it.
fn owner_token(target: &Target, given: Option<String>) -> Result<String> {
    let remembered = target.record.as_ref().map(|record| record.owner_token.clone());
    let token = given.map(|token| token.trim().to_owned()).or(remembered);
    let by_key = target.client.has_key().then(String::new);
    token.filter(|token| !token.is_empty()).or(by_key).ok_or_else(|| {
        let advice = "give the owner's --token, or the tenant's --key with its --server";
        Failure::no_token(format!("only whoever started the session may do that: {advice}"))
    })
}

fn confirm(context: &Context, done: &str, session: Option<Session>) -> Result<()> {
    let session = required(session)?;
    context.output.print(&format!("{done} {}.", session.id), || json::session(&session))
}
