//! Players' text in moves, and exploring a game that has more than moves.

use tonic::Code;

use super::*;
use crate::{assert_says, with_request_id};

#[tokio::test(flavor = "multi_thread")]
async fn a_text_move_is_one_line_that_reads_as_it_was_judged() {
    let engine = engine().await;
    let table = engine.create(party(PARTY, "wait=turns chat=true")).await;
    let longest = "語".repeat(996);
    let spelling = "<b>\"%s\\n\"</b> علی\u{200c}رضا 👩\u{200d}🚀";
    for (typed, shown) in [
        ("one\r\ntwo\tthree\u{2028}four\n", "one two three four"),
        ("\u{202e}ple\u{200b}ase\u{2066}", "please"),
        (spelling, spelling),
        (&longest, &longest),
    ] {
        let request = with_request_id(table.submit(1, &format!("say {typed}")));
        let answer = engine.submit(request.clone()).await.unwrap();
        assert_eq!(engine.submit(request).await.unwrap(), answer);
        assert_eq!(story(&engine, &table).await.pop().unwrap(), format!("1 say {shown}"));
    }
    for (typed, words) in
        [("say \u{1b}[2J", "\\u{1b}"), ("say a\0", "NUL"), ("\u{200b}\u{2060}", "invisible")]
    {
        let refused = engine.submit(table.submit(1, typed)).await;
        assert_says(&assert_refused(refused, Code::InvalidArgument, "UNREADABLE_MOVE"), &[words]);
    }
    let too_long = engine.submit(table.submit(1, &format!("say {longest}!"))).await;
    assert_refused(too_long, Code::ResourceExhausted, "LIMIT_EXCEEDED");
    engine.call(table.abort()).await.unwrap();
    records::assert_verified(&engine, &table).await;
}

fn explore(game: &str, options: &str, moves: &[&str]) -> pb::ExplorePositionRequest {
    let (game_id, options) = (game.into(), party(game, options).options);
    let moves = moves.iter().map(|&text| text.into()).collect();
    pb::ExplorePositionRequest { game_id, options, moves, ..Default::default() }
}

#[tokio::test]
async fn a_position_is_explored_through_orders_text_and_the_ends_of_phases() {
    let engine = engine().await;
    let view_of = async |request: pb::ExplorePositionRequest| {
        engine.call(request).await.map(|reply| reply.view.unwrap())
    };
    let order = (0..1024).rev().map(|card| card.to_string()).collect::<Vec<_>>().join(" ");
    let dealt =
        view_of(explore(PARTY, "cards=1024 talk=true", &[&order, "say a\nb"])).await.unwrap();
    assert_eq!((&dealt.to_move[..], dealt.free_text), (&[1, 2][..], true));
    assert_eq!((dealt.roles[2].name.as_str(), dealt.position.as_str()), ("Wolf", ""));

    let timed = "cards=3 wait=nobody phase_ms=5000";
    let next = view_of(explore(PENALTY, timed, &["0 1 2", "pass", "expire"])).await.unwrap();
    assert!(next.move_is_optional && next.to_move.is_empty());
    assert_eq!((next.position.as_str(), next.phase.unwrap().deadline), ("round 2", None));

    let twice = view_of(explore(PARTY, "cards=3", &["0 1 1"])).await;
    assert_says(twice.unwrap_err().message(), &["moves[0]", "each number from 0 to 2 once"]);
    for text in ["say \u{7}", &order] {
        let refused = view_of(explore(PARTY, "cards=3 talk=true", &["0 1 2", text])).await;
        assert_ne!(refused.unwrap_err().code(), Code::Internal);
    }
}

#[tokio::test]
async fn a_game_says_how_much_its_positions_hold() {
    let engine = engine().await;
    for (id, positions, lowest_wins) in [
        (PARTY, pb::PositionText::None, false),
        (PENALTY, pb::PositionText::Partial, true),
        (NOUGHTS, pb::PositionText::Unspecified, false),
    ] {
        let game = engine.call(pb::GetGameRequest { game_id: id.into() }).await.unwrap().game;
        let game = game.unwrap();
        assert_eq!((game.position_text(), game.lowest_wins), (positions, lowest_wins));
    }
    let from = |game| pb::CreateSessionRequest { position: "round 2".into(), ..party(game, "") };
    assert_eq!(view(&engine.create(from(PENALTY)).await.created).position, "round 2");
    let why =
        assert_refused(engine.call(from(PARTY)).await, Code::InvalidArgument, "INVALID_SETUP");
    assert_says(&why, &["position"]);
}
