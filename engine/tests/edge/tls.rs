//! TLS and mutual TLS, and certificates that change under a running engine.

use std::fs;
use std::net::TcpStream;
use std::os::unix::fs::symlink;

use crate::certificates::Authority;
use crate::operator::*;
use crate::support::*;

#[tokio::test]
async fn a_game_is_played_over_tls_and_not_without_it() {
    let authority = Authority::new();
    let mut engine = authority.issue().serve(launch()).start();
    let _silent = TcpStream::connect(engine.address).unwrap();
    let client = authority.client(&engine, None);
    let table = client.start(NOUGHTS).await;
    assert_eq!(client.play(&table, &QUICK_WIN).await.winners, [0]);
    cheap_call(&engine.client()).await.unwrap_err();

    drop(client);
    tokio::task::spawn_blocking(move || assert!(engine.terminate().success())).await.unwrap();
}

#[tokio::test]
async fn mutual_tls_lets_in_only_the_clients_of_the_authority_now_on_file() {
    let [servers, clients, others] = [(); 3].map(|()| Authority::new());
    let launch = servers.issue().serve(launch()).file("clients", clients.pem());
    let engine = launch.args(["--tls-client-ca", "clients"]).start();
    let (member, stranger) = (clients.issue(), others.issue());
    let gets_in = async |identity| cheap_call(&servers.client(&engine, identity)).await.is_ok();
    assert!(gets_in(Some(&member)).await);
    assert!(!gets_in(Some(&stranger)).await && !gets_in(None).await);

    fs::write(engine.launch.path("clients"), others.pem()).unwrap();
    engine.log.wait_for("reloaded tls");
    assert!(gets_in(Some(&stranger)).await && !gets_in(Some(&member)).await);
}

#[tokio::test]
async fn a_certificate_swapped_in_by_a_link_is_served_and_open_streams_go_on() {
    let (old, new) = (Authority::new(), Authority::new());
    let next = new.issue();
    let launch = old.issue().serve(launch()).file("v2/cert", next.cert).file("v2/key", next.key);
    fs::rename(launch.path("tls"), launch.path("v1")).unwrap();
    symlink("v1", launch.path("tls")).unwrap();
    let engine = launch.start();
    let client = old.client(&engine, None);
    let table = client.start(NOUGHTS).await;
    let mut watch = client.watch(&table, &table.owner, Some(table.created.version)).await;

    symlink("v2", launch.path("next")).unwrap();
    fs::rename(launch.path("next"), launch.path("tls")).unwrap();
    engine.log.wait_for("reloaded tls");
    cheap_call(&old.client(&engine, None)).await.unwrap_err();
    let moved = new.client(&engine, None).play(&table, &["a1"]).await;
    assert_eq!(watch.next().await.session.unwrap().version, moved.version);
}

#[tokio::test]
async fn half_of_a_new_pair_is_logged_and_the_old_pair_is_served_until_the_rest_comes() {
    let (old, new) = (Authority::new(), Authority::new());
    let engine = old.issue().serve(launch()).start();
    let next = new.issue();
    fs::write(engine.launch.path("tls/cert"), next.cert).unwrap();
    assert!(engine.log.wait_for("cannot load tls").contains("tls_key cannot be used with"));
    cheap_call(&old.client(&engine, None)).await.unwrap();

    let as_pasted = format!("\u{feff}  {}", next.key.replace('\n', "\r\n  "));
    fs::write(engine.launch.path("tls/key"), as_pasted).unwrap();
    engine.log.wait_for("reloaded tls");
    cheap_call(&new.client(&engine, None)).await.unwrap();
}

#[test]
fn bad_files_stop_the_start_and_are_named_but_not_quoted() {
    let issued = Authority::new().issue();
    let good = || issued.serve(launch());
    for (launch, cause) in [
        (launch().args(["--tls-client-ca", "ca"]), "both of the settings tls_cert and tls_key"),
        (good().args(["--tls-cert", "gone.pem"]), "gone.pem"),
        (good().file("tls/cert", &issued.key), "tls_cert must hold"),
        (good().file("tls/key", issued.key.replace('\n', "")), "tls_key must hold"),
        (good().args(["--tls-client-ca", "tls/key"]), "tls_client_ca must hold"),
    ] {
        let stderr = launch.startup_error();
        assert!(
            stderr.contains(cause) && !stderr.contains(issued.key.lines().nth(1).unwrap()),
            "{stderr}"
        );
    }
}
