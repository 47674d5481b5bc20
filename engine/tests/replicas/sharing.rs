//! Any replica serves any call.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use tonic::Code;

use crate::clients::with_clock;
use crate::harness::{size_from_env, start_together};
use crate::support::pb::event::Kind;
use crate::support::*;

fn replicas<const N: usize>() -> ([Process; N], [Client; N]) {
    let engines = start_together(&TestStore::postgres().launch());
    let clients = engines.each_ref().map(Process::client);
    (engines, clients)
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn each_call_of_a_session_can_go_to_a_replica_that_is_behind() {
    let (_engines, [a, b, c]) = replicas();
    let mut table = a.create(open_seats(NOUGHTS, &[false, true])).await;
    table.tokens[1] = b.call(table.join("Bob")).await.unwrap().seat_token;
    assert_refused(a.call(table.join("Eve")).await, Code::FailedPrecondition, "TABLE_FULL");
    let watch = c.watch(&table, &table.owner, Some(0)).await;
    a.submit(table.submit(0, "a1")).await.unwrap();
    b.submit(table.submit(1, "c3")).await.unwrap();

    let (session_id, seat_token) = (table.id.clone(), table.tokens[1].clone());
    let kind = pb::OfferKind::Takeback.into();
    let offer = pb::MakeOfferRequest { session_id, seat_token, kind, ..Default::default() };
    let offered = a.call(offer).await.unwrap().session.unwrap();
    let answer = pb::AnswerOfferRequest {
        session_id: table.id.clone(),
        seat_token: table.tokens[0].clone(),
        offer_version: offered.offer.unwrap().version,
        accept: true,
        ..Default::default()
    };
    b.call(answer).await.unwrap();
    assert_eq!(view(&a.get(&table, &table.owner).await).position, ".../.../x.. o");

    let (session_id, seat_token) = (table.id.clone(), table.owner.clone());
    let reset = pb::ResetSeatTokenRequest { session_id, seat_token, seat: 1, ..Default::default() };
    let reset = b.sessions().reset_seat_token(reset).await.unwrap().into_inner();
    assert_refused(a.submit(table.submit(1, "b1")).await, Code::PermissionDenied, "BAD_TOKEN");
    table.tokens[1] = reset.seat_token;
    assert_eq!(a.play(&table, &QUICK_WIN[1..]).await.winners, [0]);
    assert_eq!(watch.rest().await, b.history(&table, &table.owner).await);

    c.call(table.delete()).await.unwrap();
    assert_refused(b.call(table.get(&table.owner)).await, Code::NotFound, "SESSION_NOT_FOUND");
    a.call(table.delete()).await.unwrap();
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_watcher_sees_each_move_that_is_made_on_another_replica() {
    let (_engines, [mover, follower]) = replicas();
    let mut delays = Vec::new();
    for _ in 0..size_from_env("TEST_MOVES", 10).div_ceil(QUICK_WIN.len() as u64) {
        let table = mover.start(NOUGHTS).await;
        let mut watch = follower.watch(&table, &table.owner, Some(table.created.version)).await;
        for (turn, text) in QUICK_WIN.into_iter().enumerate() {
            let began = Instant::now();
            let seeing = async { (watch.next().await, began.elapsed()) };
            let moving =
                async { (mover.submit(table.submit(turn % 2, text)).await, began.elapsed()) };
            let ((step, seen_after), (reply, answered_after)) = tokio::join!(seeing, moving);
            reply.unwrap();
            assert!(matches!(step.event.unwrap().kind, Some(Kind::Moved(it)) if it.r#move == text));
            delays.push([answered_after, seen_after]);
        }
    }
    for (index, what) in ["answered", "seen on the other replica"].into_iter().enumerate() {
        delays.sort_by_key(|pair| pair[index]);
        let [median, p99] = [50, 99].map(|percent| delays[delays.len() * percent / 100][index]);
        println!("a move is {what} after {median:.1?} (median), {p99:.1?} (p99)");
    }
}

/// A replica also polls the heads of all its watched sessions, in one statement. Here that
/// statement always fails, because the follower may not read the head of a decoy that it watches.
#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn notifications_alone_bring_each_move_to_a_watcher_on_another_replica() {
    let server = Postgres::start();
    let store = server.store();
    let mover_engine = store.launch().start();
    let db = store.connect().await;
    // Row security does not apply to the superuser that the mover is.
    let role = "CREATE ROLE follower LOGIN IN ROLE pg_read_all_data, pg_write_all_data PASSWORD";
    db.batch_execute(&format!("{role} '{}'", Postgres::PASSWORD)).await.unwrap();
    let as_follower = store.setting.replace("//parlor:", "//follower:");
    let follower_engine = store.launch().env("PARLOR_STORE", as_follower).start();
    let (mover, follower) = (mover_engine.client(), follower_engine.client());

    let (decoy, table) = (mover.start(NOUGHTS).await, mover.start(NOUGHTS).await);
    let _decoy_watch = follower.watch(&decoy, &decoy.owner, None).await;
    let mut watch = follower.watch(&table, &table.owner, Some(table.created.version)).await;
    let find_key = "SELECT key FROM sessions WHERE id = $1";
    let decoy_key: i64 = db.query_one_scalar(find_key, &[&decoy.id]).await.unwrap();
    // A sequence keeps its count when the statement fails.
    let break_polls = format!(
        "CREATE SEQUENCE failed_polls;
         CREATE FUNCTION fail_poll() RETURNS bool LANGUAGE plpgsql AS
             $$ BEGIN PERFORM nextval('failed_polls'); RAISE 'the decoy was read'; END $$;
         CREATE POLICY decoy ON heads
             USING (CASE WHEN session = {decoy_key} THEN fail_poll() ELSE true END);
         ALTER TABLE heads ENABLE ROW LEVEL SECURITY"
    );
    db.batch_execute(&break_polls).await.unwrap();
    let has_failed = "SELECT is_called FROM failed_polls";
    eventually("a poll has failed", async || db.query_one_scalar(has_failed, &[]).await.unwrap())
        .await;

    for (turn, text) in QUICK_WIN.into_iter().enumerate() {
        mover.submit(table.submit(turn % 2, text)).await.unwrap();
        let kind = watch.next().await.event.unwrap().kind;
        assert!(matches!(kind, Some(Kind::Moved(it)) if it.r#move == text));
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn replicas_that_start_together_migrate_once() {
    let (engines, clients) = replicas::<4>();
    let migrations = engines.iter().map(|it| it.log.text().matches("to format 1").count());
    assert_eq!(migrations.sum::<usize>(), 1);
    let table = clients[0].start(NOUGHTS).await;
    for client in &clients {
        assert_eq!(client.get(&table, &table.owner).await, table.created);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_seat_times_out_once_even_if_the_replica_that_set_the_clock_is_gone() {
    let ([mut creator, _second, _third], [a, b, c]) = replicas();
    let request = with_clock(new_session(NOUGHTS), Duration::from_millis(500));
    let tables = join_all((0..20).map(|_| a.create(request.clone()))).await;
    creator.kill();
    for table in &tables {
        let watch = async |it: &Client| it.watch(table, &table.owner, Some(0)).await.rest().await;
        let (steps, same) = tokio::join!(watch(&b), watch(&c));
        assert_eq!(steps, same);
        let kinds = steps.into_iter().filter_map(|step| step.event?.kind);
        assert_eq!(kinds.filter(|kind| matches!(kind, Kind::TimedOut(_))).count(), 1);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_retry_that_races_its_original_on_another_replica_gets_the_same_answer() {
    async fn on_both<C: Call<Reply: PartialEq> + Clone>([a, b]: &[Client; 2], call: C) -> C::Reply {
        let (first, second) = tokio::join!(a.call(call.clone()), b.call(call));
        let reply = first.unwrap();
        assert_eq!(reply, second.unwrap());
        reply
    }
    let (_engines, both) = replicas();
    for _ in 0..5 {
        let create = open_seats(NOUGHTS, &[false, true]);
        let create = pb::CreateSessionRequest { request_id: unique_id(), ..create };
        let mut table = Table::from(on_both(&both, create).await);
        let join = pb::JoinSessionRequest { request_id: unique_id(), ..table.join("Bob") };
        table.tokens[1] = on_both(&both, join).await.seat_token;
        for (turn, text) in QUICK_WIN.into_iter().enumerate() {
            let request = table.submit(turn % 2, text);
            on_both(&both, pb::SubmitMoveRequest { request_id: unique_id(), ..request }).await;
        }
        assert_eq!(on_both(&both, table.delete()).await.session.unwrap().id, table.id);
    }
}
