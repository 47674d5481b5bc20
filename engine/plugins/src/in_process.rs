//! Rules that run in the engine's own process.

use std::sync::Arc;

use async_trait::async_trait;
use parlor_core::rules::{Answer, Call, Description, Rules, RulesError};

use super::library_cache::CachedLibrary;
use super::{Library, LoadError, count_fault, priority};

pub(crate) struct InProcess(Arc<Library>);

impl InProcess {
    pub(crate) fn open(copy: &CachedLibrary) -> Result<Self, LoadError> {
        Library::open(&copy.path, &copy.digest).map(Arc::new).map(Self)
    }
}

#[async_trait]
impl Rules for InProcess {
    fn description(&self) -> &Description {
        self.0.description()
    }

    async fn call(&self, call: Call) -> Result<Answer, RulesError> {
        let outcome = if call.is_search() {
            let library = self.0.clone();
            priority::in_background(move || library.answer(&call)).await?
        } else {
            // A replay may make thousands of calls that never wait, so let other tasks run.
            tokio::task::coop::consume_budget().await;
            self.0.answer(&call)
        };
        count_fault(self.description(), outcome)
    }
}
