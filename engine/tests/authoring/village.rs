//! An engine that plays Werewolf, and whose time stands still until a test moves it.

use std::fs;
use std::ops::Deref;
use std::time::Duration;

use parlor_core::time::{Clock, Timestamp};
use parlor_store::Location;
use tempfile::TempDir;

use crate::scripts::{WEREWOLF, script};
use crate::support::*;
use crate::toolchain::*;

/// The length of a night, and of a day.
pub const PHASE: Duration = Duration::from_secs(20);

pub const WOLF: &str = "Werewolf";

pub fn seat_of(roles: &[String], role: &str) -> usize {
    roles.iter().position(|it| it == role).unwrap()
}

pub struct Village {
    engine: InProcess,
    pub clock: Clock,
    _plugins: TempDir,
}

impl Village {
    /// Serves the game, and variants of it. Each has an id, and members that replace the game's own.
    pub async fn with_variants(variants: &[(&str, &str)]) -> Self {
        let (plugins, source) =
            (TempDir::new().unwrap(), fs::read_to_string(script(WEREWOLF)).unwrap());
        fs::write(plugins.path().join("werewolf.js"), &source).unwrap();
        for (id, members) in variants {
            let original = source.replace("export default {", "const game = {");
            let variant = format!("{original}export default {{ ...game, id: '{id}', {members} }};");
            fs::write(plugins.path().join(format!("{id}.js")), variant).unwrap();
        }
        let clock = Clock::manual(Timestamp(1_800_000_000_000));
        let store = "memory".parse::<Location>().unwrap().open(clock.clone()).await.unwrap();
        let folder = plugins.path().to_str().unwrap();
        let settings = [("plugins", folder), ("outage_after", "366d"), ("max_hint_rate", "1000")];
        let engine = InProcess::start(store, &settings).await;
        for id in variants.iter().map(|it| it.0).chain([WEREWOLF]) {
            wait_for_game(&engine, id).await;
        }
        Self { engine, clock, _plugins: plugins }
    }

    pub async fn new() -> Self {
        Self::with_variants(&[]).await
    }

    /// A new session, and the role that each seat was dealt.
    pub async fn deal(&self, request: pb::CreateSessionRequest) -> (Table, Vec<String>) {
        let seconds = PHASE.as_secs().to_string();
        let options = strings(&[("night", &seconds), ("day", &seconds)]);
        let table = self.create(pb::CreateSessionRequest { options, ..request }).await;
        let mut roles = Vec::new();
        for (seat, token) in table.tokens.iter().enumerate() {
            roles.push(view(&self.get(&table, token).await).roles[seat].name.clone());
        }
        (table, roles)
    }

    /// The name of the phase, which is empty once the game is over.
    pub async fn phase(&self, table: &Table) -> String {
        view(&self.get(table, "").await).phase.clone().unwrap_or_default().name
    }

    pub async fn until_phase_is_not(&self, table: &Table, name: &str) {
        eventually(&format!("{name} has ended"), async || self.phase(table).await != name).await;
    }

    /// Lets the whole length of the phase pass.
    pub async fn end_phase(&self, table: &Table) {
        let name = self.phase(table).await;
        self.clock.advance(PHASE);
        self.until_phase_is_not(table, &name).await;
    }
}

impl Deref for Village {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.engine
    }
}
