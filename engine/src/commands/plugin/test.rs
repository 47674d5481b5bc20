//! `parlor-engine plugin test`: runs a script's own tests.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use parlor_plugins::FileKind;

use super::source::{Source, engine_limits, file_name};

#[derive(Args)]
pub struct Arguments {
    /// The path of a game's script
    #[arg(value_name = "GAME")]
    game: PathBuf,
    /// The file of tests [default: NAME.test.js, beside NAME.js]
    tests: Option<PathBuf>,
}

pub fn run(Arguments { game, tests }: Arguments) -> Result<()> {
    // The path of the tests is enough to find the game.
    let (game, tests) = match (game_beside(&game), tests) {
        (Some(found), None) => (found, game),
        (_, tests) => (game.clone(), tests.unwrap_or_else(|| tests_beside(&game))),
    };
    ensure!(
        FileKind::of(&game) == Some(FileKind::Script),
        "{} is not a script: only a .js or .mjs file has tests that this tool runs",
        game.display()
    );
    let candidate = Source::from(game.clone()).candidate(&engine_limits()?)?;
    let source = (FileKind::Script.read(&tests))
        .with_context(|| format!("cannot read the tests in {}", tests.display()))?;
    // A game need not be playable to its end yet, so it is spared the engine's random game.
    let library =
        candidate.open_in_sandbox().with_context(|| format!("cannot load {}", game.display()))?;
    let report = (library.test(&file_name(&tests), &source))
        .with_context(|| format!("cannot load {}", tests.display()))?;
    writeln!(io::stdout(), "{}", report.text.trim_end())?;
    ensure!(report.failed == 0, "{} of the tests failed", report.failed);
    Ok(())
}

fn tests_beside(game: &Path) -> PathBuf {
    game.with_extension("test").with_added_extension(game.extension().unwrap_or_default())
}

fn game_beside(tests: &Path) -> Option<PathBuf> {
    let stem = tests.with_extension("");
    (stem.extension()? == "test").then_some(stem.with_extension(tests.extension()?))
}
