//! Today's engine on each release's stores.

use crate::fixture::{Fixture, Release, libraries_index};
use crate::old_client::assert_same_answers;
use crate::steps::{export, succeed, with_key};
use crate::support::pb::SessionStatus;
use crate::support::pb::event::Kind;
use crate::support::*;

/// Makes a test for each kind of store out of every `async fn(&Fixture, &Client)` named.
macro_rules! on_released_stores {
    ($($test:ident),+ $(,)?) => {
        $(mod $test {
            use super::*;

            async fn run(fixture: Fixture) {
                let engine = fixture.release.launch(&fixture.store).start();
                super::$test(&fixture, &engine.client()).await;
            }

            #[tokio::test]
            async fn sqlite() {
                for release in Release::all() {
                    run(release.sqlite()).await;
                }
            }

            #[tokio::test]
            #[ignore = "needs PostgreSQL"]
            async fn postgres() {
                for release in Release::all() {
                    run(release.postgres().await).await;
                }
            }
        })+
    };
}

on_released_stores!(
    every_log_is_unchanged,
    old_tokens_and_keys_show_what_they_did,
    lists_and_old_page_tokens_find_the_same_sessions,
    an_old_cursor_resumes_the_feed,
    new_orders_and_filters_find_old_sessions,
    old_request_ids_get_their_first_answers,
    every_unfinished_session_can_be_played_to_its_end,
    a_stored_timer_fires,
    old_sessions_can_be_reviewed,
);

async fn every_log_is_unchanged(fixture: &Fixture, client: &Client) {
    assert_same_answers(fixture, client, "logs").await;
}

async fn old_tokens_and_keys_show_what_they_did(fixture: &Fixture, client: &Client) {
    assert_same_answers(fixture, client, "reads").await;
}

async fn lists_and_old_page_tokens_find_the_same_sessions(fixture: &Fixture, client: &Client) {
    assert_same_answers(fixture, client, "lists").await;
}

pub async fn new_orders_and_filters_find_old_sessions(fixture: &Fixture, client: &Client) {
    let (stored, mut offers, mut deadlines) = (fixture.sessions(), 0, 0);
    let mut keys = fixture.release.api_keys();
    keys.retain(|tenant, _| stored.values().any(|session| session.tenant == *tenant));
    for key in keys.values() {
        let tenant = with_key(client, key);
        let list = async |request| -> Vec<pb::SessionSummary> {
            let mut found = tenant.call::<pb::ListSessionsRequest>(request).await.unwrap().sessions;
            // This one ends at some time during the test.
            found.retain(|it| it.id != stored["flag-about-to-fall"].id);
            found.sort_by_key(|it| it.id.clone());
            found
        };
        let ids =
            |found: &[pb::SessionSummary]| Vec::from_iter(found.iter().map(|it| it.id.clone()));
        let all = list(Default::default()).await;
        for order in [1, 2, 3] {
            let from_time = (order == 1).then(Default::default);
            let request = pb::ListSessionsRequest { order, from_time, ..Default::default() };
            assert_eq!(ids(&list(request).await), ids(&all));
        }
        for summary in all {
            let get =
                pb::GetSessionRequest { session_id: summary.id.clone(), ..Default::default() };
            let session = tenant.call(get).await.unwrap().session.unwrap();
            assert_eq!(
                (&summary.offer, summary.r#match, summary.clock, &summary.end_reason),
                (&session.offer, session.r#match, session.clock, &session.end_reason)
            );
            let is_timed = summary.clock.is_some() && !summary.to_move.is_empty();
            assert_eq!(summary.deadline.is_some(), is_timed);
            assert!(summary.to_move.is_empty() || summary.turn_version > 0);
            (offers, deadlines) =
                (offers + summary.offer.iter().len(), deadlines + usize::from(is_timed));
            for (seat, pb::Seat { player_id, .. }) in (0..).zip(summary.seats) {
                let players_answer = summary.offer.iter().any(|it| it.waiting_for.contains(&seat));
                let request = pb::ListSessionsRequest {
                    player_id,
                    players_answer,
                    order: 2,
                    ..Default::default()
                };
                assert!(
                    request.player_id.is_empty() || ids(&list(request).await).contains(&summary.id)
                );
            }
        }
    }
    assert!(offers > 0 && deadlines > 0, "{offers} offers and {deadlines} deadlines");
    succeed(Launch::bare().args(["store", "check", &fixture.store.setting]));
}

async fn an_old_cursor_resumes_the_feed(fixture: &Fixture, client: &Client) {
    assert_same_answers(fixture, client, "feed").await;
}

async fn old_request_ids_get_their_first_answers(fixture: &Fixture, client: &Client) {
    assert_same_answers(fixture, client, "retries").await;
    // No repeat took effect again.
    assert_same_answers(fixture, client, "lists").await;
}

pub async fn every_unfinished_session_can_be_played_to_its_end(fixture: &Fixture, client: &Client) {
    let mut sessions = fixture.sessions();
    sessions.remove("flag-about-to-fall").unwrap();
    sessions.retain(|_, it| it.status.ends_with("_WAITING") || it.status.ends_with("_ACTIVE"));
    assert!(!sessions.is_empty());
    for (name, stored) in sessions {
        let mut table = stored.table();
        if stored.status.ends_with("_WAITING") {
            let joined = client.call(table.join("Bob")).await.expect(&name);
            table.tokens[joined.seat as usize] = joined.seat_token;
        }
        let session = client.get(&table, &table.owner).await;
        if session.paused {
            let (session_id, seat_token) = (table.id.clone(), table.owner.clone());
            let resume = pb::ResumeSessionRequest { session_id, seat_token, ..Default::default() };
            client.call(resume).await.expect(&name);
        }
        if let Some(offer) = session.offer {
            let answer = pb::AnswerOfferRequest {
                session_id: table.id.clone(),
                seat_token: table.tokens[offer.waiting_for[0] as usize].clone(),
                offer_version: offer.version,
                accept: true,
                ..Default::default()
            };
            client.call(answer).await.expect(&name);
        }
        // One move for each person is too few to end any of these games.
        for _ in table.tokens.iter().filter(|token| !token.is_empty()) {
            play_a_legal_move(client, &table).await;
        }
        let resign = pb::ResignRequest { whole_match: true, ..table.resign(0) };
        let ended = client.call(resign).await.expect(&name).session.unwrap();
        assert_eq!(ended.status(), SessionStatus::Finished, "{name}");

        // The dice thrown before and after the upgrade follow from one seed.
        let launch = Launch::bare().file("record.json", export(client, &table).await);
        succeed(launch.args(["verify", "record.json"]));
    }
}

/// Returns once any bot has answered it.
async fn play_a_legal_move(client: &Client, table: &Table) {
    let mover = async || to_move(&client.get(table, &table.owner).await);
    let seat = mover().await;
    let before = client.get(table, &table.tokens[seat]).await;
    let after = client.submit(table.submit(seat, &view(&before).legal_moves[0])).await.unwrap();
    assert!(after.version > before.version);
    eventually("a person is to move", async || !table.tokens[mover().await].is_empty()).await;
}

async fn old_sessions_can_be_reviewed(fixture: &Fixture, client: &Client) {
    let sessions = fixture.sessions();
    // Both moves of the draw were taken back.
    for (name, moves) in [("won", 5), ("agreed-draw", 0), ("imported", 2)] {
        let table = sessions[name].table();
        let review = client.review(table.review(&table.owner)).await.expect(name);
        let history = client.history(&table, &table.owner).await;
        assert_eq!(review.decisions.len(), moves, "{name}");
        for pb::Decision { version, seat, r#move, .. } in review.decisions {
            let event = history[version as usize - 1].event.clone().unwrap().kind;
            assert!(
                matches!(event, Some(Kind::Moved(it)) if it.seat == seat && it.r#move == r#move)
            );
        }
    }
}

async fn a_stored_timer_fires(fixture: &Fixture, client: &Client) {
    let stored = &fixture.sessions()["flag-about-to-fall"];
    let tenant = with_key(client, &fixture.release.api_keys()[&stored.tenant]);
    // A list loads no session, so only the stored due time can make the flag fall.
    let status = SessionStatus::Finished.into();
    eventually("the flag has fallen", async || {
        let page = tenant.call(pb::ListSessionsRequest { status, ..Default::default() }).await;
        page.unwrap().sessions.iter().any(|session| session.id == stored.id)
    })
    .await;

    let table = stored.table();
    let steps = client.history(&table, &table.owner).await;
    let kinds: Vec<_> = steps.into_iter().filter_map(|step| step.event?.kind).collect();
    let ending = &kinds[kinds.len() - 4..];
    assert!(matches!(ending, [Kind::TimeGivenBack(_), Kind::TimedOut(_), _, _]), "{kinds:?}");
}

/// A member with a default could be renamed without any failure to read the old index.
#[test]
fn the_index_of_libraries_keeps_its_members() {
    for release in Release::all() {
        let old: serde_json::Value = release.json("sqlite/libraries-index.json");
        let store = release.sqlite().store;
        assert!(release.launch(&store).start().terminate().success());
        let new = std::fs::read(libraries_index(&store)).unwrap();
        let new: serde_json::Value = serde_json::from_slice(&new).unwrap();
        assert_ne!(new, old, "the engine must have written the index again");
        for member in old["builds"][0].as_object().unwrap().keys() {
            assert!(new["builds"][0].get(member).is_some(), "{member} is gone");
        }
    }
}
