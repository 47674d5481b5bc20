//! Rules that run on the caller's own thread.

use async_trait::async_trait;

use super::Library;
use crate::rules::{Answer, Call, Description, Rules, RulesError};

pub struct InProcess(pub Library);

#[async_trait]
impl Rules for InProcess {
    fn description(&self) -> &Description {
        self.0.description()
    }

    async fn call(&self, call: Call) -> Result<Answer, RulesError> {
        self.0.answer(&call)
    }
}
