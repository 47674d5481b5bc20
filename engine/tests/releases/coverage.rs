//! The fixtures hold what the other tests rely on them to hold.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::fixture::Release;

#[test]
fn each_store_and_the_records_hold_every_kind_of_event_and_offer() {
    for release in Release::all() {
        let protocol = release.protocol();
        let event = protocol.get_message_by_name("parlor.v1.Event").unwrap();
        let kinds = event.oneofs().find(|oneof| oneof.name() == "kind").unwrap();
        let kinds: BTreeSet<String> = kinds.fields().map(|field| field.name().into()).collect();
        let offers = protocol.get_enum_by_name("parlor.v1.OfferKind").unwrap();
        let offers = offers.values().filter(|value| value.number() != 0);
        let offers: BTreeSet<String> = offers.map(|value| value.name().into()).collect();

        for store in ["sqlite", "postgres"] {
            let replies = release.calls(store, "logs").into_iter().flat_map(|call| call.replies);
            let events: Vec<Value> = replies.map(|mut reply| reply["event"].take()).collect();
            for kind in &kinds {
                let is_held = events.iter().any(|event| event.get(kind).is_some());
                assert!(is_held, "{}/{store} has no event {kind}", release.name);
            }
            let held = events.iter().filter_map(|it| it["offered"]["offer"]["kind"].as_str());
            assert_eq!(held.map(String::from).collect::<BTreeSet<_>>(), offers);
        }

        let mut recorded = BTreeSet::new();
        for name in release.records().keys() {
            let record: Value = release.json(&format!("records/{name}.json"));
            let events = record["events"].as_array().unwrap();
            recorded.extend(events.iter().map(|event| event["kind"].as_str().unwrap().to_owned()));
        }
        assert_eq!(recorded, kinds, "{}", release.name);
    }
}

/// Reads the file as release 1 left it, with no engine.
#[test]
fn the_sqlite_store_of_release_1_has_unfiled_creates_and_appends() {
    let fixture = Release::named("release-1").sqlite();
    let db = rusqlite::Connection::open(fixture.store.sqlite_file()).unwrap();
    // A write is a MessagePack map from the name of its kind.
    let has_unfiled = |kind: &str, session: &str| {
        let sql = format!(
            "SELECT 1 FROM intake WHERE instr(writes, CAST(x'81a6' || ? AS BLOB)) = 1 AND {session}"
        );
        db.prepare(&sql).unwrap().exists([kind]).unwrap()
    };
    let filed = "sessions IN (SELECT ',' || key || ',' FROM sessions)";
    assert!(has_unfiled("Create", &format!("NOT {filed}")));
    assert!(has_unfiled("Append", &format!("NOT {filed}")));
    assert!(has_unfiled("Append", filed));

    let mut lookup = db.prepare("SELECT 1 FROM sessions WHERE id = ?").unwrap();
    let mut sessions = fixture.sessions();
    sessions.retain(|_, session| !lookup.exists([&session.id]).unwrap());
    let only_in_the_intake = [
        "flag-about-to-fall",
        "late-import",
        "late-resigned",
        "late-unfinished-import",
        "late-without-request-id",
    ];
    assert_eq!(sessions.into_keys().collect::<Vec<_>>(), only_in_the_intake);
}
