//! Carries on from an earlier position in a new session, since an ended one stays ended.

use parlor_proto::v1::{
    CreateSessionRequest, ExplorePositionRequest, Role, SeatSpec, Session, View,
};

use super::LiveSession;
use crate::failure::{Failure, Result};
use crate::home::{Home, SavedSession, SentMove};
use crate::remote::{Client, new_request_id, require_session};

/// The game in `earlier`, if play can begin from it. A game with secrets gives no position.
fn playable_view(earlier: &Session) -> Option<&View> {
    earlier.view.as_ref().filter(|view| !view.position.is_empty() && view.result.is_none())
}

pub fn can_carry_on_from(earlier: &Session) -> bool {
    playable_view(earlier).is_some()
}

/// Starts a single game from the position in `earlier`, with the same options and players, and no
/// clock or policy. Other people's seats are left open. With no `own_seats`, every person's seat is
/// played here.
pub async fn carry_on(
    client: &Client,
    home: &Home,
    own_seats: &[u32],
    earlier: &Session,
) -> Result<LiveSession> {
    let view = playable_view(earlier)
        .ok_or_else(|| Failure::usage("play cannot carry on from that position"))?;
    let client = client.clone().acting_as(None);
    let seats = (0..).zip(&earlier.seats).map(|(number, seat)| {
        let is_ours = own_seats.is_empty() || own_seats.contains(&number);
        let open = seat.bot.is_empty() && !is_ours;
        let name = if open { String::new() } else { seat.name.clone() };
        SeatSpec { name, open, bot: seat.bot.clone(), player_id: String::new() }
    });
    let mut request = CreateSessionRequest {
        game_id: earlier.game_id.clone(),
        options: earlier.options.clone(),
        position: view.position.clone(),
        seats: seats.collect(),
        request_id: new_request_id(),
        include_text: true,
        include_scene: client.wants_scenes(),
        ..CreateSessionRequest::default()
    };
    if request.seats.iter().all(|seat| !seat.bot.is_empty()) {
        return Err(Failure::usage("the bots have every seat, so there is none for you"));
    }
    if !view.roles.is_empty() {
        keep_roles(&client, &mut request, &view.roles).await?;
    }
    home.check_writable()?;
    let reply = client.create_session(request).await?;
    let session = require_session(reply.session.clone())?;
    let base = SavedSession::new(client.address(), &session);
    let saved = home.update(&base, |saved| saved.add_tokens(&reply))?;
    let seats = saved.seats.keys().copied().collect();
    LiveSession::open(client, home.clone(), saved, seats, session, 0).await
}

/// Sides may swap between the games of a match, but a new session deals them as in a first game. So
/// this moves each player to the seat that now has their role.
async fn keep_roles(
    client: &Client,
    request: &mut CreateSessionRequest,
    old_roles: &[Role],
) -> Result<()> {
    let question = ExplorePositionRequest {
        game_id: request.game_id.clone(),
        options: request.options.clone(),
        position: request.position.clone(),
        seat_count: request.seats.len() as u32,
        ..ExplorePositionRequest::default()
    };
    let new_roles = client.explore_position(question).await?.view.unwrap_or_default().roles;
    let mut players = Vec::from_iter(old_roles.iter().zip(&request.seats));
    let seats = new_roles.iter().map_while(|role| {
        let index = players.iter().position(|(old_role, _)| *old_role == role)?;
        Some(players.remove(index).1.clone())
    });
    let seats = Vec::from_iter(seats);
    if seats.len() == request.seats.len() {
        request.seats = seats;
    }
    Ok(())
}

impl LiveSession {
    /// Plays these moves in a game for one that has just been created.
    pub async fn repeat_moves(&mut self, moves: &[String]) -> Result<()> {
        for text in moves {
            let sent =
                SentMove { seat: 0, expected_version: self.latest_version, with_entropy: false };
            self.send(sent, text).await?;
        }
        Ok(())
    }

    /// Starts a new session from `earlier`, which is this one at an earlier version.
    pub async fn carry_on(&self, earlier: &Session) -> Result<Self> {
        carry_on(&self.client, &self.home, self.seats(), earlier).await
    }
}
