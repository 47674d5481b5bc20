//! Runs the commands in the manual's page about the plugin tools.

use std::env;
use std::path::Path;
use std::process::Command;

use crate::tool::{CommandOutput, ENGINE};

pub const MANUAL: &str = include_str!("../../../docs/authors/plugin-tools.md");

/// A `sh` block is run, and a `text` block right after one is what it prints.
#[test]
fn the_manuals_commands_run_and_print_what_it_shows() {
    let programs = Path::new(ENGINE).parent().unwrap().display();
    let path = format!("{programs}:{}", env::var("PATH").unwrap());
    let scripts: Vec<_> = MANUAL.split("```sh\n").skip(1).collect();
    assert!(scripts.len() >= 4);
    for (script, rest) in scripts.iter().map(|it| it.split_once("```\n").unwrap()) {
        let out =
            CommandOutput::of(Command::new("sh").args(["-euc", script]).env("PATH", &path)).ok();
        if let Some(shown) = rest.trim_start().strip_prefix("```text\n") {
            assert_eq!(out, shown.split_once("```").unwrap().0, "{script}");
        }
    }
}
