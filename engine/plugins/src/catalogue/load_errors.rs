//! Why each file in the plugins folder is not loaded.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::loader::SkipReason;

/// A handle that stays up to date while the catalogue watches the folder.
#[derive(Clone, Default)]
pub struct LoadErrors(Arc<Mutex<BTreeMap<String, String>>>);

impl LoadErrors {
    /// The error of each file whose present contents were skipped, by file name.
    pub fn latest(&self) -> BTreeMap<String, String> {
        self.0.lock().clone()
    }

    pub(super) fn set(&self, file: &str, error: Option<&SkipReason>) {
        match error {
            Some(error) => self.0.lock().insert(file.into(), error.to_string()),
            None => self.0.lock().remove(file),
        };
    }

    pub(super) fn keep_only(&self, files: &[String]) {
        self.0.lock().retain(|file, _| files.contains(file));
    }
}
