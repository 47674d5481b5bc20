//! The browser client's links, which `parlor` both prints and takes.

use parlor_proto::v1::GetSessionRequest;
use prost::Message;

use crate::c_games::party;
use crate::old_engines::behind_proxy;
use crate::process::Process;
use crate::world::World;

fn browser_link(world: &World, line: &str) -> String {
    world.run(&format!("{line} --json")).json()["browser_link"].as_str().unwrap().to_owned()
}

#[test]
fn a_browsers_links_join_watch_and_carry_on() {
    let mut world = World::keyed();
    let created = world.run("new noughts --invite --json").json();
    let id = created["session"]["id"].as_str().unwrap();
    let (origin, code) = (format!("http://{}", world.address), &created["invite_code"]);
    let invite = format!("{origin}/#/join/{id}/{}", code.as_str().unwrap());
    assert_eq!(created["browser_link"], invite);

    world.key.clear();
    let mut join = world.command_elsewhere("join --name Bob --no-play");
    Process::spawn(join.arg(format!("Play me at <{invite}>."))).feed(b"").ok();
    let watching = browser_link(&world, &format!("share {id}"));
    let watched = world.run(&format!("show {watching} --json")).json();
    assert_eq!(watched["session"].get("viewer_seat"), None);

    // A link with no secret opens what the account has saved.
    world.run(&format!("move {origin}/#/game/{id} b2")).ok();
    let bobs = world.run_elsewhere("resume --link").ok();
    assert!(bobs.starts_with(&format!("{origin}/#/seat/{id}/")), "{bobs}");
    let mut bob = world.spawn(&format!("join {bobs}"));
    bob.enter("a1");
    bob.out.until("Bob (O) plays a1");
    assert_eq!(world.session(id)["view"]["to_move"][0], 0);
    world.run(&format!("join {bobs} --name Cy")).failed(2, "has its name");
    world.run(&format!("resume {bobs} --seat 0")).failed(5, "not for that seat");
}

#[test]
fn one_link_holds_all_the_seats_at_a_keyboard() {
    let world = World::new();
    let (id, _) = world.create("noughts");
    let link = browser_link(&world, &format!("resume {id} --link"));
    let mut resume = world.command_elsewhere(&format!("resume {link}"));
    Process::spawn(&mut resume).feed(b"a1\nb1\na2\nb2\na3").ok();
    assert_eq!(world.session(&id)["winners"][0], 0);
}

#[test]
fn a_link_cannot_move_a_saved_session_to_another_server() {
    let world = World::new();
    let id = world.create_for_two("noughts");
    let bobs = world.run_elsewhere("resume --link").ok().replace("127.0.0.1", "localhost");
    let before = world.record_of(&id);
    world.run(&format!("join {bobs} --no-play")).failed(2, "you know that session from");
    assert_eq!(world.record_of(&id), before);
    world.run(&format!("join {bobs} --no-play --server {}", world.address)).ok();
}

#[test]
fn an_invite_cannot_either() {
    let world = World::new();
    let (id, invite) = world.create("pebbles --invite");
    let renamed = invite.replace("127.0.0.1", "localhost");
    world.run_elsewhere(&format!("join {invite} --no-play")).ok();

    let before = world.record_of(&id);
    world.run(&format!("join {renamed}x --no-play")).failed(5, "");
    assert_eq!(world.record_of(&id), before);

    // The account's own invite leads to its own engine, whatever address it has.
    let (id, invite) = world.create("pebbles --invite");
    let other = World::new();
    world.run(&format!("join {} --no-play", invite.replace(&world.address, &other.address))).ok();
    assert_eq!(world.record_of(&id)["seats"].as_object().unwrap().len(), 2);
}

#[test]
fn an_invite_may_have_another_name_for_a_saved_sessions_engine() {
    let world = party();
    let (id, invite) = world.create("party --seats 4 --invite");
    let renamed = invite.replace("127.0.0.1", "localhost");
    world.run_elsewhere(&format!("join {invite} --no-play")).ok();
    assert_eq!(world.run_elsewhere(&format!("join {renamed} --no-play --json")).json()["seat"], 2);

    // This is the file that a server would leave if it had only claimed the session's id.
    let mut record = world.record_of(&id);
    (record["dice_commitment"], record["invite_code"]) = ("00".into(), "".into());
    std::fs::write(world.file_of(&id), record.to_string()).unwrap();
    world.run(&format!("join {renamed} --no-play")).failed(2, "you know that session from");
    assert_eq!(world.session(&id)["seats"][3]["open"], true);
}

#[test]
fn a_links_server_cannot_answer_with_another_session() {
    let world = World::new();
    let (id, _) = world.create("noughts --invite --public");
    let before = world.record_of(&id);
    // It answers with the session that the invite's code names.
    let world = behind_proxy(world, |_, request| {
        let session_id = GetSessionRequest::decode(request).unwrap().seat_token;
        Ok(GetSessionRequest { session_id, ..Default::default() }.encode_to_vec())
    });
    let invite = format!("parlor://{}/{}/{id}", world.address, "a".repeat(20));
    world.run(&format!("join {invite} --no-play")).failed(1, "about another session");
    assert_eq!(world.record_of(&id), before);
}

#[test]
fn people_are_shown_the_link_and_scripts_get_the_same_lines_as_ever() {
    let world = World::new();
    let link = format!("http://{}/#/join/", world.address);
    assert_eq!(world.run("new noughts --invite").ok().lines().count(), 2);
    Process::on_screen(world.command("new noughts --invite")).out.until(&link);
    world.spawn("play noughts --invite").out.until(&link);
}

#[test]
fn an_engine_without_pages_gets_no_links() {
    let world = World::with(tempfile::tempdir().unwrap(), "--web=false");
    assert!(world.run("new noughts --invite --json").json()["browser_link"].is_null());
    assert!(!world.spawn("play noughts --invite").out.until("Waiting").contains("browser"));
    world.run("resume --link").failed(2, "serves no pages");
}
