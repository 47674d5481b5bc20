//! Hearts, played as a plugin.

use std::process::Command;

use pb::match_format::Format;

use crate::support::*;
use crate::toolchain::*;

#[test]
fn hearts_conforms() {
    run_ok(Command::new(ENGINE).args(["plugin", "check", "--games=2"]).arg(rust_example(HEARTS)));
}

#[tokio::test]
async fn bots_play_a_match_that_the_lowest_score_wins() {
    let (_engine, client) = serve(HEARTS, &rust_example(HEARTS)).await;
    let bot = |name: &str| pb::SeatSpec { bot: name.into(), ..Default::default() };
    let request = pb::CreateSessionRequest {
        seats: ["casual", "random", "casual", "random"].map(bot).into(),
        r#match: Some(pb::MatchFormat { format: Some(Format::Points(30)) }),
        ..new_session(HEARTS)
    };
    let table = client.create(request).await;
    let log = client.watch(&table, &table.owner, Some(0)).await.rest().await;
    let session = log.last().unwrap().session.as_ref().unwrap();

    let scores: Vec<i32> = session.seats.iter().map(|seat| seat.score).collect();
    let lowest = (0..4).filter(|&seat| scores.iter().min() == Some(&scores[seat as usize]));
    assert!(scores.iter().any(|&score| score >= 30), "{scores:?}");
    assert_eq!(session.winners, lowest.collect::<Vec<u32>>());

    let shuffles = log.iter().filter(|message| {
        let kind = &message.event.as_ref().unwrap().kind;
        matches!(kind, Some(pb::event::Kind::Chance(it)) if it.shuffle.is_some())
    });
    assert_eq!(shuffles.count() as u32, session.game_number);
}

#[tokio::test]
async fn cards_are_played_for_players_who_run_out_of_time() {
    let (_engine, client) = serve(HEARTS, &rust_example(HEARTS)).await;
    let per_move = Some(prost_types::Duration { seconds: 0, nanos: 1_000_000 });
    let clock = Some(pb::ClockSettings { per_move, ..Default::default() });
    let table =
        client.create(pb::CreateSessionRequest { clock, ..session_at(HEARTS, 4, "") }).await;
    let log = client.watch(&table, &table.owner, Some(0)).await.rest().await;

    let default_moves = log.iter().filter(|message| {
        let kind = &message.event.as_ref().unwrap().kind;
        matches!(kind, Some(pb::event::Kind::Moved(it)) if it.timed_out)
    });
    assert_eq!(default_moves.count(), 4 + 52);
    let (_, points, _) = result(log.last().unwrap().session.as_ref().unwrap());
    assert!([26, 78].contains(&points.iter().sum::<i32>()), "{points:?}");
}

#[tokio::test]
async fn a_player_sees_one_hand_and_pays_alone_for_resigning() {
    let (_engine, client) = serve(HEARTS, &rust_example(HEARTS)).await;
    let table = client.create(session_at(HEARTS, 4, "")).await;
    let own = client.get(&table, &table.tokens[1]).await;
    let state: serde_json::Value = serde_json::from_str(&view(&own).state_json).unwrap();
    let sizes = [0, 1, 2, 3].map(|seat| state["seats"][seat]["hand"].as_array().map(Vec::len));
    assert_eq!(sizes, [None, Some(13), None, None]);

    let session = client.call(table.resign(1)).await.unwrap().session.unwrap();
    assert_eq!(result(&session), (&[0, 2, 3][..], &[0, 26, 0, 0][..], "resignation"));
}
