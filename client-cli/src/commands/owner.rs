//! `abort`, `delete` and `reset-token`, which need the owner's token or the tenant's API key.

use parlor_proto::v1::{AbortSessionRequest, DeleteSessionRequest, ResetSeatTokenRequest, Session};
use serde_json::json;

use super::context::{Context, Target};
use crate::args::OwnerArgs;
use crate::failure::{Failure, Result};
use crate::output::json;
use crate::remote::{new_request_id, require_session};

pub async fn abort(context: &Context, owner_args: OwnerArgs, reason: Option<String>) -> Result<()> {
    let target = context.target(&owner_args.session)?;
    let request = AbortSessionRequest {
        session_id: target.id.clone(),
        seat_token: owner_token(&target, owner_args.token)?,
        request_id: new_request_id(),
        reason: reason.unwrap_or_default(),
        include_text: true,
        include_scene: false,
    };
    print_done(context, "Aborted", target.client.abort_session(request).await?.session)
}

pub async fn delete(context: &Context, owner_args: OwnerArgs) -> Result<()> {
    let target = context.target(&owner_args.session)?;
    let request = DeleteSessionRequest {
        session_id: target.id.clone(),
        seat_token: owner_token(&target, owner_args.token)?,
        request_id: new_request_id(),
    };
    let reply = target.client.delete_session(request).await?;
    if target.saved.is_some() {
        target.home.remove(&target.id)?;
    }
    print_done(context, "Deleted", reply.session)
}

pub async fn reset_token(context: &Context, owner_args: OwnerArgs, seat: u32) -> Result<()> {
    let target = context.target(&owner_args.session)?;
    let request = ResetSeatTokenRequest {
        session_id: target.id.clone(),
        seat_token: owner_token(&target, owner_args.token)?,
        seat,
        request_id: new_request_id(),
    };
    let reply = target.client.reset_seat_token(request).await?;
    let (token, session) = (reply.seat_token, require_session(reply.session)?);
    // The old token no longer works, so the new one is saved even if printing it fails, and printed
    // even if saving it fails.
    let printed = context
        .output
        .print(&token, || json!({ "seat_token": token, "session": json::of(&session) }));
    if let Some(saved) = target.saved.as_ref().filter(|it| it.seats.contains_key(&seat)) {
        target.home.update(saved, |saved| saved.set_token(seat, &token))?;
    }
    printed
}

/// Returns the given or saved owner's token, or an empty one if the API key will be used instead.
fn owner_token(target: &Target, given: Option<String>) -> Result<String> {
    let saved_token = target.saved.as_ref().map(|saved| saved.owner_token.clone());
    let token = given.map(|token| token.trim().to_owned()).or(saved_token);
    let by_key = target.client.has_key().then(String::new);
    token.filter(|token| !token.is_empty()).or(by_key).ok_or_else(|| {
        let advice = "give the owner's --token, or the tenant's --key with its --server";
        Failure::no_token(format!("only whoever started the session may do that: {advice}"))
    })
}

fn print_done(context: &Context, done: &str, session: Option<Session>) -> Result<()> {
    let session = require_session(session)?;
    context.output.print(&format!("{done} {}.", session.id), || json::session(&session))
}
