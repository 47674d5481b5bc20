//! A bare `parlor`: gathers what the menu offers, and runs what is chosen.

use clap::Parser;
use futures_util::future::join_all;
use parlor_proto::v1::{
    ExplorePositionRequest, Game, ListGamesRequest, ListSessionsRequest, Session, SessionStatus,
};
use tonic::Code;

use super::list::{names, own_standing, sides};
use super::{Context, games};
use crate::args::Args;
use crate::failure::{Failure, Result};
use crate::home::{Home, Record};
use crate::remote::{ApiKey, Client, has_ended};
use crate::scene::idle;
use crate::screen::menu::{Action, Entry, Menu};

/// Of each kind. `parlor list` has the rest.
const MOST_SESSIONS: usize = 8;

pub async fn open(context: &Context) -> Result<()> {
    let client = context.client(None)?;
    let games = client.list_games(ListGamesRequest {}).await?.games;
    let mut records = Home::locate()?.load_all()?.0;
    records.retain(|it| !it.ended && !it.seats.is_empty() && it.server == *client.address());

    let mut entries = join_all(games.iter().map(|game| start(&client, game))).await;
    let own = records.iter().take(MOST_SESSIONS).map(|record| resume(&client, &games, record));
    entries.extend(join_all(own).await.into_iter().flatten());
    for status in [SessionStatus::Waiting, SessionStatus::Active] {
        entries.extend(public(&client, &games, &records, status).await);
    }

    let mut menu = Menu::new(entries);
    while let Some(words) = menu.choose().await? {
        match run(context, words).await {
            Err(failure)
                if matches!(failure.code, Code::InvalidArgument | Code::FailedPrecondition) =>
            {
                menu.refused(failure.message);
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

async fn start(client: &Client, game: &Game) -> Entry {
    let game_id = game.id.clone();
    let request = ExplorePositionRequest { game_id, include_scene: true, ..Default::default() };
    // The menu does without a picture that cannot be had.
    let view = client.explore_position(request).await.ok().and_then(|reply| reply.view);
    let first_sentence = game.rules.split_inclusive('.').next().unwrap_or_default();
    Entry {
        group: "New game",
        title: game.title.clone(),
        about: format!("For {}. {}", games::players(game), first_sentence.replace('\n', " ")),
        scene: view.and_then(|view| view.scene).map(|scene| idle(*scene)),
        action: Action::Start(game.clone()),
    }
}

async fn resume(client: &Client, games: &[Game], record: &Record) -> Option<Entry> {
    let session = client.clone().with_scenes().session(&record.id, record.any_token()).await.ok();
    let session = session.filter(|session| !has_ended(session))?;
    let standing = own_standing(record, &session, sides(games, &session.game_id));
    Some(entry("Resume", "resume", games, session, &standing))
}

/// An engine that lets nobody in without a key has no public sessions to offer.
async fn public(
    client: &Client,
    games: &[Game],
    own: &[Record],
    status: SessionStatus,
) -> Vec<Entry> {
    let client = client.clone().with_key(ApiKey::default()).with_scenes();
    let page_size = MOST_SESSIONS as _;
    let request = ListSessionsRequest { status: status.into(), page_size, ..Default::default() };
    let mut listed = client.list_sessions(request).await.map_or(Vec::new(), |page| page.sessions);
    listed.retain(|summary| own.iter().all(|record| record.id != summary.id));
    let sessions = join_all(listed.iter().map(|summary| client.session(&summary.id, ""))).await;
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
    standing: &str,
) -> Entry {
    let game = games.iter().find(|game| game.id == session.game_id);
    Entry {
        group,
        title: game.map_or(&session.game_id, |game| &game.title).clone(),
        about: format!("{standing}. Players: {}.\nSession {}", names(&session.seats), session.id),
        scene: session.view.and_then(|view| view.scene).map(|scene| idle(*scene)),
        action: Action::Run(vec![verb.into(), session.id]),
    }
}
