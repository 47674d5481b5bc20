//! The bundled games and one with phases, run so that they depend on no other thread and on no real time.

use std::env::consts::DLL_EXTENSION;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use async_trait::async_trait;
use parlor_core::registry::{Build, Registry};
use parlor_core::rules::{Answer, Call, Description, Rules, RulesError};
use parlor_plugins::Library;

use crate::party_builds::{FOLDER, PARTY};

pub const BACKGAMMON: &str = "backgammon";
pub const NOUGHTS: &str = "noughts-and-crosses";
pub const PEBBLES: &str = "pebbles-and-pits";
pub const PEGS: &str = "peg-solitaire";

pub const SEARCH_TIME: Duration = Duration::from_millis(20);

pub fn registry() -> Arc<Registry> {
    static REGISTRY: LazyLock<Arc<Registry>> = LazyLock::new(|| {
        let folder = tempfile::tempdir().unwrap();
        let builds = [BACKGAMMON, NOUGHTS, PEBBLES, PEGS, PARTY].map(|game| {
            let path = folder.path().join(game);
            match parlor_engine::bundled(game) {
                Ok(library) => std::fs::write(&path, library).unwrap(),
                Err(_) => {
                    _ = std::fs::copy(format!("{}/{game}.{DLL_EXTENSION}", *FOLDER), &path).unwrap()
                }
            }
            let rules = Arc::new(Inline(Library::open(&path, game).unwrap()));
            Build { rules, is_present: true, sessions: Default::default() }
        });
        let registry = Registry::default();
        registry.publish(builds.into_iter());
        Arc::new(registry)
    });
    REGISTRY.clone()
}

struct Inline(Library);

#[async_trait]
impl Rules for Inline {
    fn description(&self) -> &Description {
        self.0.description()
    }

    async fn call(&self, mut call: Call) -> Result<Answer, RulesError> {
        if let Call::Suggest { params, .. } | Call::JudgeEnding { params, .. } = &mut call {
            // A search measures real time, so it must end by its level's amount of work instead.
            params.time = Duration::from_secs(3600);
            tokio::time::sleep(SEARCH_TIME).await;
        }
        self.0.answer(&call)
    }
}
