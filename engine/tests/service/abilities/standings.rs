//! Teams, lost co-operative games and lowest scores, wherever a result is shown.

use pb::match_format::Format;

use super::*;
use crate::feed::with_two_tenants;
use crate::match_format;
use crate::support::party::FOLDER;

on_every_store!(a_result_means_the_same_in_a_session_a_list_and_a_tombstone);

async fn a_result_means_the_same_in_a_session_a_list_and_a_tombstone(store: TestStore) {
    let (_engine, [client, _]) = with_two_tenants(store.launch().args(["--plugins", &FOLDER]));
    let together = party(PARTY, "rounds=1 together=true talk=true");
    let penalty = |format| pb::CreateSessionRequest {
        r#match: match_format(format),
        ..party(PENALTY, "rounds=1")
    };
    let (lost, won) = (["pass"; 3], ["pass", "say please", "pass"]);
    let passes = ["pass", "bite", "pass"].repeat(2);
    for (request, moves, expected) in [
        (together.clone(), &lost[..], (vec![], true, false)),
        (together, &won, (vec![0, 1, 2], false, false)),
        (penalty(Format::Points(2)), &passes, (vec![1], false, true)),
        (penalty(Format::BestOf(3)), &passes, (vec![1], false, false)),
    ] {
        let table = client.create(request).await;
        assert_eq!(summary(&client, &table).await.lowest_wins, expected.2);
        let end = client.play(&table, moves).await;
        assert_eq!((end.winners, end.all_lost, end.lowest_wins), expected);
        let listed = summary(&client, &table).await;
        assert_eq!((listed.winners, listed.all_lost, listed.lowest_wins), expected);

        client.call(table.delete()).await.unwrap();
        let mut deleted = None;
        eventually("the feed has the tombstone", async || {
            let changes = client.call(pb::ListChangesRequest::default()).await.unwrap().changes;
            let mut gone = changes.into_iter().filter(|it| it.deleted).filter_map(|it| it.session);
            deleted = gone.find(|summary| summary.id == table.id);
            deleted.is_some()
        })
        .await;
        let deleted = deleted.unwrap();
        assert_eq!((deleted.winners, deleted.all_lost, deleted.lowest_wins), expected);
    }
}

#[tokio::test]
async fn strangers_meet_play_and_have_a_rematch_with_a_new_deal() {
    let engine = engine().await;
    let options = party(PENALTY, "phase_ms=1000 rounds=1 cards=1024").options;
    let mut seats = Vec::new();
    for _ in 0..3 {
        // A table that waits has no phase whose time could run out.
        engine.advance_seconds(2.0);
        let (game_id, options) = (PENALTY.into(), options.clone());
        seats.push(engine.find(pb::FindSessionRequest { game_id, options, ..find_in("") }).await);
    }
    let begun = seats[2].session.clone();
    assert!(begun.lowest_wins && seats.iter().all(|seat| seat.id == begun.id));
    assert_eq!(phase_left(&begun), Some(1000));

    engine.advance_seconds(1.0);
    let mut next = pb::Session::default();
    for Found { id, token, .. } in seats {
        let rematch =
            pb::RematchRequest { session_id: id, seat_token: token, ..Default::default() };
        next = engine.call(rematch).await.unwrap().session.unwrap();
    }
    assert_eq!((next.lowest_wins, phase_left(&next)), (true, Some(1000)));
    assert_ne!(view(&next).state_json, view(&begun).state_json);
}
