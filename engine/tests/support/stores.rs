//! An empty store of each kind, and the macro that runs a test on all of them.

use std::path::PathBuf;
use std::sync::Arc;

use parlor_store::{Location, Store};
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

    /// A new schema on the server that `TEST_POSTGRES_URL` names.
    pub fn postgres() -> Self {
        let url = std::env::var("TEST_POSTGRES_URL");
        let store = Self::schema_at(&url.expect("TEST_POSTGRES_URL, as .ci/with-postgres sets it"));
        Self { _storage: Arc::new(DropSchema(store.clone())), ..store }
    }

    pub(super) fn schema_at(url: &str) -> Self {
        let separator = if url.contains('?') { '&' } else { '?' };
        let setting = format!("{url}{separator}schema=test_{:x}", rand::random::<u64>());
        Self { setting, _storage: Arc::new(()) }
    }

    /// A connection of the test's own to a PostgreSQL store's schema.
    pub async fn connect(&self) -> tokio_postgres::Client {
        let url = self.setting.replace("schema=", "options=-csearch_path%3D");
        let (client, socket) = tokio_postgres::connect(&url, tokio_postgres::NoTls).await.unwrap();
        tokio::spawn(socket);
        client
    }

    pub fn sqlite_file(&self) -> PathBuf {
        self.setting.strip_prefix("sqlite:").expect("a SQLite store").into()
    }

    /// Takes SQLite's write lock, so that no commit can finish until the connection is dropped.
    pub fn hold_commits(&self) -> rusqlite::Connection {
        let connection = rusqlite::Connection::open(self.sqlite_file()).unwrap();
        connection.execute_batch("BEGIN IMMEDIATE").unwrap();
        connection
    }

    pub async fn open(&self) -> Arc<dyn Store> {
        self.setting
            .parse::<Location>()
            .unwrap()
            .open(parlor_core::time::Clock::system())
            .await
            .unwrap()
    }

    /// An engine on this store, in the test's own process.
    pub async fn serve(&self) -> InProcess {
        self.serve_with(&[]).await
    }

    pub async fn serve_with(&self, settings: &[(&str, &str)]) -> InProcess {
        InProcess::start(self.open().await, settings).await.keep_alive(self.clone())
    }

    /// The real binary on this store, ready to start.
    pub fn launch(&self) -> Launch {
        Launch::on(self.clone())
    }
}

struct DropSchema(TestStore);

impl Drop for DropSchema {
    fn drop(&mut self) {
        let (_, schema) = self.0.setting.rsplit_once('=').unwrap();
        let sql = format!("DROP SCHEMA IF EXISTS {schema} CASCADE");
        let work = async { _ = self.0.connect().await.batch_execute(&sql).await };
        // This needs its own thread, since one runtime cannot block inside another.
        let runtime =
            || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        std::thread::scope(|scope| _ = scope.spawn(|| runtime().block_on(work)).join());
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
        $crate::support::on_every_store!(@one $test, postgres, #[ignore = "needs PostgreSQL"]);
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
