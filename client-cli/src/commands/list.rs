//! `list`: the remembered sessions, or an engine's: a tenant's or the public ones.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use parlor_proto::v1::{Game, ListGamesRequest, ListSessionsRequest, Seat, Session, SessionStatus};
use serde_json::json;
use tonic::Code;

use super::{Context, games};
use crate::args::{List, to_map};
use crate::failure::{Failure, Result};
use crate::home::{Home, Record};
use crate::output::{failure_json, json, standing, text};
use crate::remote::{ApiKey, Client, to_move};

pub async fn remembered(context: &Context) -> Result<()> {
    let (records, mut damaged) = Home::locate()?.load_all()?;
    // An engine that is down is tried once, however many sessions it has.
    let mut engines = HashMap::new();
    let (mut rows, mut values) = (Vec::new(), Vec::new());
    for record in &records {
        let server = context.server(Some(&record.server))?;
        let engine = match engines.entry(server.clone()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(catalogue(context.client(Some(&server))?).await),
        };
        let (found, sides) = match engine {
            Ok((client, games)) => (
                client.session(&record.id, record.any_token()).await,
                sides(games, &record.game_id),
            ),
            Err(failure) => (Err(failure.clone()), &[][..]),
        };
        let (names, state) = match &found {
            Ok(session) => (names(&session.seats), own_standing(record, session, sides)),
            Err(failure) => {
                let state = match failure.code {
                    Code::NotFound => format!("Gone from {server}"),
                    Code::Unavailable => format!("No answer from {server}"),
                    _ => failure.message.clone(),
                };
                (String::new(), state)
            }
        };
        rows.push([record.id.clone(), record.game_id.clone(), names, state]);
        values.push(json!({
            "id": record.id,
            "game_id": record.game_id,
            "server": server,
            "seats": record.seats.keys().collect::<Vec<_>>(),
            "session": found.as_ref().ok().map(json::of),
            "error": found.as_ref().err().map(failure_json),
        }));
    }
    context.output.print(&table(rows), || json!({ "sessions": values }))?;
    let last = damaged.pop();
    damaged.iter().for_each(|failure| context.output.warn(failure));
    last.map_or(Ok(()), Err)
}

pub async fn remote(context: &Context, filters: List) -> Result<()> {
    let client = match context.client(None)? {
        client if filters.public => client.with_key(ApiKey::default()),
        client if client.has_key() => client,
        _ => return Err(Failure::no_token("--tenant needs an API key: give --key or PARLOR_KEY")),
    };
    let (client, games) = catalogue(client).await?;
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
        let sides = sides(&games, &it.game_id);
        let state = standing(it.status(), &it.seats, sides, &it.to_move, &it.winners);
        [it.id.clone(), it.game_id.clone(), names(&it.seats), state]
    });
    let mut text = table(rows.collect());
    if !page.next_page_token.is_empty() {
        text += &format!("\nFor more, add --page-token {}", text::inline(&page.next_page_token));
    }
    context.output.print(&text, || json::of(&page))
}

async fn catalogue(client: Client) -> Result<(Client, Vec<Game>)> {
    let games = client.list_games(ListGamesRequest {}).await?.games;
    Ok((client, games))
}

pub fn sides<'a>(games: &'a [Game], id: &str) -> &'a [String] {
    games.iter().find(|game| game.id == id).map_or(&[], |game| &game.seat_names)
}

pub fn own_standing(record: &Record, session: &Session, sides: &[String]) -> String {
    let movers = to_move(session);
    let state = standing(session.status(), &session.seats, sides, movers, &session.winners);
    let is_ours = movers.iter().any(|seat| record.seats.contains_key(seat));
    if is_ours { state + ": your turn" } else { state }
}

pub fn names(seats: &[Seat]) -> String {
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
