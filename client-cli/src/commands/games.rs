//! `games` and `rules`, and finding a game by part of its name.

use parlor_proto::v1::{Game, ListGamesRequest};
use serde_json::json;
use tonic::Code;

use super::Context;
use crate::failure::{Failure, Result};
use crate::output::{describe_game, game_notes, json, text};
use crate::remote::Client;

pub async fn list(context: &Context) -> Result<()> {
    let reply = context.client(None)?.list_games(ListGamesRequest {}).await?;
    let rows = reply
        .games
        .iter()
        .map(|game| [game.id.clone(), game.title.clone(), players(game), game_notes(game)]);
    context.output.print(&text::table(rows), || json::of(&reply))
}

pub async fn rules(context: &Context, name: &str) -> Result<()> {
    let game = find(&context.client(None)?, name).await?;
    context.output.print(&describe_game(&game), || json!({ "game": json::of(&game) }))
}

pub async fn find(client: &Client, name: &str) -> Result<Game> {
    choose(&client.list_games(ListGamesRequest {}).await?.games, name).cloned()
}

/// Says how many players the game is for, such as "2 to 6 players".
pub fn players(game: &Game) -> String {
    match (game.min_seats, game.max_seats) {
        (1, 1) => "1 player".into(),
        (min, max) if min == max => format!("{min} players"),
        (min, max) => format!("{min} to {max} players"),
    }
}

/// Finds a game by its id, or by the start of its id or title.
pub fn choose<'a>(games: &'a [Game], name: &str) -> Result<&'a Game> {
    let normalize = |text: &str| text.trim().to_lowercase().replace([' ', '_'], "-");
    let wanted = normalize(name);
    if let Some(game) = games.iter().find(|game| normalize(&game.id) == wanted) {
        return Ok(game);
    }
    let is_match =
        |game: &&Game| [&game.id, &game.title].iter().any(|it| normalize(it).starts_with(&wanted));
    let ids = |games: Vec<&Game>| games.iter().map(|it| &it.id[..]).collect::<Vec<_>>().join(", ");
    let matching: Vec<_> = games.iter().filter(is_match).collect();
    match matching[..] {
        [game] => Ok(game),
        [] => {
            let message =
                format!("there is no game \"{name}\", only {}", ids(games.iter().collect()));
            Err(Failure::new(Code::NotFound, "GAME_NOT_FOUND", message))
        }
        _ => Err(Failure::usage(format!("\"{name}\" could be any of {}", ids(matching)))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_name_wins_over_a_longer_one() {
        let games = ["go-fish", "go"].map(|id| Game { id: id.into(), ..Game::default() });
        assert_eq!(choose(&games, "GO").unwrap().id, "go");
        assert_eq!(choose(&games, "Go F").unwrap().id, "go-fish");
        assert_eq!(choose(&games, "g").unwrap_err().message, "\"g\" could be any of go-fish, go");
    }
}
