//! A fault in a plugin fails the call that caused it, and nothing else.

use futures_util::future::join_all;

use crate::builds::{TALLY, panicking, tally};
use crate::host::*;
use crate::support::*;

async fn fails_only_its_call(text: &str, cause: &str, flags: &[&str]) {
    let mut engine = host(&TestStore::sqlite(), &tally(&[])).args(flags).start();
    let client = engine.client();
    let (table, other) = (client.start(TALLY).await, client.start(TALLY).await);

    let message = fault(&client, &table, text).await;
    assert!(message.contains(cause), "{message}");
    assert_eq!(client.get(&table, &table.owner).await.version, table.created.version);
    assert_eq!(position_after(&client, &other, "1").await, "1");
    assert_eq!(position_after(&client, &table, "2").await, "2");

    engine.restart();
    let stored = engine.client().get(&table, &table.owner).await;
    assert_eq!((stored.version, view(&stored).position.as_str()), (table.created.version + 1, "2"));
}

macro_rules! faults {
    ($($(#[$only:meta])? $name:ident: $text:literal => $cause:literal $(, $flag:literal)?;)+) => {
        $($(#[$only])?
        #[tokio::test]
        async fn $name() {
            fails_only_its_call($text, $cause, &[$($flag)?]).await;
        })+
    };
}

faults! {
    a_segfault_fails_only_its_call: "segfault" => "SIGSEGV";
    an_abort_fails_only_its_call: "abort" => "SIGABRT";
    an_exit_fails_only_its_call: "exit" => "exit status: 0";
    an_endless_loop_fails_only_its_call: "loop" => "longer than 2s", "--plugin-timeout=2s";
    a_stack_overflow_fails_only_its_call: "overflow" => "its worker ended with signal";
    #[cfg(target_os = "linux")]
    a_memory_hog_fails_only_its_call: "hog" => "failed allocation", "--plugin-memory=32MiB";
    bad_json_fails_only_its_call: "bad-json" => "bad JSON";
    an_absent_seat_fails_only_its_call: "bad-seat" => "a seat that is not there";
    an_unknown_status_fails_only_its_call: "bad-status" => "unknown status 77";
    endless_output_fails_only_its_call: "flood" => "past its cap";
    bytes_on_the_socket_fail_only_their_call: "garble" => "garbled";
}

#[tokio::test]
async fn a_game_may_take_memory_below_the_cap_and_print() {
    let mut engine = host(&TestStore::memory(), &tally(&[])).start();
    let client = engine.client();
    let table = client.start(TALLY).await;
    assert_eq!(position_after(&client, &table, "hog").await, "1");
    assert_eq!(position_after(&client, &table, "print").await, "2");
    engine.kill();
    assert!(!engine.log.whole().contains("chatter"));
}

#[tokio::test]
async fn sessions_that_share_a_worker_with_crashes_lose_no_move() {
    let engine = host(&TestStore::memory(), &tally(&[])).start();
    let client = engine.client();
    let players = join_all((0..24).map(async |_| {
        let session = client.play(&client.start(TALLY).await, &["1"; 30]).await;
        assert_eq!((view(&session).position.as_str(), &session.winners[..]), ("30", &[1][..]));
    }));
    let crasher = async {
        let table = client.start(TALLY).await;
        // Each crash is a different call, since the position changes, so none is refused as known.
        for _ in 0..8 {
            fault(&client, &table, "segfault").await;
            client.play(&table, &["1", "1"]).await;
        }
    };
    tokio::join!(players, crasher);
}

#[tokio::test]
async fn a_panic_in_a_trusted_rust_game_fails_only_its_call() {
    let engine =
        host(&TestStore::memory(), &panicking()).args(["--trusted-plugins=panicking"]).start();
    assert!(!engine.log.text().contains("isolated"));
    let client = engine.client();
    let table = client.start("panicking").await;
    assert!(fault(&client, &table, "jump").await.ends_with("too high"));
    assert_eq!(position_after(&client, &table, "step").await, "1");
}
