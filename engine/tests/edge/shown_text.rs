//! Text that would hide or reorder itself when it is shown.

use crate::operator::*;
use crate::support::*;

const REVERSED: &str = "\u{202e}ecilA";
const PERSIAN: &str = "علی\u{200c}رضا 👩\u{200d}🚀";

#[tokio::test]
async fn names_and_reasons_are_stored_clean_and_their_requests_can_be_retried() {
    let engine = launch().start();
    let client = engine.client();
    let mut create =
        pb::CreateSessionRequest { request_id: unique_id(), ..open_seats(NOUGHTS, &[false, true]) };
    create.seats[0].name = REVERSED.into();
    let table = client.create(create.clone()).await;
    assert_eq!(client.create(create).await, table);
    client.call(table.join(&format!("\u{2067}{PERSIAN}\u{200b}"))).await.unwrap();
    let abort = pb::AbortSessionRequest { reason: format!("for {REVERSED}"), ..table.abort() };
    let seats = client.call(abort).await.unwrap().session.unwrap().seats;
    assert_eq!([&seats[0].name, &seats[1].name], ["ecilA", PERSIAN]);

    let (session_id, seat_token) = (table.id, table.owner);
    let export = pb::ExportSessionRequest { session_id, seat_token, ..Default::default() };
    let record = String::from_utf8(client.call(export).await.unwrap().data).unwrap();
    assert!(record.contains("for ecilA") && !record.contains(['\u{202e}', '\u{2067}']), "{record}");
}

#[tokio::test]
async fn labels_are_shown_clean_and_found_as_they_were_given() {
    let (engine, [key]) = with_keys(launch(), ["acme"]);
    let client = client_with_key(&engine, &key);
    let labels = strings(&[("club", REVERSED), ("\u{200b}club", "forged")]);
    let mut create =
        pb::CreateSessionRequest { labels: labels.clone(), ..open_seats(NOUGHTS, &[false; 2]) };
    create.seats[0].player_id = REVERSED.into();
    let table = client.create(create).await;
    let filter =
        pb::ListSessionsRequest { labels, player_id: REVERSED.into(), ..Default::default() };
    let listed = client.call(filter).await.unwrap().sessions;
    assert_eq!([&table.created.labels, &listed[0].labels], [&strings(&[("club", "ecilA")]); 2]);
    assert_eq!(listed[0].seats[0].player_id, REVERSED);
}
