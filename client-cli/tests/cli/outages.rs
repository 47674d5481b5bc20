//! Engines that die, hang or lose their replies.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;

use crate::games::Player;
use crate::process::Process;
use crate::world::World;

#[test]
fn two_players_finish_backgammon_across_a_killed_engine() {
    let mut world = World::new();
    let mut ann = Player::new(world.spawn("--json play backgammon --invite --name Ann"));
    let invite = ann.process.out.json()["invite"].as_str().unwrap().to_owned();
    let mut bob = Player::new(world.spawn(&format!("--json join {invite} --name Bob")));
    let bob = thread::spawn(move || (bob.play_out(), bob));

    let choice = loop {
        match ann.listen() {
            (Some(choice), _) if ann.events.len() > 20 => break choice,
            (Some(choice), _) => ann.process.enter(&choice),
            (None, _) => {}
        }
    };
    world.kill_engine();
    ann.process.err.until("CONNECTION_LOST");
    ann.process.enter(&choice);
    world.restart_engine();
    let before = ann.events.len();
    let session = ann.play_out();
    let (bobs_session, bob) = bob.join().unwrap();

    assert_eq!(ann.events[before]["moved"]["move"], choice);
    assert_eq!(session["version"], ann.events.len());
    assert_eq!(ann.events[1..], bob.events, "Bob saw all but the creation");
    assert_eq!(session["results"], bobs_session["results"]);
    assert_eq!(session["winners"].as_array().unwrap().len(), 1);
    let [ann, bob] = [ann, bob].map(|player| player.process.end());
    assert_eq!((ann.code, bob.code), (0, 0));
    assert_eq!(ann.err.lines().count(), 2, "{}", ann.err);
    assert!(ann.err.lines().last().unwrap().contains("CONNECTION_BACK"));
    assert!(bob.err.lines().all(|line| line.contains("CONNECTION_")), "{}", bob.err);
}

#[test]
fn lines_typed_during_an_outage_are_all_played() {
    let mut world = World::new();
    let mut play = Process::at_terminal(&mut world.command("play noughts --timeout 2"));
    play.out.until("X> ");
    world.kill_engine();
    play.err.until("is lost");
    play.enter("a1\nb1\na2\nb2\na3");
    world.restart_engine();
    assert!(play.end().ok().contains("X wins"));
}

#[test]
fn a_watch_resumes_with_no_gap_or_repeat() {
    let mut world = World::new();
    let (id, _) = world.create("noughts");
    let mut watch = world.spawn(&format!("watch {id} --after 0 --timeout 60"));
    world.run(&format!("move {id} b2")).ok();
    watch.out.until("plays b2");
    world.kill_engine();
    watch.err.until("is lost");
    world.restart_engine();
    world.run(&format!("resign {id}")).ok();
    assert!(watch.end().ok().starts_with("X plays b2\nO resigns.\n"));
}

#[test]
fn a_script_waits_for_a_restart_but_not_for_ever() {
    let mut world = World::new();
    let (id, _) = world.create("noughts");
    world.kill_engine();
    world.run("games").failed(6, "parlor-engine serve");
    world.run(&format!("move {id} b2 --timeout 200ms")).failed(6, "no engine answers");
    assert!(world.run("list").ok().contains("No answer from"));

    let mut patient = world.spawn(&format!("move {id} b2 --timeout 60"));
    patient.err.until("Retrying");
    world.restart_engine();
    assert!(patient.end().ok().contains("O to move"));
}

#[test]
fn a_silent_server_is_given_up_on() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let line = format!("games --timeout 200ms --server {}", silent.local_addr().unwrap());
    World::new().run(&line).failed(6, "did not answer in time");
}

#[test]
fn a_create_whose_reply_is_lost_makes_one_session() {
    let world = World::new();
    let relay = relay_that_loses(b"Marker", world.address.clone());
    let created = world.run(&format!("new noughts --public --name Marker --server {relay}"));
    assert!(created.err.contains("is lost"), "{created:?}");
    let id = created.ok();
    let page = world.run("list --public --json").json();
    assert_eq!(page["sessions"].as_array().unwrap().len(), 1);
    assert_eq!(page["sessions"][0]["id"], id.trim());
}

/// Relays to the engine, but cuts the first connection at the reply that holds `marker`.
fn relay_that_loses(marker: &'static [u8], engine: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for is_first in [true, false] {
            let (mut client, _) = listener.accept().unwrap();
            let mut engine = TcpStream::connect(&engine).unwrap();
            let (mut from, mut to) = (client.try_clone().unwrap(), engine.try_clone().unwrap());
            thread::spawn(move || io::copy(&mut from, &mut to));
            let mut buffer = vec![0; 1 << 16];
            while let Ok(length @ 1..) = engine.read(&mut buffer) {
                let reply = &buffer[..length];
                let is_lost = is_first && reply.windows(marker.len()).any(|it| it == marker);
                if is_lost || client.write_all(reply).is_err() {
                    break;
                }
            }
            client.shutdown(Shutdown::Both).ok();
        }
    });
    address
}
