//! Runs the games, tests and commands in `docs/authors/javascript.md`.

use std::fs;

use tempfile::TempDir;

use crate::toolchain::*;

const MANUAL: &str = include_str!("../../../docs/authors/javascript.md");
const FILES: [&str; 4] =
    ["last-stone.js", "last-stone.test.js", "high-card.js", "high-card.test.js"];

fn blocks(language: &str) -> Vec<&'static str> {
    code_blocks(MANUAL).filter(|(kind, _)| *kind == language).map(|(_, code)| code).collect()
}

#[test]
fn the_manuals_games_pass_their_tests_and_the_kit() {
    let folder = TempDir::new().unwrap();
    assert_eq!(blocks("js").len(), FILES.len());
    for (name, code) in FILES.into_iter().zip(blocks("js")) {
        fs::write(folder.path().join(name), code).unwrap();
    }
    let output = run_ok(&mut shell(folder.path(), &blocks("sh").concat()));
    assert_eq!(output.matches("1 passed, 0 failed").count(), 2, "{output}");
}

#[test]
fn the_kit_passes_secrets_without_a_sample_and_says_what_it_could_not_check() {
    let folder = TempDir::new().unwrap();
    let game =
        blocks("js")[0].replace("  play(", "  view: (state) => ({ mover: state.mover }),\n  play(");
    fs::write(folder.path().join("game.js"), game).unwrap();
    let command = "parlor-engine plugin check game.js --games 2 2>&1";
    let output = run_ok(&mut shell(folder.path(), command));
    assert!(output.contains("leaks were not looked for"), "{output}");
}

#[test]
fn the_kit_finds_a_counter_in_a_closure() {
    let folder = TempDir::new().unwrap();
    let counter = "const tick = (() => { let count = 0; return () => ++count; })();\n";
    let game = blocks("js")[0].replace("1 - seat;", "tick() % 50 === 0 ? seat : 1 - seat;");
    fs::write(folder.path().join("game.js"), [counter, &game].concat()).unwrap();
    let output = run_ok(&mut shell(folder.path(), "! parlor-engine plugin check game.js 2>&1"));
    assert!(output.contains("keeps something between calls"), "{output}");
}
