//! `parlor` with no command: collects the menu's entries, and runs the chosen one.

use clap::Parser;
use futures_util::future::join_all;
use parlor_proto::v1::{
    ExplorePositionRequest, Game, ListGamesRequest, ListSessionsRequest, Session, SessionStatus,
};
use tonic::Code;

use super::list::{own_status_text, player_names, seat_names};
use super::{Context, games};
use crate::args::Args;
use crate::failure::{Failure, Result};
use crate::home::{Home, SavedSession};
use crate::remote::{ApiKey, Client, has_ended};
use crate::scene::without_pickable_cells;
use crate::screen::menu::{Action, Entry, Menu};

/// The most sessions that the menu shows in each group. `parlor list` shows the rest.
const MAX_SESSIONS: usize = 8;

pub async fn open(context: &Context) -> Result<()> {
    let client = context.client(None)?;
    let games = client.list_games(ListGamesRequest {}).await?.games;
    let mut saved_sessions = Home::locate()?.load_all()?.0;
    saved_sessions.retain(|it| !it.ended && !it.seats.is_empty() && it.server == *client.address());

    let mut entries = join_all(games.iter().map(|game| new_game_entry(&client, game))).await;
    let own =
        saved_sessions.iter().take(MAX_SESSIONS).map(|saved| resume_entry(&client, &games, saved));
    entries.extend(join_all(own).await.into_iter().flatten());
    for status in [SessionStatus::Waiting, SessionStatus::Active] {
        entries.extend(public_entries(&client, &games, &saved_sessions, status).await);
    }

    let mut menu = Menu::new(entries);
    while let Some(words) = menu.choose().await? {
        match run(context, words).await {
            Err(failure)
                if matches!(failure.code, Code::InvalidArgument | Code::FailedPrecondition) =>
            {
                menu.show_refusal(failure.message);
            }
            outcome => return outcome,
        }
    }
    Ok(())
}

async fn run(context: &Context, words: Vec<String>) -> Result<()> {
    let args =
        Args::try_parse_from(["parlor".into()].into_iter().chain(words)).map_err(|error| {
            let message = error.to_string();
            Failure::usage(message.lines().next().unwrap_or_default().trim_start_matches("error: "))
        })?;
    Box::pin(super::run(context, args.command)).await
}

async fn new_game_entry(client: &Client, game: &Game) -> Entry {
    let game_id = game.id.clone();
    let request = ExplorePositionRequest { game_id, include_scene: true, ..Default::default() };
    // If the engine cannot draw the starting position, the entry has no picture.
    let view = client.explore_position(request).await.ok().and_then(|reply| reply.view);
    let first_sentence = game.rules.split_inclusive('.').next().unwrap_or_default();
    let lowest_wins = if game.lowest_wins { " The lowest score wins." } else { "" };
    Entry {
        group: "New game",
        title: game.title.clone(),
        about: format!(
            "For {}.{lowest_wins} {}",
            games::players(game),
            first_sentence.replace('\n', " ")
        ),
        scene: view.and_then(|view| view.scene).map(|scene| without_pickable_cells(*scene)),
        action: Action::Start(game.clone()),
    }
}

async fn resume_entry(client: &Client, games: &[Game], saved: &SavedSession) -> Option<Entry> {
    let session = client.clone().with_scenes().session(&saved.id, saved.any_token()).await.ok();
    let session = session.filter(|session| !has_ended(session))?;
    let status_text = own_status_text(saved, &session, seat_names(games, &session.game_id));
    Some(entry("Resume", "resume", games, session, &status_text))
}

/// Lists the public sessions with this status. The list is empty if the engine requires an API key.
async fn public_entries(
    client: &Client,
    games: &[Game],
    own: &[SavedSession],
    status: SessionStatus,
) -> Vec<Entry> {
    let client = client.clone().with_key(ApiKey::default()).with_scenes();
    let page_size = MAX_SESSIONS as _;
    let request = ListSessionsRequest { status: status.into(), page_size, ..Default::default() };
    let mut summaries =
        client.list_sessions(request).await.map_or(Vec::new(), |page| page.sessions);
    summaries.retain(|summary| own.iter().all(|saved| saved.id != summary.id));
    if status == SessionStatus::Waiting {
        summaries.retain(|it| {
            it.rematch_of.is_empty() && !it.policy.as_ref().is_some_and(|it| it.invite_only)
        });
    }
    let sessions = join_all(summaries.iter().map(|summary| client.session(&summary.id, ""))).await;
    let entry = |session| match status {
        SessionStatus::Waiting => entry("Join", "join", games, session, "A seat is open"),
        _ => entry("Watch", "watch", games, session, "In play"),
    };
    sessions.into_iter().flatten().map(entry).collect()
}

fn entry(
    group: &'static str,
    verb: &str,
    games: &[Game],
    session: Session,
    status_text: &str,
) -> Entry {
    let game = games.iter().find(|game| game.id == session.game_id);
    Entry {
        group,
        title: game.map_or(&session.game_id, |game| &game.title).clone(),
        about: format!(
            "{status_text}. Players: {}.\nSession {}",
            player_names(&session.seats),
            session.id
        ),
        scene: session.view.and_then(|view| view.scene).map(|scene| without_pickable_cells(*scene)),
        action: Action::Run(vec![verb.into(), session.id]),
    }
}
