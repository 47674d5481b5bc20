//! Rules that run on the caller's own thread.

use async_trait::async_trait;

use super::Library;
use crate::rules::{Description, Exploration, Played, Rules, RulesError, Script, State, Viewer};

pub struct InProcess(pub Library);

#[async_trait]
impl Rules for InProcess {
    fn description(&self) -> &Description {
        self.0.description()
    }

    async fn play(&self, script: Script) -> Result<Played, RulesError> {
        self.0.play(&script)
    }

    async fn explore(&self, script: Script) -> Result<Exploration, RulesError> {
        self.0.explore(&script)
    }

    async fn draw(&self, state: State, viewer: Viewer) -> Result<String, RulesError> {
        self.0.draw(&state, viewer)
    }
}
