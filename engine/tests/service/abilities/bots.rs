//! Bots and hints in games with free text, secret roles and optional moves.

use tonic::Code;

use super::*;
use crate::offer;

/// An empty name leaves the seat to a person.
fn with_bots(game: &str, options: &str, bots: &[&str]) -> pb::CreateSessionRequest {
    let seats = bots.iter().map(|&bot| pb::SeatSpec { bot: bot.into(), ..Default::default() });
    pb::CreateSessionRequest { seats: seats.collect(), ..party(game, options) }
}

async fn real_time() -> InProcess {
    TestStore::memory().serve_with(&settings(&[])).await
}

#[tokio::test(flavor = "multi_thread")]
async fn bots_play_to_the_end_whoever_is_waited_for() {
    let engine = real_time().await;
    let play = async |game, options: &str| {
        let table = engine.create(with_bots(game, options, &["random", "casual", "casual"])).await;
        let end = engine.watch(&table, "", None).await.rest().await.pop().unwrap().session.unwrap();
        assert_eq!(end.end_reason, "the party is over");
        story(&engine, &table).await
    };
    let (talk, turns, optional) = tokio::join!(
        play(PARTY, "talk=true together=true"),
        play(PENALTY, "wait=turns"),
        play(PENALTY, "wait=nobody"),
    );
    assert!(talk[..6].iter().all(|told| told.contains(" say ")), "{talk:?}");
    // Passing costs a point, and a bot that thinks knows that the lowest score wins.
    assert!(turns[1] == "1 bite" && turns[2] == "2 bite", "{turns:?}");
    assert_eq!(optional.len(), 8, "{optional:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn fifteen_bots_each_move_once_in_a_phase_in_the_order_of_their_seats() {
    let engine = engine().await;
    let bots = [&[""][..], &["strong"; 15]].concat();
    for wait in ["wait=all", "wait=nobody chat=true"] {
        let table = engine.create(with_bots(PARTY, &format!("{wait} phase_ms=1000"), &bots)).await;
        until_version(&engine, &table, 3 + 15).await;
        engine.advance_seconds(1.0);
        let mut told: Vec<_> = (1..16).map(|seat| format!("{seat} pass")).collect();
        told.push(if wait == "wait=all" { "0 late pass" } else { "PhaseEnded" }.into());
        assert_eq!(story(&engine, &table).await[..16], told);
        engine.call(table.abort()).await.unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bot_with_one_move_takes_as_long_as_one_with_a_secret_choice() {
    let engine = real_time().await;
    let table = engine.create(with_bots(PARTY, "wait=turns", &["casual", "casual", ""])).await;
    let log = engine.watch(&table, "", Some(2)).await.until(5).await;
    let times: Vec<_> = log.iter().map(|it| millis(it.event.as_ref().unwrap().time)).collect();
    // At least one of the two is a villager, which can only pass.
    assert!(times.windows(2).all(|pair| pair[1] - pair[0] >= 49), "{times:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn bots_judge_a_draw_by_the_lowest_score() {
    let engine = real_time().await;
    for (own_move, is_accepted) in [("pass", true), ("bite", false)] {
        let table = engine.create(party(PENALTY, "rounds=1 wait=turns")).await;
        engine.play(&table, &[own_move, "bite"]).await;
        let (name, player_id, bot) = (String::new(), String::new(), "strong".into());
        let replace = pb::ReplaceSeatRequest { name, player_id, bot, ..table.replace(0, "") };
        engine.call(replace).await.unwrap();
        engine.call(offer(&table, 1, pb::OfferKind::Draw)).await.unwrap();
        let answer = engine.watch(&table, "", Some(7)).await.next().await;
        let Kind::OfferAnswered(answer) = kind(&answer) else { panic!("{answer:?}") };
        assert_eq!(answer.accepted, is_accepted, "{own_move}");
    }
}

#[tokio::test]
async fn a_hint_is_for_any_seat_that_may_move() {
    let engine = engine().await;
    let hint = async |table: &Table, seat: usize| {
        let (session_id, seat_token) = (table.id.clone(), table.tokens[seat].clone());
        let bot = "casual".into();
        engine
            .call(pb::SuggestMoveRequest { session_id, seat_token, bot, ..Default::default() })
            .await
    };
    let table = engine.create(party(PARTY, "wait=nobody phase_ms=1000 talk=true")).await;
    let advice = hint(&table, 2).await.unwrap();
    assert!(advice.seat == 2 && advice.r#move.starts_with("say "), "{advice:?}");
    engine.submit(table.submit(2, &advice.r#move)).await.unwrap();
    assert_refused(hint(&table, 2).await, Code::FailedPrecondition, "NOT_YOUR_TURN");

    let (game_id, options) =
        (PENALTY.into(), party(PENALTY, "cards=3 rounds=1 wait=nobody").options);
    let moves = ["2 1 0", "bite"].map(String::from).into();
    let request = pb::SuggestMoveRequest { game_id, options, moves, ..Default::default() };
    let advice = engine.call(request).await.unwrap();
    assert_eq!((advice.seat, advice.r#move.as_str()), (1, "bite"));
}
