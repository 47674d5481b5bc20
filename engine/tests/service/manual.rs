//! The README and the pages on the API, keys, dice and settings, run as they are written.

#[path = "../../../client-cli/tests/cli/sibling.rs"]
mod sibling;

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::assert_says;
use crate::support::*;

pub fn page(path: &str) -> String {
    fs::read_to_string(Path::new("..").join(path)).unwrap()
}

pub fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// Runs `script` with the workspace's programs on PATH, and this engine at the default address.
fn shell(engine: &Process, script: &str) -> Command {
    let client = sibling::build_beside(env!("CARGO_BIN_EXE_parlor-engine"), "parlor");
    let programs = client.parent().unwrap();
    let address = engine.address.to_string();
    let mut shell = Command::new("bash");
    shell.args(["-euo", "pipefail", "-c", &script.replace("127.0.0.1:50051", &address)]);
    shell.env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()));
    shell.env("PARLOR_SERVER", address).env("PARLOR_HOME", engine.launch.path("client"));
    shell.current_dir(engine.launch.path(""));
    shell
}

fn output_of(engine: &Process, script: &str) -> String {
    let output = shell(engine, script).output().unwrap();
    assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs grpcurl and jq"]
fn grpcurl_plays_the_api_pages_game_by_reflection_alone() {
    let engine = TestStore::sqlite().launch().start();
    let script: String = blocks(&page("docs/backend/api.md"), "sh").collect();
    assert!(!script.contains("-proto"));
    let said =
        ["parlor.v1.SessionService", "24/13", ".../xxx/oo. o", r#""finished":{"winners":[0]"#];
    assert_says(&output_of(&engine, &script), &said);
}

#[test]
#[ignore = "needs grpcurl"]
fn the_security_pages_key_is_made_used_and_rotated() {
    let launch = TestStore::memory().launch().file("keys.txt", "");
    let engine = launch.args(["--api-keys", "keys.txt"]).start();
    let page = page("docs/operators/security.md");
    let mut scripts = blocks(&page, "sh");
    output_of(&engine, scripts.next().unwrap());
    engine.log.wait_for("reloaded api_keys");
    assert_says(&output_of(&engine, &scripts.collect::<String>()), &["ownerToken", "acme"]);
}

#[test]
#[ignore = "needs curl and jq"]
fn the_lists_pages_player_is_told_of_her_turn() {
    let launch = TestStore::memory().launch().file("keys.txt", "");
    let make = Launch::bare().args(["keys", "create", "acme", "--api-keys"]);
    let key = make.args([launch.path("keys.txt")]).command().output().unwrap().stdout;
    let engine = launch.args(["--api-keys", "keys.txt"]).start();
    let script: String = blocks(&page("docs/backend/lists-and-feed.md"), "sh").collect();
    let script = format!("KEY={}{script}", String::from_utf8(key).unwrap());
    let said = [r#""noughts-and-crosses","deadline":"2"#, "turn 2: tell ann", "0 more"];
    assert_says(&output_of(&engine, &script), &said);
}

#[test]
#[ignore = "needs curl and jq"]
fn the_moderation_pages_game_is_awarded() {
    let engine = TestStore::memory().launch().start();
    let script: String = blocks(&page("docs/backend/moderation.md"), "sh").collect();
    let said = [r#"{"remaining":"360s"}"#, "true", r#"{"winners":[1],"endReason":"outside help"}"#];
    assert_says(&output_of(&engine, &script), &said);
}

#[test]
#[ignore = "needs curl and jq"]
fn the_reviews_page_shows_what_its_commands_print() {
    let (engine, page) = (TestStore::memory().launch().start(), page("docs/backend/reviews.md"));
    let script: String = blocks(&page, "sh").collect();
    assert_eq!(output_of(&engine, &script), blocks(&page, "json").collect::<String>());
}

#[test]
fn the_dice_pages_session_is_exported_and_verified() {
    let engine = TestStore::memory().launch().start();
    let script: String = blocks(&page("docs/backend/dice.md"), "sh").collect();
    assert_says(&output_of(&engine, &script), &["ok: ", "from the commitment"]);
}

#[test]
fn the_readmes_commands_run() {
    let engine = TestStore::sqlite().launch().start();
    let ci = page(".ci/steps/50-test") + &page(".ci/builds/20-quick-start");
    for script in blocks(&page("README.md"), "sh") {
        // Cargo cannot build while it tests, so CI runs these.
        match script.strip_prefix("cargo ") {
            Some(rest) => {
                assert_says(&ci, &[&format!("cargo {}", rest.replace("--release", "").trim())])
            }
            None => drop(output_of(&engine, script)),
        }
    }
}

#[test]
fn the_readmes_two_players_meet_at_the_table() {
    let engine = TestStore::sqlite().launch().start();
    let (readme, mut invite, mut players) = (page("README.md"), String::new(), Vec::new());
    for line in blocks(&readme, "console").next().unwrap().lines() {
        let command = line.strip_prefix("$ ").unwrap().replace("INVITE", &invite);
        let mut player = shell(&engine, &format!("exec {command}"));
        let mut player = player.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let screen = Log::follow(player.stdout.take().unwrap());
        if command.contains("--invite") {
            invite = screen.wait_for("parlor join ").split_once("parlor join ").unwrap().1.into();
        }
        players.push((player, screen));
    }
    let boards: Vec<_> =
        players.iter().map(|(_, screen)| screen.wait_for("numbered for")).collect();
    for (mut player, _) in players {
        player.kill().unwrap();
        player.wait().unwrap();
    }
    assert!(boards[0].contains("White") && boards[1].contains("Black"), "{boards:?}");
}

#[test]
fn the_manual_has_a_row_for_every_setting_with_its_default() {
    let page = page("docs/operators/settings.md") + &page("docs/operators/limits.md");
    let is_documented = |name: &str, default: &str| {
        let default = if default.is_empty() { String::new() } else { format!(" `{default}` |") };
        page.contains(&format!("\n| `{name}` |{default}"))
    };
    let missing = parlor_engine::settings::specs().filter(|it| !is_documented(it.name, it.default));
    assert_eq!(missing.map(|spec| spec.name).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_settings_pages_file_starts_an_engine() {
    let page = page("docs/operators/settings.md");
    let file = blocks(&page, "toml").next().unwrap();
    let launch = Launch::bare().file("parlor.toml", file);
    let engine = launch.args(["--config", "parlor.toml", "--listen", "0"]).start();
    assert!(engine.launch.path("data/parlor.db").exists());
}
