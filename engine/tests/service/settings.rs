//! Where settings come from, and how bad ones are reported.

use std::os::unix::fs::PermissionsExt;

use crate::assert_says;
use crate::support::*;

fn on_a_free_port() -> Launch {
    Launch::bare().env("PARLOR_LISTEN", "0")
}

fn with_file(contents: impl AsRef<[u8]>) -> Launch {
    on_a_free_port().file("parlor.toml", contents).env("PARLOR_CONFIG", "parlor.toml")
}

/// Starts the engine, and returns the value of `store` that it used.
fn store_of(launch: &Launch) -> String {
    launch.start().log.wait_for("listening on").split_once("store=").unwrap().1.into()
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let file = with_file("store = 'sqlite:file.db'");
    let empty_variable = file.clone().env("PARLOR_STORE", "");
    let variable = file.clone().env("PARLOR_STORE", "sqlite:variable.db");
    let flag = variable.clone().args(["serve", "--store", "sqlite:flag.db"]);
    for (launch, winner) in [
        (file, "file.db"),
        (empty_variable, "file.db"),
        (variable, "variable.db"),
        (flag, "flag.db"),
    ] {
        assert_eq!(store_of(&launch), format!("sqlite:{winner}"));
        assert!(launch.path(winner).exists());
    }
}

#[test]
fn the_default_store_is_a_private_file_under_the_users_home() {
    let launch = on_a_free_port();
    let store = store_of(&launch);
    let file = std::path::Path::new(store.strip_prefix("sqlite:").unwrap());
    assert!(file.starts_with(launch.path("")) && file.ends_with("parlor/parlor.db"), "{store}");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_file_is_read_as_editors_save_it() {
    let text = "\u{feff}# Zoë's\r\nSTORE = \" sqlite:é.db \"\r\nDrain-Timeout = '1M'\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<u8> = text.chars().skip(1).map(|letter| letter as u8).collect();
    for contents in [text.into(), utf16, latin1] {
        assert_eq!(store_of(&with_file(contents)), "sqlite:é.db");
    }
}

#[test]
fn a_bad_setting_stops_start_up_with_its_name_and_source() {
    let variable = |name, value| on_a_free_port().env(name, value);
    let flag = |name, value| on_a_free_port().args([name, value]);
    for (launch, words) in [
        (with_file("lisen = 1"), &["lisen", "parlor.toml", "did you mean listen?"][..]),
        (with_file("drain_timeout = 10"), &["drain_timeout", "parlor.toml", "unit"]),
        (with_file("store = ['memory']"), &["store", "parlor.toml", "one value"]),
        (with_file("log = 'info'\nstore = memory"), &["parlor.toml", "line 2"]),
        (with_file("log = 'info'\nLOG = 'warn'"), &["log", "twice"]),
        (variable("PARLOR_STOR", "memory"), &["PARLOR_STOR", "did you mean store?"]),
        (variable("PARLOR_LISTEN", "127.0.0.1:99999"), &["PARLOR_LISTEN", "HOST:PORT"]),
        (variable("PARLOR_LOG", "wran"), &["PARLOR_LOG", "warn"]),
        (flag("--stor", "memory"), &["--stor", "--store"]),
        (flag("--store", "parlor.db"), &["--store", "sqlite:PATH"]),
        (flag("--plugins", "nowhere"), &["--plugins", "folder"]),
        (flag("--config", "nowhere.toml"), &["nowhere.toml"]),
    ] {
        assert_says(&launch.startup_error(), words);
    }
}

#[test]
fn the_variables_of_the_client_and_of_kubernetes_are_no_settings() {
    let launch = (TestStore::memory().launch())
        .env("PARLOR_SERVER", "127.0.0.1:1")
        .env("PARLOR_SERVICE_PORT", "1")
        .env("PARLOR_PORT", "tcp://127.0.0.1:1");
    assert_eq!(store_of(&launch), "memory");
}

#[test]
fn an_address_in_use_is_named() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let launch = TestStore::memory().launch().args(["--listen", &address]);
    assert_says(&launch.startup_error(), &[&address, "in use"]);
}
