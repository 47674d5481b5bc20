//! The limits on the number and the age of connections.

use std::net::TcpStream;
use std::time::Duration;

use tonic::Code::{ResourceExhausted, Unavailable};

use crate::operator::*;
use crate::support::*;

#[tokio::test]
async fn a_connection_past_the_limit_is_told_so_and_gets_in_once_another_leaves() {
    let engine = launch().args(["--max-connections", "2"]).start();
    let [first, second, third] = [(); 3].map(|()| engine.client());
    cheap_call(&first).await.unwrap();
    cheap_call(&second).await.unwrap();
    let why = assert_refused(cheap_call(&third).await, ResourceExhausted, "OVERLOADED");
    assert_eq!(why, "this caller has its share of the 2 connections (max_connections)");
    cheap_call(&second).await.unwrap();

    drop(first);
    eventually("the third gets in", async || cheap_call(&third).await.is_ok()).await;
}

#[tokio::test]
async fn an_aged_connection_ends_its_watch_which_resumes_on_a_new_one() {
    let engine = launch().args(["--max-connection-age", "1s"]).start();
    let client = engine.client();
    let table = client.start(NOUGHTS).await;
    let seen = Some(table.created.version);
    let mut watch = client.watch(&table, &table.owner, seen).await;
    assert_refused(watch.try_next().await, Unavailable, "SHUTTING_DOWN");
    eventually("it has closed", async || metric(&engine, "parlor_connections") == 0.0).await;

    let last = client.play(&table, &QUICK_WIN).await;
    let resumed = client.watch(&table, &table.owner, seen).await.rest().await;
    assert_eq!(resumed.len() as u64, last.version - table.created.version);
}

#[tokio::test]
async fn a_crowd_without_keys_leaves_connections_for_a_tenant() {
    let (engine, [key]) = with_keys(launch().args(["--max-connections", "8"]), ["acme"]);
    let crowd = [(); 8].map(|()| engine.client());
    let mut served = 0;
    for stranger in &crowd {
        served += usize::from(cheap_call(stranger).await.is_ok());
    }
    assert_eq!(served, 6);
    let _silent = [(); 300].map(|()| std::net::TcpStream::connect(engine.address).unwrap());
    cheap_call(&client_with_key(&engine, &key)).await.unwrap();
}

/// The engine's side of the connection has a keepalive timer, which is of kind 2 in this table.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn an_idle_connection_is_probed_so_that_a_vanished_client_is_noticed() {
    let engine = launch().start();
    let socket = std::net::TcpStream::connect(engine.address).unwrap();
    let ports =
        [engine.address, socket.local_addr().unwrap()].map(|it| format!(":{:04X}", it.port()));
    eventually("the timer is set", async || {
        std::fs::read_to_string("/proc/net/tcp").unwrap().lines().any(|line| {
            let row: Vec<_> = line.split_whitespace().collect();
            row[1].ends_with(&ports[0]) && row[2].ends_with(&ports[1]) && row[5].starts_with("02:")
        })
    })
    .await;
}

#[test]
fn a_crowd_can_connect_while_the_engine_is_busy() {
    let engine = launch().start();
    engine.signal(rustix::process::Signal::STOP);
    let connect = |_| TcpStream::connect_timeout(&engine.address, Duration::from_secs(10));
    // This is more than the usual queue of 128.
    (0..300).map(connect).collect::<Result<Vec<_>, _>>().unwrap();
}
