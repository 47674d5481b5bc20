//! `list`: the sessions saved here, or a tenant's or the public ones from an engine.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use parlor_proto::v1::{Game, ListGamesRequest, ListSessionsRequest, Seat, Session, SessionStatus};
use serde_json::json;
use tonic::Code;

use super::{Context, games};
use crate::args::{List, to_map};
use crate::failure::{Failure, Result};
use crate::home::{Home, SavedSession};
use crate::output::{failure_json, json, status_text, text};
use crate::remote::{ApiKey, Client, to_move};

pub async fn saved(context: &Context) -> Result<()> {
    let (saved_sessions, mut file_errors) = Home::locate()?.load_all()?;
    // An engine that is down is tried once, however many sessions it has.
    let mut engines = HashMap::new();
    let (mut rows, mut values) = (Vec::new(), Vec::new());
    for saved in &saved_sessions {
        let server = context.server(Some(&saved.server))?;
        let engine = match engines.entry(server.clone()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(with_games(context.client(Some(&server))?).await),
        };
        let (found, seat_names) = match engine {
            Ok((client, games)) => (
                client.session(&saved.id, saved.any_token()).await,
                seat_names(games, &saved.game_id),
            ),
            Err(failure) => (Err(failure.clone()), &[][..]),
        };
        let (names, state) = match &found {
            Ok(session) => {
                (player_names(&session.seats), own_status_text(saved, session, seat_names))
            }
            Err(failure) => {
                let state = match failure.code {
                    Code::NotFound => format!("Gone from {server}"),
                    Code::Unavailable => format!("No answer from {server}"),
                    _ => failure.message.clone(),
                };
                (String::new(), state)
            }
        };
        rows.push([saved.id.clone(), saved.game_id.clone(), names, state]);
        values.push(json!({
            "id": saved.id,
            "game_id": saved.game_id,
            "server": server,
            "seats": saved.seats.keys().collect::<Vec<_>>(),
            "session": found.as_ref().ok().map(json::of),
            "error": found.as_ref().err().map(failure_json),
        }));
    }
    context.output.print(&table(rows), || json!({ "sessions": values }))?;
    let last = file_errors.pop();
    file_errors.iter().for_each(|failure| context.output.warn(failure));
    last.map_or(Ok(()), Err)
}

pub async fn remote(context: &Context, filters: List) -> Result<()> {
    let client = match context.client(None)? {
        client if filters.public => client.with_key(ApiKey::default()),
        client if client.has_key() => client,
        _ => return Err(Failure::no_token("--tenant needs an API key: give --key or PARLOR_KEY")),
    };
    let (client, games) = with_games(client).await?;
    let request = ListSessionsRequest {
        game_id: match &filters.game {
            Some(name) => games::choose(&games, name)?.id.clone(),
            None => String::new(),
        },
        status: filters.status.map_or(SessionStatus::Unspecified, Into::into).into(),
        labels: to_map("--label", &filters.labels)?,
        player_id: filters.player_id.unwrap_or_default(),
        players_turn: filters.players_turn,
        page_size: filters.page_size.unwrap_or_default().into(),
        page_token: filters.page_token.unwrap_or_default(),
    };
    let page = client.list_sessions(request).await?;
    let rows = page.sessions.iter().map(|it| {
        let seat_names = seat_names(&games, &it.game_id);
        let state = status_text(it.status(), &it.seats, seat_names, &it.to_move, &it.winners);
        [it.id.clone(), it.game_id.clone(), player_names(&it.seats), state]
    });
    let mut text = table(rows.collect());
    if !page.next_page_token.is_empty() {
        text += &format!("\nFor more, add --page-token {}", text::inline(&page.next_page_token));
    }
    context.output.print(&text, || json::of(&page))
}

async fn with_games(client: Client) -> Result<(Client, Vec<Game>)> {
    let games = client.list_games(ListGamesRequest {}).await?.games;
    Ok((client, games))
}

pub fn seat_names<'a>(games: &'a [Game], id: &str) -> &'a [String] {
    games.iter().find(|game| game.id == id).map_or(&[], |game| &game.seat_names)
}

/// Describes the session's status, and adds "your turn" if a held seat is to move.
pub fn own_status_text(saved: &SavedSession, session: &Session, seat_names: &[String]) -> String {
    let movers = to_move(session);
    let state = status_text(session.status(), &session.seats, seat_names, movers, &session.winners);
    let is_ours = movers.iter().any(|seat| saved.seats.contains_key(seat));
    if is_ours { state + ": your turn" } else { state }
}

pub fn player_names(seats: &[Seat]) -> String {
    let name = |seat: &Seat| match &seat.name[..] {
        _ if seat.open => "(open)".to_owned(),
        "" => "-".to_owned(),
        name => name.to_owned(),
    };
    seats.iter().map(name).collect::<Vec<_>>().join(", ")
}

fn table(mut rows: Vec<[String; 4]>) -> String {
    if rows.is_empty() {
        return "No sessions.".into();
    }
    rows.insert(0, ["SESSION", "GAME", "PLAYERS", "STATE"].map(String::from));
    text::table(rows)
}
