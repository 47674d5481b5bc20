//! Rules that run in the engine's own process.

use std::sync::Arc;

use async_trait::async_trait;
use parlor_core::rules::{Answer, Call, Description, Hosting, Rules, RulesError};

use super::library_cache::CachedLibrary;
use super::{Library, LoadError, count_fault, priority};

pub(crate) struct InProcess {
    library: Arc<Library>,
    game: Description,
}

impl InProcess {
    pub(crate) fn open(copy: &CachedLibrary, hosting: Hosting) -> Result<Self, LoadError> {
        let library = Arc::new(Library::open(&copy.path, &copy.digest)?);
        Ok(Self { game: Description { hosting, ..library.description().clone() }, library })
    }
}

#[async_trait]
impl Rules for InProcess {
    fn description(&self) -> &Description {
        &self.game
    }

    async fn call(&self, call: Call) -> Result<Answer, RulesError> {
        let outcome = if call.is_search() {
            let library = self.library.clone();
            priority::in_background(move || library.answer(&call)).await?
        } else {
            // A replay may make thousands of calls that never wait, so let other tasks run.
            tokio::task::coop::consume_budget().await;
            self.library.answer(&call)
        };
        count_fault(self.description(), outcome)
    }
}
