//! The dice seed and the tokens never leak to clients, the log or the store.

use std::fs;

use data_encoding::{BASE64_NOPAD, HEXLOWER};
use parlor_proto::v1::event::Kind;
use prost::Message;
use sha2::{Digest, Sha256};

use crate::retries::repeatable_create;
use crate::support::*;
use crate::{kind, play_out};

on_every_store!(the_seed_reaches_no_client_before_the_last_event);

fn contains_bytes(bytes: &[u8], secret: &[u8]) -> bool {
    bytes.windows(secret.len()).any(|window| window == secret)
}

fn spellings(secret: &[u8]) -> [Vec<u8>; 4] {
    let (hex, base64) = (HEXLOWER.encode(secret), BASE64_NOPAD.encode(secret));
    [secret.into(), hex.into(), base64.into(), format!("{secret:?}").into()]
}

fn commitment(id: &str, seed: &[u8]) -> Vec<u8> {
    let field = |text: &str| [&(text.len() as u32).to_be_bytes(), text.as_bytes()].concat();
    Sha256::digest([field("dice-commit/1"), field(id), seed.into()].concat()).to_vec()
}

async fn the_seed_reaches_no_client_before_the_last_event(store: TestStore) {
    let mut engine = store.launch().args(["--log", "parlor_engine=trace"]).start();
    let client = engine.client();
    let create = repeatable_create(open_seats(BACKGAMMON, &[false, true]));
    let created = client.call(create.clone()).await.unwrap();
    let mut table = Table::from(created.clone());
    let mut early = vec![created.encode_to_vec()];
    early.push(client.get(&table, &table.invite_code).await.encode_to_vec());
    let joined = client.call(table.join("Bob")).await.unwrap();
    early.push(joined.encode_to_vec());
    table.tokens[1] = joined.seat_token;
    early.push(client.call(pb::ListSessionsRequest::default()).await.unwrap().encode_to_vec());
    for seat in 0..2 {
        let refusal = client.submit(table.submit(seat, "24/1")).await.unwrap_err();
        early.extend([refusal.message().into(), refusal.details().into()]);
    }
    let mut watches = Vec::new();
    for token in ["", &table.owner, &table.tokens[0]] {
        let request = pb::WatchSessionRequest { include_text: true, ..table.watch(token, Some(0)) };
        watches.push(tokio::spawn(client.call(request).await.unwrap().rest()));
    }

    let mut answers = play_out(&client, &table).await;
    let seed = answers.pop().unwrap().dice_seed;
    assert_eq!(commitment(&table.id, &seed), table.created.dice_commitment);
    early.extend(answers.iter().map(Message::encode_to_vec));
    for watch in watches {
        let mut messages = watch.await.unwrap();
        let last = messages.pop().unwrap();
        assert!(matches!(kind(&last), Kind::Finished(finished) if finished.dice_seed == seed));
        early.extend(messages.iter().map(Message::encode_to_vec));
    }
    engine.terminate();
    early.push(engine.log.whole().into());
    for spelling in spellings(&seed) {
        assert!(!early.iter().any(|bytes| contains_bytes(bytes, &spelling)));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn neither_the_store_nor_the_log_holds_a_credential() {
    let store = TestStore::sqlite();
    let mut engine = store.launch().args(["--log", "trace"]).start();
    let client = engine.client();
    let create = repeatable_create(open_seats(NOUGHTS, &[false, true]));
    let mut table = client.create(create.clone()).await;
    let join = pb::JoinSessionRequest { request_id: unique_id(), ..table.join("Bob") };
    table.tokens[1] = client.call(join.clone()).await.unwrap().seat_token;
    client.play(&table, &QUICK_WIN).await;
    client.submit(table.submit(0, "c3")).await.unwrap_err();
    assert!(engine.terminate().success());

    let written = [fs::read(store.sqlite_file()).unwrap(), engine.log.whole().into()].concat();
    assert!(contains_bytes(&written, table.id.as_bytes()));
    let others = [table.owner, table.invite_code, create.request_id, join.request_id];
    for credential in table.tokens.iter().chain(&others) {
        assert!(!contains_bytes(&written, credential.as_bytes()));
    }
}
