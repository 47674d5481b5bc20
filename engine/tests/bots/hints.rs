//! Move hints: the `SuggestMove` call.

use tonic::Code;

use crate::support::*;
use crate::{PEGS, with_bots};

pub fn hint_at(game: &str, position: &str) -> pb::SuggestMoveRequest {
    pb::SuggestMoveRequest { game_id: game.into(), position: position.into(), ..Default::default() }
}

fn hint_after(game: &str, moves: &[&str]) -> pb::SuggestMoveRequest {
    pb::SuggestMoveRequest {
        moves: moves.iter().map(|&it| it.into()).collect(),
        ..hint_at(game, "")
    }
}

fn hint_for(table: &Table, token: &str) -> pb::SuggestMoveRequest {
    pb::SuggestMoveRequest {
        session_id: table.id.clone(),
        seat_token: token.into(),
        ..hint_at("", "")
    }
}

async fn engine_without_hint_limit() -> InProcess {
    TestStore::memory().serve_with(&[("max_hint_rate", "100000")]).await
}

#[tokio::test]
async fn a_hint_ranks_the_moves_and_says_what_is_proved() {
    let hint = engine_without_hint_limit()
        .await
        .call(hint_after(NOUGHTS, &["a1", "b1", "a2", "b2"]))
        .await
        .unwrap();
    assert_eq!((&*hint.r#move, hint.seat, hint.verdict()), ("a3", 0, pb::Verdict::Won));
    let values = Vec::from_iter(hint.alternatives.iter().map(|it| it.value));
    assert_eq!((&*hint.alternatives[1].r#move, values), ("b3", vec![1.0, 0.0, -1.0, -1.0, -1.0]));
}

#[tokio::test]
async fn following_a_sessions_hints_solves_peg_solitaire() {
    let engine = engine_without_hint_limit().await;
    let table = engine.start(PEGS).await;
    let mut session = table.created.clone();
    while session.status() == pb::SessionStatus::Active {
        let hint = engine.call(hint_for(&table, &table.tokens[0])).await.unwrap();
        assert_eq!((hint.verdict(), hint.version), (pb::Verdict::Won, session.version));
        session = engine.play(&table, &[&hint.r#move]).await;
    }
    assert_eq!(session.winners, [0]);
    let late = engine.call(hint_for(&table, &table.tokens[0])).await;
    assert_refused(late, Code::FailedPrecondition, "SESSION_OVER");
}

#[tokio::test]
async fn a_sessions_hint_is_only_for_the_seat_to_move() {
    let engine = engine_without_hint_limit().await;
    let table = engine.start(NOUGHTS).await;
    for (token, code, why) in [
        (&*table.tokens[1], Code::FailedPrecondition, "NOT_YOUR_TURN"),
        (&table.owner, Code::PermissionDenied, "WRONG_ROLE"),
        ("", Code::PermissionDenied, "BAD_TOKEN"),
    ] {
        assert_refused(engine.call(hint_for(&table, token)).await, code, why);
    }
}

#[tokio::test]
async fn an_impossible_hint_request_is_refused_with_the_cause() {
    let engine = engine_without_hint_limit().await;
    let table = engine.create(with_bots(NOUGHTS, &["", "strong"])).await;
    let both =
        pb::SuggestMoveRequest { moves: vec!["a1".into()], ..hint_for(&table, &table.tokens[0]) };
    let unknown = pb::SuggestMoveRequest { bot: "wizard".into(), ..hint_at(NOUGHTS, "") };
    for (request, reason_given, cause) in [
        (hint_after(NOUGHTS, &QUICK_WIN), "ILLEGAL_MOVE", "the game is over"),
        (hint_at(BACKGAMMON, ""), "ILLEGAL_MOVE", "chance comes next"),
        (hint_after(NOUGHTS, &["a1", "a1"]), "ILLEGAL_MOVE", "moves[1]"),
        (both, "INVALID_FIELD", "takes no options, position, moves"),
        (unknown, "INVALID_FIELD", "choose from random, casual, strong"),
    ] {
        let status = engine.call(request).await.unwrap_err();
        assert!(reason(&status) == reason_given && status.message().contains(cause), "{status}");
    }
}

#[tokio::test]
async fn each_session_and_tenant_has_its_own_rate_of_hints() {
    let engine = TestStore::memory().serve_with(&[("max_hint_rate", "1")]).await;
    let (one, other) = (engine.start(NOUGHTS).await, engine.start(NOUGHTS).await);
    for request in
        [hint_at(NOUGHTS, ""), hint_for(&one, &one.tokens[0]), hint_for(&other, &other.tokens[0])]
    {
        let request = pb::SuggestMoveRequest { bot: "random".into(), ..request };
        engine.call(request.clone()).await.unwrap();
        let mut outcome = Ok(Default::default());
        eventually("a hint is refused", async || {
            outcome = engine.call(request.clone()).await;
            outcome.is_err()
        })
        .await;
        let why = assert_refused(outcome, Code::ResourceExhausted, "RATE_LIMITED");
        assert!(why.ends_with("(max_hint_rate)"), "{why}");
    }
}

#[tokio::test]
async fn a_position_needs_an_api_key_and_a_seat_does_not() {
    let launch = TestStore::memory().launch();
    let made =
        launch.command().args(["keys", "create", "club", "--api-keys=keys"]).output().unwrap();
    let key = format!("Bearer {}", String::from_utf8(made.stdout).unwrap().trim());
    let engine = launch.args(["--api-keys=keys"]).start();
    let (keyless, club) = (engine.client(), engine.client().with_header("authorization", &key));
    assert_refused(
        keyless.call(hint_at(NOUGHTS, "")).await,
        Code::Unauthenticated,
        "API_KEY_NEEDED",
    );
    club.call(hint_at(NOUGHTS, "")).await.unwrap();
    let table = club.start(NOUGHTS).await;
    keyless.call(hint_for(&table, &table.tokens[0])).await.unwrap();
}
