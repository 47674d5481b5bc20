#![no_main]

use std::sync::LazyLock;

use parlor_engine::settings::{Settings, Sources};
use parlor_plugins::Catalogue;
use parlor_sessions::record::Record;
use tokio::runtime::{Builder, Runtime};

static GAMES: LazyLock<(Runtime, Catalogue)> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().enable_all().build().unwrap();
    let flags = vec![("store".into(), "memory".into())];
    let settings = Settings::load(&Sources { flags, ..Sources::default() }).unwrap();
    let games = runtime.block_on(Catalogue::without_sessions(settings.plugins)).unwrap();
    (runtime, games)
});

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let Ok(record) = Record::read(file) {
        _ = GAMES.0.block_on(record.verify(&GAMES.1.registry()));
    }
});
