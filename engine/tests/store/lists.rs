//! Finding sessions without reading their logs.

use std::sync::Arc;

use futures_util::future::join_all;
use parlor_core::rules::Seats;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::fixtures::*;

on_every_store!(
    lists_and_the_feed_are_cut_by_bytes,
    pages_hold_exactly_the_sessions_that_match,
    rules_are_in_use_until_deleted
);

const STATUSES: [Status; 4] = [Status::Waiting, Status::Active, Status::Finished, Status::Aborted];
const GAMES: [&str; 3] = ["chess", "go", "hex"];
/// How common each tag is.
const TAGS: [f64; 3] = [0.9, 0.3, 0.03];

const ORDERS: [Order; 4] = [Order::Key, Order::Created, Order::Updated, Order::Deadline];
const SEAT_FILTERS: [SeatFilter; 5] = [
    SeatFilter::Ignored,
    SeatFilter::Held,
    SeatFilter::ToMove,
    SeatFilter::ToAnswer,
    SeatFilter::ToMoveOrAnswer,
];

/// Few enough that many sessions share each.
fn random_time(random: &mut StdRng, chance: f64) -> Option<Timestamp> {
    random.random_bool(chance).then(|| Timestamp(random.random_range(0..30)))
}

fn random_session(random: &mut StdRng, id: &str) -> NewSession {
    let status = *STATUSES.choose(random).unwrap();
    let mut seats = || Seats(if status.has_ended() { 0 } else { random.random_range(0..4) });
    let head = Head {
        to_move: seats(),
        to_answer: seats(),
        time: random_time(random, 1.0).unwrap(),
        deadline: random_time(random, 0.7).filter(|_| !status.has_ended()),
        ..head(1)
    };
    let tags = (0..3).filter_map(|tag| {
        let seats = Seats(random.random_range(0..3));
        random.random_bool(TAGS[tag]).then_some(Tag { hash: [tag as u8; 16], seats })
    });
    NewSession {
        tags: tags.collect(),
        tenant: if random.random_bool(0.8) { TENANT } else { "other" }.into(),
        game: GAMES.choose(random).unwrap().to_string(),
        public: random.random(),
        listing: listing(id, status),
        due: (!status.has_ended()).then_some(Timestamp(99)),
        head,
        ..session(id)
    }
}

fn random_query(random: &mut StdRng) -> Query {
    let tags = (0..3).filter_map(|tag| {
        let seats = *SEAT_FILTERS.get(random.random_range(0..8)).unwrap_or(&SeatFilter::Ignored);
        random.random_bool(0.3).then_some(TagFilter { hash: [tag; 16], seats })
    });
    Query {
        tags: tags.collect(),
        tenant: TENANT.into(),
        public_only: random.random_bool(0.3),
        game: GAMES.get(random.random_range(0..9)).map(|game| game.to_string()),
        statuses: STATUSES.into_iter().filter(|_| random.random_bool(0.4)).collect(),
        order: *ORDERS.choose(random).unwrap(),
        limit: random.random_range(3..30),
        max_bytes: if random.random_bool(0.2) { 20 } else { usize::MAX },
        ..Query::default()
    }
}

fn matches(session: &NewSession, query: &Query) -> bool {
    let Head { to_move: Seats(to_move), to_answer: Seats(to_answer), .. } = session.head;
    let has = |wanted: &TagFilter, &Tag { hash, seats: Seats(seats) }: &Tag| {
        hash == wanted.hash
            && match wanted.seats {
                SeatFilter::Ignored => true,
                SeatFilter::Held => seats > 0,
                SeatFilter::ToMove => seats & to_move > 0,
                SeatFilter::ToAnswer => seats & to_answer > 0,
                SeatFilter::ToMoveOrAnswer => seats & (to_move | to_answer) > 0,
            }
    };
    query.tags.iter().all(|wanted| session.tags.iter().any(|tag| has(wanted, tag)))
        && [None, Some(&session.game)].contains(&query.game.as_ref())
        && (query.statuses.is_empty() || query.statuses.contains(&session.listing.status))
        && (session.tenant == TENANT && session.public >= query.public_only)
}

async fn all_pages(store: &Arc<dyn Store>, mut query: Query) -> Vec<Vec<String>> {
    let mut pages = Vec::new();
    loop {
        let ListPage { rows, next } = store.list(query.clone()).await.unwrap();
        pages.push(rows.iter().map(id_of).collect());
        let Some(next) = next else { return pages };
        query.range = query.range.after(next);
    }
}

async fn pages_hold_exactly_the_sessions_that_match(test_store: TestStore) {
    let (store, mut random) = (test_store.open().await, StdRng::seed_from_u64(1));
    let sessions: Vec<_> =
        (0..300).map(|id| random_session(&mut random, &id.to_string())).collect();
    let keys = join_all(sessions.iter().map(|session| store.must_create(session.clone()))).await;
    let mut all: Vec<_> =
        keys.into_iter().zip(sessions).map(|(key, it)| (key, it.head.time, it)).collect();
    for (key, _, session) in all.drain(..10) {
        store.must_delete(Deletion { tags: session.tags, ..deletion(key, 1) }).await;
    }
    for (key, _, old) in all[..100].iter_mut().filter(|it| !it.2.listing.status.has_ended()) {
        let NewSession { listing, head, due, mut tags, .. } = random_session(&mut random, &old.id);
        old.tags.retain(|old| tags.iter().all(|new| new.hash != old.hash));
        if listing.status.has_ended() {
            tags.append(&mut old.tags);
        }
        old.tags.extend(&tags);
        (old.listing, old.head) = (listing.clone(), head);
        let (head, listing) = (Head { version: 2, ..head }, Some(listing));
        store.must_append(Append { head, listing, due, tags, ..next_commit(*key, 1, 2) }).await;
    }

    for _ in 0..120 {
        let query = random_query(&mut random);
        let order = query.order;
        let [from, until] =
            [0; 2].map(|_| random_time(&mut random, 0.3).filter(|_| order != Order::Key));
        let query = Query { range: Range::of_times(order, from, until), ..query };
        let mut wanted = Vec::new();
        for (key, created, it) in all.iter().filter(|(_, _, it)| matches(it, &query)) {
            let (time, sooner) = match order {
                Order::Key => (None, 0),
                Order::Created => (Some(*created), -created.0),
                Order::Updated => (Some(it.head.time), -it.head.time.0),
                Order::Deadline => (it.head.deadline, it.head.deadline.map_or(99, |time| time.0)),
            };
            if time >= from && until.is_none_or(|until| time.is_some_and(|time| time < until)) {
                wanted.push((sooner, -key.0, it.id.clone()));
            }
        }
        wanted.sort();
        let wanted: Vec<_> = wanted.into_iter().map(|(_, _, id)| id).collect();
        let pages = all_pages(&store, query.clone()).await;
        assert_eq!(pages.concat(), wanted, "{query:?}");
        if query.max_bytes == usize::MAX && !wanted.is_empty() {
            assert_eq!(pages, Vec::from_iter(wanted.chunks(query.limit)), "{query:?}");
        }
    }
    let odd = Query { game: Some("go\0".into()), ..random_query(&mut random) };
    assert_eq!(store.list(odd).await.unwrap(), ListPage::default());
}

async fn rules_are_in_use_until_deleted(test_store: TestStore) {
    let store = test_store.open().await;
    assert_eq!(store.rules_in_use().await.unwrap(), []);
    for (id, game, rules_version) in [("a", "go", 2), ("b", "go", 10), ("c", "go", 2)] {
        store.must_create(NewSession { game: game.into(), rules_version, ..session(id) }).await;
    }
    let chess = store.must_create(session("d")).await;
    let all = [rules("chess", 1), rules("go", 2), rules("go", 10)];
    assert_eq!(store.rules_in_use().await.unwrap(), all);
    assert_eq!(store.recent_sessions("go", 2, 9).await.unwrap(), ["c", "a"]);
    assert_eq!(store.recent_sessions("go", 2, 1).await.unwrap(), ["c"]);

    store.must_delete(deletion(chess, 1)).await;
    assert_eq!(store.rules_in_use().await.unwrap(), all[1..]);
    assert!(store.recent_sessions("chess", 1, 9).await.unwrap().is_empty());
}

async fn lists_and_the_feed_are_cut_by_bytes(test_store: TestStore) {
    let store = test_store.open().await;
    for id in 0..10 {
        let listing = Listing { status: Status::Active, summary: vec![0; 30_000] };
        store.must_create(NewSession { listing, ..session(&id.to_string()) }).await;
    }
    let query = Query { tenant: TENANT.into(), limit: 9, max_bytes: 100_000, ..Query::default() };
    assert_eq!(store.list(query).await.unwrap().rows.len(), 4);
    let mut cursor = Cursor::default();
    for count in [3, 3, 3, 1] {
        let page = store.changes(TENANT, &cursor, 9).await.unwrap().unwrap();
        assert_eq!((page.sessions.len(), page.more), (count, count == 3));
        cursor = page.cursor;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_search_is_cut_into_pages_and_still_finds_its_session() {
    let test_store = TestStore::sqlite();
    let store = test_store.open().await;
    let tags = [1, 2].map(|byte| Tag { hash: [byte; 16], seats: Seats::NONE });
    store.must_create(NewSession { tags: tags.into(), ..session("both") }).await;
    // Each tag is common, but no newer session has both.
    test_store
        .run_sql(
            "WITH RECURSIVE numbers(key) AS (SELECT 2 UNION ALL SELECT key + 1 FROM numbers LIMIT 40000)
             INSERT INTO sessions (key, id, tenant, game, rules_version, public, status, summary)
             SELECT key, key, 'acme', 'chess', 1, 0, 3, x'' FROM numbers;
             INSERT INTO tags (hash, session, seats)
             SELECT hash, key, 0 FROM sessions JOIN tags ON session = 1
             WHERE key > 1 AND (hash < x'02') = key % 2",
        )
        .await;
    let tags = tags.map(|Tag { hash, .. }| TagFilter { hash, seats: SeatFilter::Ignored }).into();
    let query = Query { tenant: TENANT.into(), tags, limit: 9, max_bytes: 99, ..Query::default() };
    assert_eq!(all_pages(&store, query).await, [vec![], vec!["both"]]);
}
