//! The two builds of `service/party.c`, a game with all the abilities that release 1 lacks.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

pub const PARTY: &str = "party";
pub const PENALTY: &str = "penalty";

/// A plugins folder that holds both.
pub static FOLDER: LazyLock<String> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("party");
    fs::create_dir_all(&folder).unwrap();
    // Another test binary may be reading the folder, so each file is replaced whole.
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    for game in [PARTY, PENALTY] {
        let name = format!("{game}.{}", env::consts::DLL_EXTENSION);
        let mut compiler = Command::new("cc");
        compiler.args(["-shared", "-fPIC", "-I../games/abi/include", "tests/service/party.c"]);
        compiler.args((game == PENALTY).then_some("-DPENALTY"));
        assert!(compiler.arg("-o").arg(scratch.path().join(&name)).status().unwrap().success());
        fs::rename(scratch.path().join(&name), folder.join(name)).unwrap();
    }
    folder.to_str().unwrap().to_owned()
});
