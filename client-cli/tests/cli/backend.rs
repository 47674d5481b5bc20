//! What an API key can do: acting as a seat, players' ids, lists, the feed and erasure.

use serde_json::Value;

use crate::process::Process;
use crate::world::World;

fn ids(world: &World, flags: &str) -> Vec<String> {
    let page = world.run(&format!("list --tenant --json {flags}")).json();
    let id = |session: &Value| session["id"].as_str().unwrap().to_owned();
    page["sessions"].as_array().unwrap().iter().map(id).collect()
}

#[test]
fn a_key_acts_as_a_seat_with_no_token() {
    let world = World::keyed();
    let (id, _) = world.create("noughts");
    let run = |line: &str| world.run_elsewhere(&line.replace("ID", &id));
    run("move ID b2 --as-seat 1").failed(3, "");
    for _repeat in 0..2 {
        assert_eq!(
            run("move ID b2 --as-seat 0 --request-id a --json").json()["session"]["viewer_seat"],
            0
        );
    }
    run("offer ID draw --as-seat 0").ok();
    run("decline ID --as-seat 1").ok();
    let play = Process::spawn(&mut world.command_elsewhere(&format!("resume {id} --as-seat 1")));
    assert!(play.feed(b"resign\n").ok().contains("O resigns."));
    assert_eq!(run("rematch ID --as-seat 0 --no-play --json").json()["seats"][0], 1);
    run("rematch ID --as-seat 1 --decline").ok();

    // The saved token outlives acting as its seat.
    world.run(&format!("rematch {id} --as-seat 0")).failed(3, "");
    assert_ne!(world.record_of(&id)["seats"]["0"]["token"], "");
    let mut keyless = world.command(&format!("show {id} --as-seat 0"));
    Process::spawn(keyless.env_remove("PARLOR_KEY")).end().failed(5, "--as-seat needs");
}

#[test]
fn lists_take_statuses_orders_and_times() {
    let world = World::keyed();
    let (slow, _) = world.create("noughts --clock 2h --player-id ann --player-id bob");
    let (quick, _) = world.create("noughts --clock 1h");
    let (waiting, invite) = world.create("noughts --invite");
    assert_eq!(ids(&world, "--status active,waiting --order deadline"), [&*quick, &slow, &waiting]);
    world.run(&format!("join {invite} --no-play --player-id bob")).ok();
    world.run(&format!("offer {slow} draw")).ok();
    assert_eq!(ids(&world, "--order updated --player-id bob"), [&*slow, &waiting]);
    assert_eq!(ids(&world, "--player-id bob --players-answer"), [&*slow]);
    let made = world.session(&quick)["create_time"].as_str().unwrap().to_owned();
    assert_eq!(ids(&world, &format!("--from 2020-01-01 --until {made}")), [&*slow]);
    world.run("list --tenant --from yesterday").failed(2, "2026-03-01");
    let table = world.run("list --tenant").ok();
    assert!(table.contains("X to move, by 2") && table.contains("O to answer an offer"), "{table}");
}

#[test]
fn the_feed_goes_on_from_its_cursor() {
    let world = World::keyed();
    let start = world.run("changes --from-now --json").json();
    let waiting =
        world.spawn(&format!("changes --wait 60 --cursor {}", start["cursor"].as_str().unwrap()));
    let (id, _) = world.create("noughts");
    let out = waiting.end().ok();
    assert!(out.contains(&id) && out.contains("To go on, give --cursor "), "{out}");
}

#[test]
fn an_erased_player_leaves_the_games_behind() {
    let world = World::keyed();
    let (id, _) = world.create("noughts --name Ann --name Bob --player-id ann --player-id bob");
    world.run(&format!("adjudicate {id} --draw")).ok();
    world.run("erase-player ann").ok();
    let record = world.run(&format!("export {id}")).ok();
    assert!(record.contains("Bob") && !record.contains("Ann"), "{record}");
    assert_eq!(ids(&world, "--player-id ann"), [""; 0]);
}
