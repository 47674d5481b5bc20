//! The author's tools run a game as the engine does, and refuse what it refuses.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::builds::{c_library, needy};
use crate::host::*;
use crate::scripts::{SOURCE, THROW, edited};
use crate::support::*;

/// A game's file in a folder of its own.
struct Game {
    folder: TempDir,
    name: &'static str,
}

impl Game {
    fn new(name: &'static str, contents: impl AsRef<[u8]>) -> Self {
        let game = Self { folder: TempDir::new().unwrap(), name };
        game.add(name, contents);
        game
    }

    fn add(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.folder.path().join(name), contents).unwrap();
    }

    /// Returns whether the tool succeeded, and all that it printed.
    fn run(&self, words: &str) -> (bool, String) {
        let (mut words, mut command) =
            (words.split(' '), Command::new(env!("CARGO_BIN_EXE_parlor-engine")));
        command.args(["plugin", words.next().unwrap(), self.name]).args(words);
        let temporary = TempDir::new().unwrap();
        let output =
            command.current_dir(&self.folder).env("TMPDIR", temporary.path()).output().unwrap();
        if output.status.code().is_some() {
            assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0, "it leaves files behind");
        }
        (
            output.status.success(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }

    #[track_caller]
    fn prints(&self, words: &str, succeeds: bool, texts: &[&str]) -> String {
        let (succeeded, printed) = self.run(words);
        assert!(
            succeeded == succeeds && texts.iter().all(|it| printed.contains(it)),
            "{words}: {printed}"
        );
        printed
    }
}

const TOOLS: [&str; 5] =
    ["info", "check --games 2", "perft", "bench --time 30ms", "duel random --games 2"];

/// Asserts that the engine skips the game for this cause, and that every tool says the same.
fn is_refused_alike(name: &'static str, contents: &[u8], cause: &str, printed: &str) {
    let engine = empty_host(&TestStore::memory()).file(format!("plugins/{name}"), contents).start();
    let line = engine.log.wait_for("skipped a plugin");
    let words = line.split_once("skipped a plugin: ").unwrap().1.split(" file=").next().unwrap();
    assert!(words.contains(cause), "{line}");
    let game = Game::new(name, contents);
    for tool in TOOLS {
        assert!(!game.prints(tool, false, &[words, printed]).contains('\x1b'));
    }
}

fn has_landlock() -> bool {
    !host(&TestStore::memory(), &needy(&[])).start().log.text().contains("Landlock off")
}

/// Defines a file that anyone outside the sandbox can read.
const WORDS: &str = concat!("-DWORDS=\"", env!("CARGO_MANIFEST_DIR"), "/Cargo.toml\"");

#[test]
fn a_library_that_reads_a_file_as_it_loads_is_refused() {
    if has_landlock() {
        let library = needy(&[WORDS, "-DON_LOAD=read_words()"]);
        is_refused_alike("game.so", &library, "code to open a file", "no \\u{1b}[2Jwords");
    }
}

#[test]
fn a_library_that_reads_a_file_in_a_move_is_refused() {
    let library = needy(&[WORDS, "-DON_MOVE=read_words()"]);
    is_refused_alike("game.so", &library, "code to open a file", "words");
}

#[test]
fn a_library_that_starts_a_thread_is_refused() {
    let library = needy(&["-DON_MOVE=start_thread()"]);
    is_refused_alike("game.so", &library, "code to start a thread", "thread");
}

#[test]
fn a_library_that_links_outside_the_system_folders_is_refused() {
    if has_landlock() {
        let source = Game::new("helper.c", "void helper(void) {}");
        let folder = source.folder.path().display();
        source.add("libhelper.so", c_library(&format!("{folder}/helper.c"), &[]));
        let link = format!("-Wl,-rpath,{folder},-L{folder}");
        let library = needy(&["-DON_MOVE=helper()", &link, "-lhelper"]);
        is_refused_alike("game.so", &library, "link this one statically", "libhelper.so");
    }
}

#[test]
fn a_file_read_that_the_smoke_test_misses_fails_in_the_tools() {
    let game = Game::new("game.so", needy(&[WORDS, "-DON_SEAT_BOARD=read_words()"]));
    game.prints("info", true, &["connect-four"]);
    game.prints("check", false, &["write_board(seat", "code to open a file", "words"]);
    game.prints("bench --time 30ms", false, &["words"]);
}

#[test]
fn the_check_gives_a_game_as_much_memory_as_a_worker_does() {
    let reserving = |size| Game::new("game.so", needy(&[&format!("-DON_LOAD=reserve({size})")]));
    reserving(230).prints("check --games 2", true, &[]);
    reserving(270).prints("check --games 2", false, &["FAILED", "memory"]);
}

#[test]
fn the_check_shows_only_the_start_and_end_of_much_output() {
    let game = Game::new("game.so", needy(&["-DON_LOAD=chatter()"]));
    let texts = ["line 0\n", "[4800 lines are left out]", "line 4999\n"];
    assert!(game.prints("check --games 1", true, &texts).lines().count() < 210);
}

#[test]
fn every_tool_takes_a_script() {
    let source =
        edited("  freeText: true,\n", "").replace("position: (state) => String(state.stones),", "");
    let game = Game::new("stones.js", source);
    let results =
        ["id:             stones", "ok: stones", "depth 3: 8", "random playouts", "0 drawn"];
    for (tool, result) in TOOLS.into_iter().zip(results) {
        game.prints(tool, true, &[result]);
    }
}

#[test]
fn a_broken_script_is_refused_by_file_and_line() {
    let always_throws = edited("move === \"boom\"", "move");
    is_refused_alike("stones.js", always_throws.as_bytes(), THROW, "a secret");
}

#[test]
fn a_scripts_tests_are_found_beside_it_and_decide_the_exit_code() {
    let game = Game::new("stones.js", SOURCE);
    game.prints("test", false, &["cannot read the tests in stones.test.js"]);
    let test = |left| {
        format!(
            "export default {{ 'two are taken'(t) {{\n\
             const table = t.start(); table.play(0, '2'); t.equal(table.state.stones, {left}); }} }};"
        )
    };
    game.add("stones.test.js", test(8));
    game.prints("test", true, &["two are taken"]);
    game.add("other.js", test(7));
    game.prints("test other.js", false, &["other.js:2", "1 of the tests failed"]);
}
