//! Builds games as their authors do, and serves them.

use std::env::consts::{DLL_EXTENSION, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use crate::support::*;

pub const CHESS: &str = "chess";
pub const CONNECT_FOUR: &str = "connect-four";
pub const HEARTS: &str = "hearts";
pub const LIARS_DICE: &str = "liars-dice";
pub const ROCK_PAPER_SCISSORS: &str = "rock-paper-scissors";

pub const ENGINE: &str = env!("CARGO_BIN_EXE_parlor-engine");

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// Runs a command, asserts that it succeeds, and returns its standard output.
#[track_caller]
pub fn run_ok(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?}: {}\n{out}{err}", output.status);
    out.into()
}

pub fn assert_conforms(library: &Path) {
    // Fewer games than usual, since nothing here is optimised.
    run_ok(Command::new(ENGINE).args(["plugin", "check", "--games=8"]).arg(library));
}

/// A shell in an author's folder, with Parlor's programs on its path and no network for Cargo.
pub fn shell(folder: &Path, script: &str) -> Command {
    let programs = Path::new(ENGINE).parent().unwrap().display();
    let mut shell = Command::new("sh");
    shell.args(["-euc", script]).current_dir(folder);
    shell.env("PATH", format!("{programs}:{}", env::var("PATH").unwrap()));
    shell.env("CARGO_NET_OFFLINE", "true").env_remove("CARGO_TARGET_DIR");
    shell
}

/// The fenced blocks of a page, each with its language.
pub fn code_blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// Builds the Rust examples, the SDK and the ABI once, and returns the folder of their libraries.
pub fn rust_builds() -> &'static Path {
    static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("examples");
        let games = ["abi", "sdk", CHESS, HEARTS, LIARS_DICE, ROCK_PAPER_SCISSORS];
        run_ok(
            Command::new(env!("CARGO"))
                .args(["build", "--offline", "--locked", "--target-dir"])
                .arg(&target)
                .args(games.map(|name| format!("--package=parlor-{name}"))),
        );
        target.join("debug")
    });
    &BUILT
}

pub fn rust_example(id: &str) -> PathBuf {
    rust_builds().join(format!("libparlor_{}{DLL_SUFFIX}", id.replace('-', "_")))
}

/// Compiles Rust that uses `parlor_sdk` or `parlor_abi`.
pub fn rustc(source: &Path, output: &Path) -> Command {
    let mut rustc = Command::new("rustc");
    rustc.arg("--edition=2024").arg(source).arg("-o").arg(output);
    rustc.arg("-L").arg(rust_builds().join("deps"));
    for name in ["parlor_abi", "parlor_sdk"] {
        rustc.arg(format!("--extern={name}={}/lib{name}.rlib", rust_builds().display()));
    }
    rustc
}

/// Compiles C99, with no warning allowed.
pub fn cc(source: &Path, output: &Path) -> Command {
    let mut cc = Command::new("cc");
    cc.args(["-std=c99", "-pedantic", "-Wall", "-Werror"]).arg(source).arg("-o").arg(output);
    cc
}

pub fn library_in(folder: &Path, name: &str) -> PathBuf {
    folder.join(name).with_extension(DLL_EXTENSION)
}

/// An engine with these files in its plugins folder.
pub fn launch_with(libraries: &[&Path]) -> Process {
    let launch = TestStore::memory().launch().args(["--plugins", "plugins"]);
    let add = |launch: Launch, library: &&Path| {
        let name = Path::new("plugins").join(library.file_name().unwrap());
        launch.file(name, fs::read(library).unwrap())
    };
    libraries.iter().fold(launch, add).start()
}

pub async fn wait_for_game(client: &Client, id: &str) {
    let request = || pb::GetGameRequest { game_id: id.into() };
    eventually(&format!("{id} is loaded"), async || client.call(request()).await.is_ok()).await;
}

/// An engine that plays the game in this library.
pub async fn serve(id: &str, library: &Path) -> (Process, Client) {
    let engine = launch_with(&[library]);
    let client = engine.client();
    wait_for_game(&client, id).await;
    (engine, client)
}

/// A public session whose seats the caller holds.
pub fn session_at(game: &str, seats: usize, position: &str) -> pb::CreateSessionRequest {
    let request = open_seats(game, &vec![false; seats]);
    pb::CreateSessionRequest { position: position.into(), public: true, ..request }
}

/// The winners, the points and the reason.
pub fn result(session: &pb::Session) -> (&[u32], &[i32], &str) {
    let result = view(session).result.as_ref().expect("the game is over");
    (&result.winners, &result.points, &result.reason)
}
