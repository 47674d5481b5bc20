//! Runs every step of the tutorial in `docs/authors/new-game.md`.

#[path = "../../../client-cli/tests/cli/sibling.rs"]
mod sibling;

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::support::*;
use crate::toolchain::*;

const TUTORIAL: &str = include_str!("../../../docs/authors/new-game.md");

/// A reader who follows the tutorial, with one terminal for commands and one for the engine.
struct Reader {
    home: TempDir,
    /// The working directory of the first terminal.
    folder: PathBuf,
    /// The output of the last commands.
    printed: String,
    engine: Option<Process>,
}

impl Reader {
    async fn type_in(&mut self, script: &str) {
        let mut shell = shell(&self.folder, &format!("{script}\npwd"));
        shell.env("PARLOR_HOME", self.home.path().join("client"));
        if let Some(engine) = &self.engine {
            shell.env("PARLOR_SERVER", engine.address.to_string());
        }
        let printed = run_ok(&mut shell);
        let folder = printed.lines().last().unwrap();
        (self.folder, self.printed) = (folder.into(), printed.clone());
        if script.contains(" plugins/") {
            wait_for_game(&self.engine.as_ref().unwrap().client(), "last-stone").await;
        }
    }

    /// The engine gets a free port and a store of its own.
    fn start_engine(&mut self, block: &str) {
        let words = block.strip_prefix("$ parlor-engine ").unwrap().split_whitespace();
        let here =
            |word: &str| if word == "plugins" { self.folder.join(word) } else { word.into() };
        self.engine = Some(TestStore::sqlite().launch().args(words.map(here)).start());
    }

    fn edit(&self, diff: &str) {
        let lines = |mark| diff.lines().filter_map(move |line| line.strip_prefix(mark));
        let (name, hunks) = diff.strip_prefix("# ").unwrap().split_once('\n').unwrap();
        assert!(hunks.lines().all(|line| line.starts_with(['-', '+'])), "{diff}");
        let path = self.folder.join(name);
        let mut text = fs::read_to_string(&path).unwrap();
        for (old, new) in lines('-').zip(lines('+')) {
            assert_eq!(text.matches(old).count(), 1, "{old}");
            text = text.replace(old, new);
        }
        fs::write(path, text).unwrap();
    }
}

#[tokio::test]
async fn the_tutorial_leads_from_an_empty_folder_to_a_running_game() {
    sibling::build_beside(ENGINE, "parlor");
    let home = TempDir::new().unwrap();
    let folder = home.path().to_owned();
    let mut reader = Reader { home, folder, printed: String::new(), engine: None };
    for (language, block) in code_blocks(TUTORIAL) {
        match language {
            "sh" => reader.type_in(block).await,
            "console" => reader.start_engine(block),
            "diff" => reader.edit(block),
            "text" => assert!(reader.printed.contains(block), "{block}\n{}", reader.printed),
            _ => panic!("nothing follows a block of {language:?}"),
        }
    }
    assert!(reader.printed.contains("no stones are left"), "{}", reader.printed);
}
