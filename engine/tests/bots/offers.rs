//! How bots answer offers.

use parlor_proto::v1::OfferKind::{Concession, Draw, Takeback};
use parlor_proto::v1::match_format::Format;

use crate::support::*;
use crate::tool::TestGame;
use crate::toolchain::serve;
use crate::{first_event, next_move, with_bots, with_bots_at};

/// Seat 0 makes an offer. Returns whether the bot in seat 1 accepts it.
async fn accepts(client: &Client, table: &Table, kind: pb::OfferKind, value: &str) -> bool {
    let offer = pb::MakeOfferRequest {
        session_id: table.id.clone(),
        seat_token: table.tokens[0].clone(),
        kind: kind.into(),
        value: value.into(),
        ..Default::default()
    };
    let version = client.call(offer).await.unwrap().session.unwrap().version;
    let answer = |kind| match kind {
        pb::event::Kind::OfferAnswered(answer) => Some(answer.accepted),
        _ => None,
    };
    first_event(client, table, version, answer).await.0
}

#[tokio::test]
async fn a_draw_is_accepted_only_by_a_bot_that_is_not_better() {
    let engine = TestStore::memory().serve().await;
    for (position, standing, accepted) in [
        ("X../.O./... X", "level", true),
        ("XX./OO./... X", "lost", true),
        ("O.O/..X/OXX X", "won by a fork", false),
    ] {
        let table = engine.create(with_bots_at(NOUGHTS, &["", "strong"], position)).await;
        assert_eq!(accepts(&engine, &table, Draw, "").await, accepted, "{standing}");
    }
}

#[tokio::test]
async fn a_takeback_is_granted() {
    let engine = TestStore::memory().serve().await;
    let table = engine.create(with_bots(NOUGHTS, &["", "strong"])).await;
    next_move(&engine, &table, engine.play(&table, &["a1"]).await.version).await;
    assert!(accepts(&engine, &table, Takeback, "").await);
    assert_eq!(view(&engine.get(&table, &table.owner).await), view(&table.created));
}

/// Seat 0 is to move in the race, and loses from a total of 6 but wins from 5.
#[tokio::test]
async fn a_concession_must_be_worth_what_the_bot_expects() {
    let race = TestGame::race("");
    let (_engine, client) = serve("race", &race.path).await;
    for (total, format, value, accepted) in [
        (6, None, "small", false),
        (6, None, "big", true),
        (5, None, "small", true),
        (6, Some(Format::Points(5)), "small", false),
        (6, Some(Format::Points(1)), "small", true),
        (6, Some(Format::BestOf(3)), "small", true),
    ] {
        let r#match = format.map(|format| pb::MatchFormat { format: Some(format) });
        let request = with_bots_at("race", &["", "strong"], &format!("0 {total} 0 0"));
        let table = client.create(pb::CreateSessionRequest { r#match, ..request }).await;
        let answer = accepts(&client, &table, Concession, value).await;
        assert_eq!(answer, accepted, "{value} at {total} in {format:?}");
    }
}

/// By this game's evaluator, a small win is all that there is to expect.
#[tokio::test]
async fn a_games_own_values_decide_where_it_has_them() {
    let race = TestGame::race("EVALUATE");
    let (_engine, client) = serve("race", &race.path).await;
    let table = client.create(with_bots_at("race", &["", "strong"], "0 6 0 0")).await;
    assert!(!accepts(&client, &table, Draw, "").await);
    assert!(accepts(&client, &table, Concession, "small").await);
}
