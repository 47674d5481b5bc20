//! The example games that are written in Rust, played as plugins.

use rand::prelude::*;
use tonic::Code;

use crate::support::*;
use crate::toolchain::*;

#[test]
fn liars_dice_conforms() {
    assert_conforms(&rust_example(LIARS_DICE));
}

#[test]
fn rock_paper_scissors_conforms() {
    assert_conforms(&rust_example(ROCK_PAPER_SCISSORS));
}

#[tokio::test]
async fn liars_dice_is_played_to_its_end_by_two_to_six() {
    let (_engine, client) = serve(LIARS_DICE, &rust_example(LIARS_DICE)).await;
    let mut random = StdRng::seed_from_u64(1);
    for seats in 2..=6 {
        let options = strings(&[("dice", "2")]);
        let request = pb::CreateSessionRequest { options, ..session_at(LIARS_DICE, seats, "") };
        let table = client.create(request).await;
        let mut session = table.created.clone();
        while session.status() == pb::SessionStatus::Active {
            let seat = to_move(&session);
            assert_ne!(dice(&session)[seat], 0, "seat {seat} is out");
            let own = client.get(&table, &table.tokens[seat]).await;
            let call = view(&own).legal_moves.choose(&mut random).unwrap();
            session = client.submit(table.submit(seat, call)).await.unwrap();
        }
        let left: Vec<u32> =
            (0..).zip(dice(&session)).filter(|it| it.1 > 0).map(|it| it.0).collect();
        assert_eq!((left.len(), &left), (1, &session.winners));
    }
}

fn dice(session: &pb::Session) -> Vec<u64> {
    let state: serde_json::Value = serde_json::from_str(&view(session).state_json).unwrap();
    state["hands"].as_array().unwrap().iter().map(|hand| hand["dice"].as_u64().unwrap()).collect()
}

#[tokio::test]
async fn liars_dice_goes_on_without_those_who_lose_or_resign() {
    let (_engine, client) = serve(LIARS_DICE, &rust_example(LIARS_DICE)).await;
    let table = client.create(session_at(LIARS_DICE, 4, "1/22/33/44")).await;
    let session = client.play(&table, &["1x6", "liar"]).await;
    assert_eq!((dice(&session), to_move(&session)), (vec![0, 2, 2, 2], 1));
    let out = client.submit(table.submit(0, "1x1")).await;
    assert_refused(out, Code::FailedPrecondition, "NOT_YOUR_TURN");

    let session = client.call(table.resign(1)).await.unwrap().session.unwrap();
    assert_eq!((dice(&session), to_move(&session)), (vec![0, 0, 2, 2], 2));
    let session = client.call(table.resign(3)).await.unwrap().session.unwrap();
    assert_eq!(result(&session), (&[2][..], &[0, 0, 1, 0][..], "resignation"));
}

#[tokio::test]
async fn two_moves_sent_at_once_both_count() {
    let (engine, first) = serve(ROCK_PAPER_SCISSORS, &rust_example(ROCK_PAPER_SCISSORS)).await;
    let second = engine.client();
    let options = strings(&[("wins", "9")]);
    let request = pb::CreateSessionRequest { options, ..new_session(ROCK_PAPER_SCISSORS) };
    let table = first.create(request).await;
    let mut session = table.created.clone();
    for _ in 0..9 {
        // Both saw the same version, so whichever comes second has missed the other's move.
        let expected_version = Some(session.version);
        let sign =
            |seat, text| pb::SubmitMoveRequest { expected_version, ..table.submit(seat, text) };
        let replies = tokio::join!(first.submit(sign(0, "rock")), second.submit(sign(1, "paper")));
        session = std::cmp::max_by_key(replies.0.unwrap(), replies.1.unwrap(), |it| it.version);
    }
    assert_eq!(view(&session).position, "0-9 ./. rock/paper");
    assert_eq!(result(&session), (&[1][..], &[0, 1][..], "enough rounds won"));
}

#[tokio::test]
async fn a_secret_move_cannot_be_changed() {
    let (_engine, client) = serve(ROCK_PAPER_SCISSORS, &rust_example(ROCK_PAPER_SCISSORS)).await;
    let table = client.start(ROCK_PAPER_SCISSORS).await;
    client.submit(table.submit(1, "rock")).await.unwrap();
    let again = client.submit(table.submit(1, "scissors")).await;
    assert_refused(again, Code::FailedPrecondition, "NOT_YOUR_TURN");
    assert_eq!(client.play(&table, &["paper"]).await.winners, [0]);
}
