//! `Play`: many sessions over one stream.

use std::collections::VecDeque;

use futures_util::stream;
use parlor_proto::v1::play_call::Call;
use parlor_proto::v1::play_item::Item;
use tokio::sync::mpsc;
use tonic::{Code, Status, Streaming};

use crate::support::*;
use crate::{cubeless, play_out, with_request_id};

on_every_store!(
    one_stream_creates_moves_and_watches_like_the_single_calls,
    a_client_that_never_reads_delays_nobody_and_misses_nothing,
);

struct PlayStream {
    calls: Option<mpsc::UnboundedSender<pb::PlayRequest>>,
    replies: Streaming<pb::PlayResponse>,
    unread: VecDeque<pb::PlayItem>,
}

impl PlayStream {
    async fn open(client: &Client) -> Self {
        let (calls, mut sent) = mpsc::unbounded_channel();
        let requests = stream::poll_fn(move |context| sent.poll_recv(context));
        let replies = client.sessions().play(requests).await.unwrap().into_inner();
        Self { calls: Some(calls), replies, unread: VecDeque::new() }
    }

    fn send(&self, calls: impl IntoIterator<Item = (u64, Call)>) {
        let calls = calls.into_iter().map(|(tag, call)| pb::PlayCall { tag, call: Some(call) });
        self.calls.as_ref().unwrap().send(pb::PlayRequest { calls: calls.collect() }).unwrap();
    }

    async fn read_more(&mut self) -> Result<bool, Status> {
        let message = in_time("an item", self.replies.message()).await?;
        Ok(message.map(|message| self.unread.extend(message.items)).is_some())
    }

    async fn next(&mut self, tag: u64) -> Item {
        loop {
            if let Some(at) = self.unread.iter().position(|item| item.tag == tag) {
                return self.unread.remove(at).unwrap().item.unwrap();
            }
            assert!(self.read_more().await.unwrap(), "the stream ended");
        }
    }

    async fn ask(&mut self, call: Call) -> Item {
        self.send([(0, call)]);
        self.next(0).await
    }

    async fn rest_of_watch(&mut self, tag: u64) -> Vec<pb::WatchSessionResponse> {
        let mut steps = Vec::new();
        loop {
            match self.next(tag).await {
                Item::Watched(step) => steps.push(step),
                Item::WatchEnded(_) => return steps,
                other => panic!("{other:?}"),
            }
        }
    }
}

async fn one_stream_creates_moves_and_watches_like_the_single_calls(store: TestStore) {
    let engine = store.serve().await;
    let mut play_stream = PlayStream::open(&engine).await;
    let Item::Created(created) = play_stream.ask(Call::Create(new_session(NOUGHTS))).await else {
        panic!()
    };
    let table = Table::from(created);
    play_stream.send([(7, Call::Watch(table.watch(&table.tokens[1], Some(0))))]);

    let Item::Refused(refusal) = play_stream.ask(Call::Move(table.submit(1, "a1"))).await else {
        panic!()
    };
    assert_eq!(
        (refusal.code, &refusal.reason[..]),
        (Code::FailedPrecondition as i32, "NOT_YOUR_TURN")
    );
    for (turn, text) in QUICK_WIN.into_iter().enumerate() {
        let request = with_request_id(table.submit(turn % 2, text));
        let answer = play_stream.ask(Call::Move(request.clone())).await;
        assert_eq!(answer, Item::Moved(engine.call(request).await.unwrap()), "a retry by itself");
    }
    play_stream.calls = None;
    assert_eq!(play_stream.rest_of_watch(7).await, engine.history(&table, &table.tokens[1]).await);
    assert!(!play_stream.read_more().await.unwrap() && play_stream.unread.is_empty());
}

async fn a_client_that_never_reads_delays_nobody_and_misses_nothing(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.create(cubeless()).await;
    let mut play_stream = PlayStream::open(&engine.client()).await;
    // Together these are far more than the stream's window and queue hold.
    let watch =
        pb::WatchSessionRequest { include_text: true, ..table.watch(&table.owner, Some(0)) };
    play_stream.send((1..=40).map(|tag| (tag, Call::Watch(watch.clone()))));
    let last = play_out(&engine, &table).await.pop().unwrap().version;

    let mut seen = [0; 41];
    while seen[1..] != [last; 40] {
        assert!(play_stream.read_more().await.unwrap());
        for pb::PlayItem { tag, item } in play_stream.unread.drain(..) {
            if let Some(Item::Watched(step)) = item {
                seen[tag as usize] += 1;
                assert_eq!(step.event.unwrap().version, seen[tag as usize]);
            }
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_move_stays_in_flight_and_is_finished_after_its_stream_is_dropped() {
    let store = TestStore::sqlite();
    let engine = store.serve_with(&[("max_calls_in_flight", "3")]).await;
    let table = engine.start(NOUGHTS).await;
    let mut watch = engine.watch(&table, &table.owner, None).await;
    watch.next().await;
    let commit_lock = store.hold_commits();
    let mut play_stream = PlayStream::open(&engine).await;
    // Calls begin in order, so the move is under way once the second is refused.
    let nameless = pb::SubmitMoveRequest::default();
    play_stream.send([(1, Call::Move(table.submit(0, "b2"))), (2, Call::Move(nameless))]);
    assert!(matches!(play_stream.next(2).await, Item::Refused(_)));
    drop(play_stream);

    // The move counts as one of the three calls in flight. These two streams take the other two,
    // once the engine has dropped the first stream.
    let _second = PlayStream::open(&engine).await;
    let (mut third, nothing) = (None, stream::pending::<pb::PlayRequest>);
    eventually("the stream is gone", async || {
        third = engine.sessions().play(nothing()).await.ok();
        third.is_some()
    })
    .await;
    let games = engine.call(pb::ListGamesRequest::default()).await;
    assert_refused(games, Code::ResourceExhausted, "OVERLOADED");
    drop(commit_lock);
    assert_eq!(crate::moves_in(&[watch.next().await]), ["b2"]);
}

#[tokio::test]
async fn a_watch_can_be_ended_and_its_tag_used_again() {
    let engine = TestStore::memory().serve_with(&[("max_watchers", "1")]).await;
    let (table, mut play_stream) = (engine.start(NOUGHTS).await, PlayStream::open(&engine).await);
    let watch = Call::Watch(table.watch(&table.owner, None));
    for _ in 0..2 {
        play_stream.send([(1, watch.clone())]);
        assert!(matches!(play_stream.next(1).await, Item::Watched(_)));
        for (tag, reason) in [(1, "INVALID_FIELD"), (2, "LIMIT_EXCEEDED")] {
            play_stream.send([(tag, watch.clone())]);
            assert!(
                matches!(play_stream.next(tag).await, Item::Refused(it) if it.reason == reason)
            );
        }
        play_stream.send([(1, Call::Unwatch(pb::Unwatch {}))]);
        assert_eq!(play_stream.rest_of_watch(1).await, []);
    }
}

#[tokio::test]
async fn a_message_of_too_many_calls_ends_the_stream() {
    let engine = TestStore::memory().serve().await;
    let mut play_stream = PlayStream::open(&engine).await;
    play_stream.send((0..10_001).map(|tag| (tag, Call::Unwatch(pb::Unwatch {}))));
    assert_refused(play_stream.read_more().await, Code::ResourceExhausted, "LIMIT_EXCEEDED");

    let oversized = open_seats(NOUGHTS, &[false; 300_000]);
    let why =
        assert_refused(engine.call(oversized).await, Code::ResourceExhausted, "LIMIT_EXCEEDED");
    crate::assert_says(&why, &["524288 for this call"]);
    let moves = vec![String::new(); 300_000];
    let explored = engine.call(pb::ExplorePositionRequest { moves, ..Default::default() }).await;
    let why = assert_refused(explored, Code::ResourceExhausted, "LIMIT_EXCEEDED");
    crate::assert_says(&why, &["524288 for this call"]);
}

#[tokio::test]
async fn an_open_stream_counts_as_a_call_in_flight() {
    let engine = TestStore::memory().serve_with(&[("max_calls_in_flight", "1")]).await;
    let _link = PlayStream::open(&engine).await;
    assert_refused(engine.call(new_session(NOUGHTS)).await, Code::ResourceExhausted, "OVERLOADED");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stopping_engine_ends_the_stream_as_unavailable() {
    let engine = TestStore::memory().serve().await;
    let mut play_stream = PlayStream::open(&engine.client()).await;
    play_stream.ask(Call::Create(new_session(NOUGHTS))).await;
    let ((), ending) = tokio::join!(engine.stop(), play_stream.read_more());
    assert_refused(ending, Code::Unavailable, "SHUTTING_DOWN");
}

#[tokio::test]
async fn a_player_joins_offers_resigns_and_asks_for_a_rematch_over_the_stream() {
    let engine = TestStore::memory().serve().await;
    let mut table = engine.create(open_seats(NOUGHTS, &[false, true])).await;
    let mut stream = PlayStream::open(&engine).await;
    let mut call = async |call| {
        stream.send([(1, call)]);
        stream.next(1).await
    };
    let Item::Joined(joined) = call(Call::Join(table.join("Bob"))).await else { panic!() };
    table.tokens[1] = joined.seat_token;
    let draw = crate::offer(&table, 0, pb::OfferKind::Draw);
    let Item::Offered(offered) = call(Call::Offer(draw)).await else { panic!() };
    let decline = crate::answer(&table, 1, offered.session.unwrap().version, false);
    assert!(matches!(call(Call::Answer(decline)).await, Item::Answered(_)));
    let early = call(Call::Rematch(table.rematch(0))).await;
    assert!(matches!(early, Item::Refused(it) if it.reason == "SESSION_NOT_OVER"));
    assert!(matches!(call(Call::Resign(table.resign(1))).await, Item::Resigned(_)));
    let Item::Rematched(next) = call(Call::Rematch(table.rematch(0))).await else { panic!() };
    table.id = next.session.unwrap().id;
    let Item::Left(left) = call(Call::Leave(table.leave(&next.seat_token))).await else { panic!() };
    assert_eq!(left.session.unwrap().end_reason, "cancelled");
}
