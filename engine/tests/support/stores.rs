//! An empty store of each kind, and the macro that runs a test on all of them.

use std::path::PathBuf;
use std::sync::Arc;

use parlor_engine::store::{Location, Store};
use tempfile::TempDir;

use super::{InProcess, Launch};

/// Clones name the same store, which is removed with the last of them.
#[derive(Clone)]
pub struct TestStore {
    /// The value of the `store` setting.
    pub setting: String,
    _storage: Arc<dyn Send + Sync>,
}

impl TestStore {
    pub fn memory() -> Self {
        Self { setting: "memory".into(), _storage: Arc::new(()) }
    }

    pub fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        let setting = format!("sqlite:{}", folder.path().join("parlor.db").display());
        Self { setting, _storage: Arc::new(folder) }
    }

    pub fn sqlite_file(&self) -> PathBuf {
        self.setting.strip_prefix("sqlite:").expect("a SQLite store").into()
    }

    pub async fn open(&self) -> Arc<dyn Store> {
        self.setting
            .parse::<Location>()
            .unwrap()
            .open(parlor_engine::Clock::system())
            .await
            .unwrap()
    }

    /// An engine on this store, in the test's own process.
    pub async fn serve(&self) -> InProcess {
        self.serve_with(&[]).await
    }

    pub async fn serve_with(&self, settings: &[(&str, &str)]) -> InProcess {
        InProcess::start(self.open().await, settings).await.keeping(self.clone())
    }

    /// The real binary on this store, ready to start.
    pub fn launch(&self) -> Launch {
        Launch::on(self.clone())
    }
}

/// Makes one test for each store out of every `async fn(TestStore)` named. After `durable:`, only
/// for the stores that outlive an engine.
macro_rules! on_every_store {
    (durable: $($test:ident),+ $(,)?) => {
        $(mod $test {
            $crate::support::on_every_store!(@durable $test);
        })+
    };
    ($($test:ident),+ $(,)?) => {
        $(mod $test {
            $crate::support::on_every_store!(@one $test, memory);
            $crate::support::on_every_store!(@durable $test);
        })+
    };
    // One line for each durable store: its constructor's name, then any attributes.
    (@durable $test:ident) => {
        $crate::support::on_every_store!(@one $test, sqlite);
    };
    (@one $test:ident, $store:ident $(, #[$attribute:meta])*) => {
        #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
        $(#[$attribute])*
        async fn $store() {
            super::$test($crate::support::TestStore::$store()).await;
        }
    };
}
pub(crate) use on_every_store;
