//! Finding sessions without reading their logs.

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

fn random_session(random: &mut StdRng, id: &str) -> NewSession {
    let status = *STATUSES.choose(random).unwrap();
    let to_move = Seats(if status.has_ended() { 0 } else { random.random_range(1..4) });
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
        head: Head { to_move, ..head(1) },
        ..session(id)
    }
}

fn random_query(random: &mut StdRng) -> Query {
    let tags = (0..3).filter_map(|tag| {
        let to_move = random.random_bool(0.3);
        random.random_bool(0.4).then_some(TagFilter { hash: [tag; 16], to_move })
    });
    Query {
        tags: tags.collect(),
        tenant: TENANT.into(),
        public_only: random.random(),
        game: GAMES.get(random.random_range(0..6)).map(|game| game.to_string()),
        status: STATUSES.get(random.random_range(0..8)).copied(),
        before: None,
        limit: random.random_range(1..20),
        max_bytes: usize::MAX,
    }
}

fn matches(session: &NewSession, query: &Query) -> bool {
    let has = |wanted: &TagFilter, tag: &Tag| {
        tag.hash == wanted.hash && (!wanted.to_move || tag.seats.0 & session.head.to_move.0 > 0)
    };
    query.tags.iter().all(|wanted| session.tags.iter().any(|tag| has(wanted, tag)))
        && [None, Some(&session.game)].contains(&query.game.as_ref())
        && [None, Some(session.listing.status)].contains(&query.status)
        && (session.tenant == TENANT && session.public >= query.public_only)
}

async fn pages_hold_exactly_the_sessions_that_match(test_store: TestStore) {
    let (store, mut random) = (test_store.open().await, StdRng::seed_from_u64(1));
    let sessions: Vec<_> =
        (0..300).map(|id| random_session(&mut random, &id.to_string())).collect();
    let keys = join_all(sessions.iter().map(|session| store.must_create(session.clone()))).await;
    let mut expected: Vec<_> = keys.into_iter().zip(sessions).collect();
    for (key, session) in expected.drain(..10) {
        store.must_delete(Deletion { tags: session.tags, ..deletion(key, 1) }).await;
    }
    for (key, session) in &mut expected[..20] {
        NewSession { listing: session.listing, head: session.head, .. } =
            random_session(&mut random, &session.id);
        let (head, listing) = (session.head, Some(session.listing.clone()));
        let head = Head { version: 2, ..head };
        store.must_append(Append { head, listing, ..next_commit(*key, 1, 2) }).await;
    }
    expected.sort_by_key(|(key, _)| std::cmp::Reverse(*key));

    for _ in 0..60 {
        let mut query = random_query(&mut random);
        let wanted: Vec<_> = expected.iter().filter(|(_, it)| matches(it, &query)).collect();
        for page in wanted.chunks(query.limit).chain([&[][..]]) {
            let found = store.list(query.clone()).await.unwrap();
            let ids: Vec<_> = page.iter().map(|(_, session)| &*session.id).collect();
            assert_eq!(found.iter().map(id_of).collect::<Vec<_>>(), ids, "{query:?}");
            query.before = found.last().map(|last| last.key);
        }
    }
    let odd = Query { game: Some("go\0".into()), ..random_query(&mut random) };
    assert_eq!(store.list(odd).await.unwrap(), []);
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
    assert_eq!(store.list(query).await.unwrap().len(), 4);
    let mut cursor = Cursor::default();
    for count in [3, 3, 3, 1] {
        let page = store.changes(TENANT, &cursor, 9).await.unwrap().unwrap();
        assert_eq!((page.sessions.len(), page.more), (count, count == 3));
        cursor = page.cursor;
    }
}
