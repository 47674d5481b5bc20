//! The files that a release wrote, and stores made from them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use prost_reflect::DescriptorPool;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::support::{Launch, Table, TestStore};

/// The schema that a dump was taken from.
const DUMPED_SCHEMA: &str = "released_store";

#[derive(Clone)]
pub struct Release {
    pub name: String,
    folder: PathBuf,
}

impl Release {
    /// All that the file `RELEASES` lists, so that one without fixtures fails every test.
    pub fn all() -> Vec<Self> {
        let lines = include_str!("../../../RELEASES").lines();
        let names = lines.filter_map(|line| line.split_whitespace().next());
        let releases: Vec<_> = names.filter(|it| !it.starts_with('#')).map(Self::named).collect();
        assert!(!releases.is_empty(), "RELEASES lists no release");
        releases
    }

    pub fn named(name: &str) -> Self {
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases/fixtures");
        Self { name: name.into(), folder: fixtures.join(name) }
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    pub fn read(&self, file: &str) -> Vec<u8> {
        let path = self.path(file);
        fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    pub fn json<T: DeserializeOwned>(&self, file: &str) -> T {
        serde_json::from_slice(&self.read(file)).unwrap()
    }

    pub fn protocol(&self) -> DescriptorPool {
        DescriptorPool::decode(&self.read("protocol.binpb")[..]).unwrap()
    }

    /// By tenant.
    pub fn api_keys(&self) -> BTreeMap<String, String> {
        self.json("api-keys.json")
    }

    /// The records exported from the SQLite store, by their sessions' names.
    pub fn records(&self) -> BTreeMap<String, PathBuf> {
        let paths = fs::read_dir(self.path("records")).unwrap().map(|it| it.unwrap().path());
        let records: BTreeMap<_, _> =
            paths.map(|path| (path.file_stem().unwrap().to_str().unwrap().into(), path)).collect();
        assert!(!records.is_empty(), "{} has no records", self.name);
        records
    }

    /// Adds the scripts that this release's sessions were played with. Release 1 had none.
    pub fn with_plugins(&self, launch: Launch) -> Launch {
        let plugins = self.path("plugins");
        if plugins.exists() { launch.args(["--plugins"]).args([plugins]) } else { launch }
    }

    /// An engine with this release's key file and scripts.
    pub fn launch(&self, store: &TestStore) -> Launch {
        let launch = self.with_plugins(store.launch()).file("keys.txt", self.read("keys.txt"));
        launch.args(["--api-keys", "keys.txt", "--allow-anonymous"])
    }

    pub fn sqlite(&self) -> Fixture {
        let store = TestStore::sqlite();
        fs::write(store.sqlite_file(), self.read("sqlite/store.sqlite")).unwrap();
        let index = libraries_index(&store);
        fs::create_dir(index.parent().unwrap()).unwrap();
        fs::write(index, self.read("sqlite/libraries-index.json")).unwrap();
        Fixture { release: self.clone(), kind: "sqlite", store }
    }

    pub async fn postgres(&self) -> Fixture {
        let store = TestStore::postgres();
        let (_, schema) = store.setting.rsplit_once('=').unwrap();
        let dump = String::from_utf8(self.read("postgres/dump.sql")).unwrap();
        store.connect().await.batch_execute(&dump.replace(DUMPED_SCHEMA, schema)).await.unwrap();
        Fixture { release: self.clone(), kind: "postgres", store }
    }

    /// The calls in a file such as `sqlite/logs.jsonl`.
    pub fn calls(&self, kind: &str, topic: &str) -> Vec<RecordedCall> {
        let text = String::from_utf8(self.read(&format!("{kind}/{topic}.jsonl"))).unwrap();
        let calls: Vec<_> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert!(!calls.is_empty(), "{} has no {kind} {topic}", self.name);
        calls
    }
}

pub fn libraries_index(store: &TestStore) -> PathBuf {
    store.sqlite_file().with_added_extension("libraries").join("index.json")
}

/// A fresh copy of a release's store.
pub struct Fixture {
    pub release: Release,
    /// The folder that holds the release's answers from this store.
    pub kind: &'static str,
    pub store: TestStore,
}

impl Fixture {
    /// By name.
    pub fn sessions(&self) -> BTreeMap<String, StoredSession> {
        self.release.json(&format!("{}/sessions.json", self.kind))
    }
}

#[derive(Deserialize)]
pub struct StoredSession {
    pub id: String,
    /// Empty for a deleted session.
    pub status: String,
    pub tenant: String,
    owner_token: String,
    seat_tokens: Vec<String>,
    invite_code: String,
}

impl StoredSession {
    pub fn table(&self) -> Table {
        Table {
            id: self.id.clone(),
            tokens: self.seat_tokens.clone(),
            owner: self.owner_token.clone(),
            invite_code: self.invite_code.clone(),
            spectator: String::new(),
            created: Default::default(),
        }
    }
}

/// A call, and what the release answered.
#[derive(Deserialize)]
pub struct RecordedCall {
    /// Whose API key went with it. Empty for none.
    pub tenant: String,
    pub method: String,
    pub request: Value,
    #[serde(default)]
    pub replies: Vec<Value>,
    /// The reason, if it was refused.
    pub refused: Option<String>,
}
