//! TLS, API keys and replacing a token.

use std::fs;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

use crate::process::{Ended, Process};
use crate::world::World;

/// An engine with TLS, whose folder holds `ca.pem`, and `client.pem` with `client.key`.
fn encrypted(flags: &str) -> World {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: String| fs::write(folder.path().join(name), text).unwrap();
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, "authority");
    let authority = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
    write("ca.pem", format!("\u{feff}{}", authority.pem().replace('\n', "\r\n")));
    write("engine-ca.pem", authority.pem());
    for name in ["server", "client"] {
        let (key, params) =
            (KeyPair::generate().unwrap(), CertificateParams::new(["127.0.0.1".into()]));
        write(&format!("{name}.pem"), params.unwrap().signed_by(&key, &authority).unwrap().pem());
        write(&format!("{name}.key"), key.serialize_pem());
    }
    let mut world =
        World::with(folder, &format!("--tls-cert server.pem --tls-key server.key {flags}"));
    world.address.insert_str(0, "https://");
    world
}

fn run_with(world: &World, variables: &[(&str, &str)], line: &str) -> Ended {
    Process::spawn(world.command(line).envs(variables.iter().copied())).feed(b"")
}

#[test]
fn tls_carries_over_into_invites_and_remembered_sessions() {
    let world = encrypted("");
    let (id, invite) = world.create("noughts --invite --ca ca.pem");
    assert!(invite.starts_with("parlor+https://127.0.0.1:"), "{invite}");
    let friend = [("PARLOR_CA", "ca.pem"), ("PARLOR_HOME", "friend"), ("PARLOR_SERVER", "")];
    run_with(&world, &friend, &format!("join {invite} --no-play")).ok();
    assert!(run_with(&world, &friend, &format!("show {id}")).ok().contains("X to move"));
}

#[test]
fn each_mistake_with_tls_is_named() {
    let (world, plain) = (encrypted(""), World::new());
    world.run("games --ca client.pem").failed(5, "invalid peer certificate");
    world.run("games --ca client.key").failed(1, "client.key holds no certificate");
    world.run("games --ca nowhere.pem").failed(1, "cannot read nowhere.pem");
    world.run("games --ca ca.pem --cert client.pem").failed(1, "holds no private key");
    let bare = world.address.replace("https://", "");
    world.run(&format!("games --server {bare} --timeout 1")).failed(6, "https://");
    world.run(&format!("games --ca ca.pem --server {bare}")).failed(2, "are for TLS");
    let line = format!("games --ca ca.pem --server https://{}", plain.address);
    world.run(&line).failed(5, "leave out https://");
}

#[test]
fn mutual_tls_takes_a_client_certificate() {
    let world = encrypted("--tls-client-ca engine-ca.pem");
    // The engine's alert races the close of the connection, which reads as an outage.
    let refused = world.run("games --ca ca.pem");
    assert!(refused.code == 6 || refused.code == 5 && refused.err.contains("give --cert"));
    world.run("games --ca ca.pem --cert client.pem --cert-key client.key").ok();
    let variables = [("PARLOR_CERT", "client.pem"), ("PARLOR_CERT_KEY", "client.key")];
    run_with(&world, &variables, "games --ca ca.pem").ok();
}

#[test]
fn a_key_acts_as_owner_and_is_never_kept_or_shown() {
    let mut world = World::keyed();
    let key = std::mem::take(&mut world.key);
    world.run("new noughts").failed(5, "API key");
    world.run("list --tenant").failed(5, "--key");
    let (id, _) = world.create(&format!("noughts --key {key}"));
    assert!(!world.record_of(&id).to_string().contains(&key));

    let backend = [("PARLOR_KEY", &key[..]), ("PARLOR_HOME", "backend")];
    let run = |line: &str| run_with(&world, &backend, &line.replace("ID", &id));
    assert!(run("list --tenant --status active").ok().contains(&id));
    let token = run("reset-token ID --seat 0").ok();
    world.run(&format!("move {id} b2")).failed(5, "token");
    world.run(&format!("move {id} b2 --token {token}")).ok();
    for line in ["--help", "show ID --json", "export ID", "abort ID", "delete ID"] {
        assert!(!run(line).ok().contains(&key), "{line}");
    }
    for wrong in [format!("{key}x"), format!("{key}\u{e9}")] {
        let ended = world.run(&format!("games --key {wrong}"));
        assert!(ended.code != 0 && !ended.err.contains(&key), "{ended:?}");
    }
}

#[test]
fn a_key_is_not_sent_to_a_server_that_only_an_invite_named() {
    // This engine refuses any call that has a key it does not know, so success shows that none came.
    let (stranger, own) = (World::keyed(), World::new());
    let (id, invite) = stranger.create("noughts --invite");
    let ours = [("PARLOR_KEY", "parlor_our_secret")];
    for line in [format!("join {invite} --no-play"), format!("show {id} --key parlor_our_secret")] {
        run_with(&own, &ours, &line).ok();
    }
    run_with(&own, &ours, &format!("show {id} --server {}", stranger.address)).failed(5, "key");
}

#[test]
fn a_reset_token_replaces_the_remembered_one() {
    let world = World::new();
    let (id, _) = world.create("noughts");
    let token = world.run(&format!("reset-token {id} --seat 0")).ok();
    assert_eq!(world.record_of(&id)["seats"]["0"]["token"], token.trim());
    assert!(world.run(&format!("replay {id}")).ok().contains("X gets a new token."));
}
