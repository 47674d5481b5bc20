//! An engine in the test's own process, reached over a real socket.

use std::fs;
use std::net::SocketAddr;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use parlor_engine::Engine;
use parlor_engine::settings::{Settings, Sources};
use parlor_store::Store;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use super::{Client, TestStore, in_time};

/// A running engine, which stops when this is dropped. It derefs to a client of that engine.
pub struct InProcess {
    pub engine: Arc<Engine>,
    pub address: SocketAddr,
    client: Client,
    stop: oneshot::Sender<()>,
    serving: JoinHandle<()>,
    store: Option<TestStore>,
}

impl InProcess {
    /// Starts an engine. Each setting is a name and a value, such as `("idle_timeout", "10ms")`.
    pub async fn start(store: Arc<dyn Store>, settings: &[(&str, &str)]) -> Self {
        // With this setting the engine keeps its libraries in a temporary folder.
        let flags = [("store", "memory")].iter().chain(settings);
        let flags = flags.map(|&(name, value)| (name.into(), value.into())).collect();
        let mut settings = Settings::load(&Sources { flags, ..Sources::default() }).unwrap();
        if let Some(folder) = settings.plugins.folder.take_if(|it| !has_scripts(it)) {
            settings.plugins.bundled = with_libraries(settings.plugins.bundled, &folder);
        }
        parlor_plugins::worker::set_program(env!("CARGO_BIN_EXE_parlor-engine").into());
        let engine = Arc::new(Engine::new(settings, store).unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let (stop, stopped) = oneshot::channel();
        let served = engine.clone();
        let serving = tokio::spawn(async move {
            served
                .serve(listener, parlor_engine::ServingThreads::current(), async {
                    _ = stopped.await
                })
                .await
                .unwrap();
        });
        Self { engine, address, client: Client::new(address), stop, serving, store: None }
    }

    /// Keeps the store's files or schema for as long as this engine exists.
    pub(super) fn keep_alive(self, store: TestStore) -> Self {
        Self { store: Some(store), ..self }
    }

    /// A client with a connection of its own.
    pub fn client(&self) -> Client {
        Client::new(self.address)
    }

    /// Lets the calls in flight finish, and closes the store.
    pub async fn stop(self) {
        drop(self.stop);
        in_time("the engine to stop", self.serving).await.unwrap();
    }
}

type Bundle = &'static [(&'static str, &'static [u8])];

/// Scripts run only in workers, so a folder that has any is served as it is.
fn has_scripts(folder: &Path) -> bool {
    fs::read_dir(folder).unwrap().any(|it| it.unwrap().path().extension() == Some("js".as_ref()))
}

/// The engine gets libraries as if they were bundled, so that they are there as soon as it starts.
fn with_libraries(bundled: Bundle, folder: &Path) -> Bundle {
    let read = |path| ("a test's plugin", &*fs::read(path).unwrap().leak());
    let added = fs::read_dir(folder).unwrap().map(|entry| read(entry.unwrap().path()));
    bundled.iter().copied().chain(added).collect::<Vec<_>>().leak()
}

impl Deref for InProcess {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
