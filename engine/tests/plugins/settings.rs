//! Parsing of the plugin settings.

use std::collections::BTreeMap;
use std::fs;

use parlor_engine::settings::{Settings, Sources};
use tempfile::NamedTempFile;

fn load(toml: &str) -> Result<Settings, String> {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, format!("store = 'memory'\n{toml}")).unwrap();
    let sources = Sources { file: Some(file.path().into()), ..Sources::default() };
    Settings::load(&sources).map_err(|error| format!("{error:#}"))
}

#[test]
fn pins_are_read_however_they_are_spaced_or_listed() {
    let pins = BTreeMap::from([("go".to_owned(), 1), ("nine-men".to_owned(), 3)]);
    for value in [
        "'go=1,nine-men=3'",
        "' Go = 1; NINE_MEN = 3, '",
        "'go=1 nine-men=3 go=1'",
        "['go=1', 'nine-men=3']",
        "{ go = 1, nine-men = 3 }",
    ] {
        assert_eq!(load(&format!("pinned_rules = {value}")).unwrap().plugins.pins, pins, "{value}");
    }
}

#[test]
fn a_mistake_is_refused_with_what_was_expected() {
    for (toml, advice) in [
        ("pinned_rules = 'go'", "GAME=VERSION"),
        ("pinned_rules = 'go=0'", "GAME=VERSION"),
        ("pinned_rules = 'go=1,Go=2'", "go is pinned to two versions"),
        ("trusted_plugins = 'libgo.so'", "not file names"),
        ("plugin_memory = 256", "16MiB at least"),
        ("plugin_total_memory = '16MiB'", "32MiB at least"),
        ("plugin_timeout = '0s'", "bad setting plugin_timeout"),
    ] {
        let refusal = load(toml).unwrap_err();
        assert!(refusal.contains(advice), "{refusal}");
    }
}

#[test]
fn the_default_total_memory_leaves_a_worker_its_whole_limit() {
    for (each, total) in [("16MiB", 384 << 20), ("1GiB", 1536 << 20)] {
        assert!(load(&format!("plugin_memory = '{each}'")).unwrap().plugins.total_memory >= total);
    }
}

#[test]
fn the_example_in_the_manual_is_valid() {
    let manual = include_str!("../../../docs/operators/plugins.md");
    let example = manual.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    let plugins = load(example).unwrap().plugins;
    assert_eq!(Vec::from_iter(plugins.trusted), ["connect-four"]);
    assert_eq!(plugins.pins["liars-dice"], 1);
}
