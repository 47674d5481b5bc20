//! Sessions that are a series of games.

use parlor_proto::v1::event::Kind;
use parlor_proto::v1::match_format::Format;
use tonic::Code;

use crate::support::*;
use crate::{assert_says, kind, match_format, offer, offer_and_accept};

on_every_store!(
    the_next_game_starts_by_itself_until_the_lead_is_safe,
    the_crawford_game_comes_once,
    a_resignation_gives_up_the_game_that_it_names_or_the_match,
);
on_every_store!(durable: a_match_goes_on_after_a_restart);

const PEBBLES: &str = "pebbles-and-pits";

fn new_match(game: &str, format: Format) -> pb::CreateSessionRequest {
    pb::CreateSessionRequest { r#match: match_format(format), ..new_session(game) }
}

fn scores(session: &pb::Session) -> Vec<i32> {
    session.seats.iter().map(|seat| seat.score).collect()
}

async fn resign(engine: &Client, table: &Table, seat: usize) -> pb::Session {
    engine.call(table.resign(seat)).await.unwrap().session.unwrap()
}

async fn the_next_game_starts_by_itself_until_the_lead_is_safe(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.create(new_match(PEBBLES, Format::BestOf(5))).await;
    let live = engine.watch(&table, &table.owner, Some(0)).await;
    for (game, loser) in (2..).zip([1, 0, 1]) {
        let session = resign(&engine, &table, loser).await;
        assert_eq!((session.game_number, to_move(&session)), (game, loser), "the loser starts");
        assert_eq!(view(&session).result, None);
    }
    let ended = resign(&engine, &table, 1).await;
    assert_eq!(
        (scores(&ended), &ended.winners[..], ended.results.len()),
        (vec![3, 1], &[0][..], 4)
    );

    let events = live.rest().await;
    let draws = events.iter().filter(|event| matches!(kind(event), Kind::Chance(_)));
    assert_eq!(draws.count(), 1);
    assert_eq!(events, engine.history(&table, &table.owner).await);
}

async fn the_crawford_game_comes_once(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.create(new_match(BACKGAMMON, Format::Points(3))).await;
    let mut crawford = Vec::new();
    for loser in [1, 1, 0, 0] {
        let session =
            offer_and_accept(&engine, &table, offer(&table, loser, pb::OfferKind::Concession))
                .await;
        let state: serde_json::Value = serde_json::from_str(&view(&session).state_json).unwrap();
        assert_eq!(state["match"]["score"], serde_json::json!(scores(&session)));
        crawford.push(state["match"]["crawford"].as_bool().unwrap());
    }
    assert_eq!(crawford, [false, true, false, false]);
    let gammon = pb::MakeOfferRequest {
        value: " Gammon".into(),
        ..offer(&table, 0, pb::OfferKind::Concession)
    };
    let ended = offer_and_accept(&engine, &table, gammon).await;
    assert_eq!((scores(&ended), &ended.winners[..]), (vec![2, 4], &[1][..]));
}

async fn a_resignation_gives_up_the_game_that_it_names_or_the_match(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.create(new_match(NOUGHTS, Format::Games(9))).await;
    let first = pb::ResignRequest { game_number: 1, ..table.resign(1) };
    engine.call(first.clone()).await.unwrap();
    assert_refused(engine.call(first).await, Code::Aborted, "STALE_VERSION");
    resign(&engine, &table, 1).await;
    let all = pb::ResignRequest { whole_match: true, ..table.resign(0) };
    let ended = engine.call(all).await.unwrap().session.unwrap();
    assert_eq!((scores(&ended), &ended.winners[..]), (vec![2, 1], &[1][..]));
}

async fn a_match_goes_on_after_a_restart(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.create(new_match(PEBBLES, Format::BestOf(3))).await;
    let before = resign(&engine, &table, 1).await;
    engine.stop().await;
    let engine = store.serve().await;
    assert_eq!(engine.get(&table, &table.tokens[1]).await, before);
    assert_eq!(resign(&engine, &table, 1).await.winners, [0]);
}

#[tokio::test]
async fn a_level_series_has_no_winner() {
    let engine = TestStore::memory().serve().await;
    for format in [Format::Games(2), Format::BestOf(3)] {
        let table = engine.create(new_match(NOUGHTS, format)).await;
        resign(&engine, &table, 0).await;
        let mut session = resign(&engine, &table, 1).await;
        if format == Format::BestOf(3) {
            session =
                offer_and_accept(&engine, &table, offer(&table, 0, pb::OfferKind::Draw)).await;
        }
        assert_eq!(
            (session.status(), &session.winners[..]),
            (pb::SessionStatus::Finished, &[][..])
        );
    }
}

#[tokio::test]
async fn a_money_session_has_beavers_and_the_jacoby_rule() {
    let engine = TestStore::memory().serve().await;
    let options = strings(&[("jacoby", "true"), ("beavers", "true")]);
    let money = pb::CreateSessionRequest { options, ..new_match(BACKGAMMON, Format::Games(2)) };
    let table =
        engine.create(pb::CreateSessionRequest { position: "4HPwATDgc/ABMA".into(), ..money });
    let table = table.await;
    engine.play(&table, &["double", "beaver"]).await;
    assert_eq!(scores(&resign(&engine, &table, 0).await), [0, 8], "a gammon at 4");
    assert_eq!(scores(&resign(&engine, &table, 1).await), [1, 8], "no gammon without the cube");
}

#[tokio::test]
async fn a_format_that_makes_no_sense_is_refused_with_the_reason() {
    let engine = TestStore::memory().serve().await;
    let unset =
        pb::CreateSessionRequest { r#match: Some(Default::default()), ..new_session(NOUGHTS) };
    for (request, why, words) in [
        (new_match(PEBBLES, Format::BestOf(4)), "INVALID_SETUP", "3, 5 or 7"),
        (new_match(PEBBLES, Format::Points(5)), "INVALID_SETUP", "3, 5 or 7"),
        (new_match(NOUGHTS, Format::BestOf(0)), "INVALID_FIELD", "match.best_of"),
        (new_match(BACKGAMMON, Format::Points(1001)), "INVALID_FIELD", "1 to 1000"),
        (unset, "INVALID_FIELD", "one of best_of"),
    ] {
        let refused = engine.call(request).await;
        assert_says(&assert_refused(refused, Code::InvalidArgument, why), &[words]);
    }
}
