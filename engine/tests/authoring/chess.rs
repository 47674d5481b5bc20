//! Chess, played as a plugin.

use std::process::Command;

use pb::match_format::Format;

use crate::support::*;
use crate::toolchain::*;

#[test]
fn chess_conforms() {
    run_ok(Command::new(ENGINE).args(["plugin", "check", "--games=2"]).arg(rust_example(CHESS)));
}

#[test]
fn perft_counts_the_moves_of_kiwipete() {
    let kiwipete = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1";
    let mut perft = Command::new(ENGINE);
    perft.args(["plugin", "perft", "--depth=2", "--position", kiwipete]).arg(rust_example(CHESS));
    let printed = run_ok(&mut perft);
    assert!(printed.replace(',', "").contains("2039"), "{printed}");
}

#[tokio::test]
async fn colours_swap_in_the_second_game_of_a_match() {
    let (_engine, client) = serve(CHESS, &rust_example(CHESS)).await;
    let r#match = Some(pb::MatchFormat { format: Some(Format::Games(2)) });
    let table = client.create(pb::CreateSessionRequest { r#match, ..new_session(CHESS) }).await;
    let fools_mate = ["f2f3", "e5", "g4", "Qh4"];

    let second = client.play(&table, &fools_mate).await;
    let roles: Vec<&str> = view(&second).roles.iter().map(|role| &role.name[..]).collect();
    assert_eq!((roles, to_move(&second)), (vec!["Black", "White"], 1));
    let session = client.play(&table, &fools_mate).await;
    assert_eq!(result(&session), (&[0][..], &[1, 0][..], "checkmate"));
    assert!(session.winners.is_empty());
}

#[tokio::test]
async fn a_flag_that_falls_against_a_bare_king_is_a_draw() {
    let (_engine, client) = serve(CHESS, &rust_example(CHESS)).await;
    let initial = Some(prost_types::Duration { seconds: 0, nanos: 1_000_000 });
    let clock = Some(pb::ClockSettings { initial, ..Default::default() });
    for (mover, winners) in [("w", &[][..]), ("b", &[0])] {
        let at = session_at(CHESS, 2, &format!("4k3/8/8/8/8/8/8/3QK3 {mover} - - 0 1"));
        let table = client.create(pb::CreateSessionRequest { clock, ..at }).await;
        let mut log = client.watch(&table, &table.owner, Some(0)).await.rest().await;
        let session = log.pop().unwrap().session.unwrap();
        assert_eq!((result(&session).0, &session.winners[..]), (winners, winners));
    }
}

#[tokio::test]
async fn a_bot_finishes_a_won_game() {
    let (_engine, client) = serve(CHESS, &rust_example(CHESS)).await;
    let bot = |name: &str| pb::SeatSpec { bot: name.into(), ..Default::default() };
    let at = session_at(CHESS, 2, "7k/8/5K2/8/8/8/8/R7 w - - 0 1");
    let seats = ["strong", "random"].map(bot).into();
    let table = client.create(pb::CreateSessionRequest { seats, ..at }).await;
    let mut log = client.watch(&table, &table.owner, Some(0)).await.rest().await;
    let session = log.pop().unwrap().session.unwrap();
    assert_eq!(result(&session), (&[0][..], &[1, 0][..], "checkmate"));
}
