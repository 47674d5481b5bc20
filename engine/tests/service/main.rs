//! End-to-end tests of the gRPC services, with real sockets, game libraries and files.

#[path = "../support/mod.rs"]
mod support;

mod abilities;
mod acting_as_seat;
mod backgammon;
mod bad_input;
mod changes;
mod clock_jumps;
mod clocks;
mod connected;
mod damage;
mod detail;
mod disk;
mod erasure;
mod erasure_faults;
mod feed;
mod find_retries;
mod finding;
mod games;
mod kills;
mod lifecycle;
mod links;
mod listing;
mod long_sessions;
mod manual;
mod matches;
mod moderation;
mod offers;
mod play;
mod plugins;
mod policy;
mod previews;
mod races;
mod rematches;
mod resignation;
mod restarts;
mod retries;
mod reviews;
mod richer_scenes;
mod scenes;
mod seating;
mod secrets;
mod settings;
mod sql;
mod stopping;
mod timed;
mod tokens;
mod verifying;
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

/// Gives a move a unique request id, so that it can be retried.
fn with_request_id(request: pb::SubmitMoveRequest) -> pb::SubmitMoveRequest {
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

fn match_format(format: pb::match_format::Format) -> Option<pb::MatchFormat> {
    Some(pb::MatchFormat { format: Some(format) })
}

fn offer(table: &Table, seat: usize, kind: pb::OfferKind) -> pb::MakeOfferRequest {
    let (session_id, seat_token) = (table.id.clone(), table.tokens[seat].clone());
    pb::MakeOfferRequest { session_id, seat_token, kind: kind.into(), ..Default::default() }
}

fn answer(table: &Table, seat: usize, offer_version: u64, accept: bool) -> pb::AnswerOfferRequest {
    let (session_id, seat_token) = (table.id.clone(), table.tokens[seat].clone());
    pb::AnswerOfferRequest { session_id, seat_token, offer_version, accept, ..Default::default() }
}

/// Makes an offer, and has the other seat accept it.
async fn offer_and_accept(
    client: &Client,
    table: &Table,
    offer: pb::MakeOfferRequest,
) -> pb::Session {
    let offer = client.call(offer).await.unwrap().session.unwrap().offer.unwrap();
    let accept = answer(table, offer.waiting_for[0] as usize, offer.version, true);
    client.call(accept).await.unwrap().session.unwrap()
}

#[track_caller]
fn assert_says(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is not in:\n{text}");
    }
}
