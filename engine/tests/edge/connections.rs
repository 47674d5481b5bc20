//! The limits on the number and the age of connections.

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
    assert_eq!(why, "2 connections are open (max_connections)");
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
