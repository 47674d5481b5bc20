//! `--find`: takes a seat opposite whoever wants the same game.

use parlor_proto::v1::{FindSessionRequest, FindSessionResponse, Game};

use crate::args::{Setup, to_map};
use crate::failure::{Failure, Result};
use crate::home::{HeldSeat, Home, SavedSession};
use crate::remote::{Client, new_request_id, require_session};

/// Finds a seat and saves its token. The seat adds its entropy with its first move, since there is
/// no commitment to save before this call.
pub async fn find(
    client: &Client,
    home: &Home,
    game: &Game,
    mut setup: Setup,
) -> Result<(FindSessionResponse, SavedSession)> {
    if game.max_seats < 2 {
        return Err(Failure::usage("a game for one has no opponent to find"));
    }
    if setup.names.len() > 1 || setup.player_ids.len() > 1 {
        return Err(Failure::usage("--find gets you one seat: give --name and --player-id once"));
    }
    if let Some(count @ (0 | 1)) = setup.seats {
        return Err(Failure::usage(format!("--find needs at least 2 seats, not {count}")));
    }
    let request = FindSessionRequest {
        game_id: game.id.clone(),
        options: to_map("--option", &setup.options)?,
        r#match: setup.match_args.format(),
        clock: setup.clock,
        policy: setup.policy_args.policy(),
        seat_count: setup.seats.map_or(0, |count| count.try_into().unwrap_or(u32::MAX)),
        pool: setup.pool.unwrap_or_default(),
        name: setup.names.pop().unwrap_or_default(),
        player_id: setup.player_ids.pop().unwrap_or_default(),
        labels: to_map("--label", &setup.labels)?,
        request_id: new_request_id(),
        include_text: true,
        include_scene: client.wants_scenes(),
    };
    home.check_writable()?;
    let reply = client.find_session(request).await?;
    let base = SavedSession::new(client.address(), &require_session(reply.session.clone())?);
    let saved = home.update(&base, |saved| {
        let held = HeldSeat { token: reply.seat_token.clone(), ..HeldSeat::default() };
        saved.seats.insert(reply.seat, held);
        saved.clone()
    })?;
    Ok((reply, saved))
}
