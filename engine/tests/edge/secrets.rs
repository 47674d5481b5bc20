//! No secret reaches a log, a metric or an error, even when everything is logged.

use data_encoding::{BASE64_NOPAD, HEXLOWER};
use tonic::Status;

use crate::certificates::Authority;
use crate::operator::*;
use crate::support::*;

on_every_store!(logs_metrics_and_errors_hold_no_secret);

async fn logs_metrics_and_errors_hold_no_secret(store: TestStore) {
    let authority = Authority::new();
    let issued = authority.issue();
    let launch =
        issued.serve(launch_on(store)).args(["--log", "trace,h2=trace,tokio_postgres=trace"]);
    let (mut engine, [key]) = with_keys(launch, ["acme"]);
    let player = authority.client(&engine, None);
    let with_authorization = |header: String| player.with_header("authorization", &header);
    let backend = with_authorization(format!("Bearer {key}"));

    let ids = [(); 4].map(|()| unique_id());
    let waiting = open_seats(BACKGAMMON, &[false, true]);
    let create = pb::CreateSessionRequest { request_id: ids[0].clone(), ..waiting };
    let mut table = backend.create(create.clone()).await;
    let join = pb::JoinSessionRequest { request_id: ids[1].clone(), ..table.join("Bob") };
    table.tokens[1] = player.call(join).await.unwrap().seat_token;
    let (session_id, request_id) = (table.id.clone(), ids[2].clone());
    let reset = pb::ResetSeatTokenRequest { session_id, request_id, ..Default::default() };
    let new_token = backend.call(reset).await.unwrap().seat_token;
    let illegal = pb::SubmitMoveRequest { request_id: ids[3].clone(), ..table.submit(1, "24/1") };
    let errors: [Status; 7] = [
        cheap_call(&with_authorization(format!("Bearer {key}0"))).await.unwrap_err(),
        cheap_call(&with_authorization(format!("Basic {key}"))).await.unwrap_err(),
        backend.call(pb::CreateSessionRequest { public: true, ..create }).await.unwrap_err(),
        player.call(table.join("Eve")).await.unwrap_err(),
        player.call(table.get(&table.tokens[0])).await.unwrap_err(),
        player.call(table.get(&key)).await.unwrap_err(),
        player.submit(illegal).await.unwrap_err(),
    ];
    let seed = player.call(table.abort()).await.unwrap().session.unwrap().dice_seed;

    let mut output = get_ops_page(&engine, "/metrics").text();
    for error in errors {
        output += error.message();
        output += &String::from_utf8_lossy(error.details());
    }
    engine.kill();
    output += &engine.log.whole();
    assert!(output.contains("a call ended") && output.contains(&table.id));

    let (api_secret, tls_secret) = (key.rsplit('_').next(), issued.key.lines().nth(2));
    let mut secrets = vec![new_token, table.owner, table.invite_code];
    secrets.extend(table.tokens.into_iter().chain(ids));
    secrets.extend([api_secret, tls_secret].map(|secret| secret.unwrap().to_owned()));
    for secret in secrets.iter().map(String::as_bytes).chain([&seed[..]]) {
        let (plain, listed) = (String::from_utf8_lossy(secret), format!("{secret:?}"));
        let listed = listed.trim_matches(['[', ']']);
        for spelling in [&*plain, listed, &HEXLOWER.encode(secret), &BASE64_NOPAD.encode(secret)] {
            assert!(!output.contains(spelling), "{spelling} is in:\n{output}");
        }
    }
}

#[test]
fn a_store_that_cannot_be_used_is_named_without_its_password() {
    // This server accepts each connection, and closes it at once.
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    std::thread::spawn(move || server.incoming().for_each(drop));
    for store in [
        format!("postgres://parlor:hunter2@{address}/parlor"),
        format!("postgres://parlor@{address}/parlor?password=hunter2"),
        format!("postgres://parlor:hunter2@{address}/parlor?sslmode=perhaps"),
        format!("postgress://parlor:hunter2@{address}/parlor"),
    ] {
        let stderr = launch().env("PARLOR_STORE", store).args(["--log", "trace"]).startup_error();
        assert!(stderr.contains("error") && !stderr.contains("hunter2"), "{stderr}");
    }
}
