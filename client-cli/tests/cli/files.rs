//! The files that hold tokens.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use data_encoding::{BASE64, HEXLOWER};
use serde_json::Value;

use crate::world::World;

#[test]
fn tokens_are_private_and_never_printed() {
    let world = World::new();
    let played = world.spawn("play noughts --json").feed(b"b2\nquit").ok();
    let listed = world.run("list --json").json();
    let id = listed["sessions"][0]["id"].as_str().unwrap();
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(&world.home()), mode(&world.home().join("sessions"))], [0o700; 2]);
    assert_eq!(mode(&world.file_of(id)), 0o600);

    let shown = format!("{played}{listed}{}{}", world.session(id), world.run("resume").out);
    let record = world.record_of(id);
    for token in [&record["owner_token"], &record["seats"]["0"]["token"]] {
        assert!(!shown.contains(token.as_str().unwrap()));
    }
}

#[test]
fn the_commitment_and_each_seats_entropy_are_kept() {
    let world = World::new();
    let (id, invite) = world.create("noughts --invite");
    world.run(&format!("join {invite} --no-play")).ok();
    world.run(&format!("move {id} nonsense")).failed(2, "");
    for command in ["move ID b2", "move ID a1", "move ID c3", "resign ID"] {
        world.run(&command.replace("ID", &id)).ok();
    }

    let hex =
        |sent: &Value| HEXLOWER.encode(&BASE64.decode(sent.as_str().unwrap().as_bytes()).unwrap());
    let log = world.run(&format!("watch {id} --after 0 --json")).ok();
    let steps = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let acts =
        steps.filter_map(|it| it["event"].get("joined").or(it["event"].get("moved")).cloned());
    let sent: Vec<_> = acts.map(|act| hex(&act["entropy"])).collect();
    let record = world.record_of(&id);
    let [first, second] = ["0", "1"].map(|seat| record["seats"][seat]["entropy"].as_str().unwrap());
    assert_eq!(sent, [second, first, "", ""]);
    assert!(first.len() == 32 && second.len() == 32 && first != second);
    assert_eq!(record["dice_commitment"], hex(&world.session(&id)["dice_commitment"]));
}

#[test]
fn nothing_is_created_or_joined_if_its_token_cannot_be_saved() {
    let world = World::new();
    let created = world.run_elsewhere("new noughts --invite --public --json").json();
    fs::create_dir_all(world.home().join("sessions/.lock")).unwrap();
    world.run("new noughts --public").failed(1, "cannot write");
    world.run(&format!("join {}", created["invite"].as_str().unwrap())).failed(1, "cannot write");

    let page = world.run("list --public --json").json();
    assert_eq!(page["sessions"].as_array().unwrap().len(), 1);
    assert_eq!(page["sessions"][0]["status"], "SESSION_STATUS_WAITING");
}

#[test]
fn a_damaged_file_is_named_and_left_alone() {
    let world = World::new();
    let (id, invite) = world.create("noughts --invite");
    let file = world.file_of(&id);
    let cut = fs::read(&file).unwrap()[..100].to_vec();
    fs::write(&file, &cut).unwrap();
    for line in [format!("show {id}"), format!("join {invite}"), "resume".into()] {
        world.run(&line).failed(1, &format!("{} is damaged", file.display()));
    }
    assert_eq!(fs::read(&file).unwrap(), cut);

    let (sound, _) = world.create("peg");
    let listed = world.run("list");
    listed.failed(1, "is damaged");
    assert!(listed.out.contains(&sound));
}
