//! Backgammon rules that other servers have got wrong, tested through the API.

use tonic::Code::FailedPrecondition;

use crate::assert_says;
use crate::support::*;

on_every_store!(
    one_die_is_not_played_when_both_can_be,
    a_gammon_pays_double_and_its_winner_is_not_asked_for_the_unused_die,
    each_seat_moves_by_the_numbers_that_its_own_board_shows,
);

const OPENING: &str = "-b----E-C---eE---c-e----B-";
/// White's last checker is on its 2-point, and Black has borne off none.
const LAST_CHECKER: &str = "------O----------------a--";

async fn white_to_play(client: &Client, board: &str, dice: &str) -> Table {
    let position = format!("XGID={board}:0:0:-1:{dice}:0:0:0:0:10");
    client.create(pb::CreateSessionRequest { position, ..crate::cubeless() }).await
}

async fn one_die_is_not_played_when_both_can_be(store: TestStore) {
    let engine = store.serve().await;
    let table = white_to_play(&engine, OPENING, "65").await;
    let half = engine.submit(table.submit(0, "24/18")).await;
    assert_says(&assert_refused(half, FailedPrecondition, "ILLEGAL_MOVE"), &["both dice"]);
    assert_eq!(to_move(&engine.play(&table, &["24/18 18/13"]).await), 1);
}

async fn a_gammon_pays_double_and_its_winner_is_not_asked_for_the_unused_die(store: TestStore) {
    let engine = store.serve().await;
    let table = white_to_play(&engine, LAST_CHECKER, "65").await;
    let end = engine.play(&table, &["2/off"]).await;
    assert_eq!(end.status(), pb::SessionStatus::Finished);
    assert!(view(&end).to_move.is_empty() && view(&end).legal_moves.is_empty());
    let result = &end.results[0];
    assert_eq!((result.reason.as_str(), &result.points[..]), ("gammon", &[2, 0][..]));
    assert_eq!((end.seats[0].score, end.seats[1].score), (2, 0));
}

async fn each_seat_moves_by_the_numbers_that_its_own_board_shows(store: TestStore) {
    let engine = store.serve().await;
    let position = format!("XGID={OPENING}:0:0:1:31:0:0:0:0:10");
    let table = engine.create(pb::CreateSessionRequest { position, ..crate::cubeless() }).await;
    engine.submit(table.submit(1, "8/5 6/5")).await.unwrap();
    // Black's new point is its own 5, which White calls 20.
    for (seat, point) in [(1, " 5"), (0, "20")] {
        let request =
            pb::GetSessionRequest { include_text: true, ..table.get(&table.tokens[seat]) };
        let session = engine.call(request).await.unwrap().session.unwrap();
        let board = &view(&session).text;
        let lines: Vec<&str> = board.lines().collect();
        let (numbers, checkers) = if seat == 0 { (0, 2) } else { (14, 12) };
        let column = lines[numbers].find(point).unwrap() + 1;
        assert_eq!(&lines[checkers][column..=column], "X", "seat {seat}:\n{board}");
    }
}
