//! The engine as its clients and operators meet it: through real sockets, libraries and files.

#[path = "../support/mod.rs"]
mod support;

mod backgammon;
mod bad_input;
mod disk;
mod games;
mod kills;
mod lifecycle;
mod listing;
mod manual;
mod plugins;
mod races;
mod restarts;
mod retries;
mod secrets;
mod settings;
mod stopping;
mod tokens;
mod versions;
mod watching;

use parlor_proto::v1::event::Kind;
use support::*;

fn kind(message: &pb::WatchSessionResponse) -> &Kind {
    message.event.as_ref().and_then(|event| event.kind.as_ref()).expect("an event")
}

fn moves_in(messages: &[pb::WatchSessionResponse]) -> Vec<&str> {
    let texts = messages.iter().filter_map(|message| match kind(message) {
        Kind::Moved(moved) => Some(moved.r#move.as_str()),
        _ => None,
    });
    texts.collect()
}

/// Backgammon in which every move is a play of the dice, so that a game is long.
fn cubeless() -> pb::CreateSessionRequest {
    pb::CreateSessionRequest { options: strings(&[("cube", "false")]), ..new_session(BACKGAMMON) }
}

fn identified(request: pb::SubmitMoveRequest) -> pb::SubmitMoveRequest {
    pb::SubmitMoveRequest { request_id: unique_id(), ..request }
}

/// Plays each seat's first legal move to the end, and returns every answer on the way.
async fn play_out(client: &Client, table: &Table) -> Vec<pb::Session> {
    let mut answers = vec![client.get(table, &table.owner).await];
    while let Some(session) = answers.last().filter(|it| it.status() == pb::SessionStatus::Active) {
        let seat = to_move(session);
        let mine = client.get(table, &table.tokens[seat]).await;
        let after = client.submit(table.submit(seat, &view(&mine).legal_moves[0])).await.unwrap();
        answers.extend([mine, after]);
    }
    answers
}

#[track_caller]
fn assert_says(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is not in:\n{text}");
    }
}
