//! Test data for the stores. A commit's bytes are its version, and a summary is its session's id.

use std::sync::Arc;

pub use parlor_core::referee::Status;
pub use parlor_core::registry::RulesId;
use parlor_core::rules::Seats;
pub use parlor_core::time::{Clock, Timestamp};
pub use parlor_store::*;

pub use crate::support::*;

pub const TENANT: &str = "acme";

pub fn head(version: u64) -> Head {
    Head {
        version,
        to_move: Seats(1),
        time: Timestamp(version as i64),
        turn_version: version / 2,
        deadline: Some(Timestamp(version as i64 + 60_000)),
        to_answer: Seats(2),
        checksum: Some(u32::MAX),
    }
}

pub fn commit(version: u64) -> Vec<u8> {
    version.to_be_bytes().into()
}

pub fn listing(id: &str, status: Status) -> Listing {
    Listing { status, summary: id.into() }
}

pub fn rules(game: &str, version: u32) -> RulesId {
    RulesId { game: game.into(), version }
}

/// An active session at version 1.
pub fn session(id: &str) -> NewSession {
    NewSession {
        id: id.into(),
        tenant: TENANT.into(),
        request: None,
        game: "chess".into(),
        rules_version: 1,
        public: false,
        tags: Vec::new(),
        listing: listing(id, Status::Active),
        head: head(1),
        due: None,
        set_back: 0,
        copied_from: None,
        earlier_commits: Vec::new(),
        commit: commit(1),
    }
}

/// A commit that takes a session from version `from` to version `to`.
pub fn next_commit(key: SessionKey, from: u64, to: u64) -> Append {
    let (head, commit) = (head(to), commit(to));
    Append {
        key,
        expected_version: from,
        revision: 0,
        head,
        listing: None,
        tags: Vec::new(),
        due: None,
        commit,
    }
}

pub fn deletion(key: SessionKey, expected_version: u64) -> Deletion {
    let (expected_version, tombstone) = (Some(expected_version), b"gone".into());
    Deletion {
        key,
        expected_version,
        revision: 0,
        tags: Vec::new(),
        tombstone,
        purge_at: Timestamp(100),
    }
}

pub fn data_of(commits: Vec<Commit>) -> Vec<Vec<u8>> {
    commits.into_iter().map(|commit| commit.data).collect()
}

pub fn id_of(listed: &SessionRow) -> String {
    String::from_utf8(listed.summary.clone()).unwrap()
}

/// Writes that panic unless they are stored, and reads of a whole log.
pub trait StoreExt {
    async fn must_create(&self, session: NewSession) -> SessionKey;
    async fn must_append(&self, append: Append);
    async fn must_delete(&self, deletion: Deletion);
    async fn log_of(&self, id: &str) -> (SessionKey, Vec<Vec<u8>>);
}

impl StoreExt for Arc<dyn Store> {
    async fn log_of(&self, id: &str) -> (SessionKey, Vec<Vec<u8>>) {
        let ReadOutcome::Found(found) = self.read(id).await.unwrap() else { panic!("no {id}") };
        (found.row.key, data_of(found.tail.commits))
    }

    async fn must_create(&self, session: NewSession) -> SessionKey {
        self.create(session).await.unwrap().unwrap()
    }

    async fn must_append(&self, append: Append) {
        assert_eq!(self.append(append).await.unwrap(), WriteOutcome::Stored);
    }

    async fn must_delete(&self, deletion: Deletion) {
        assert_eq!(self.delete(deletion).await.unwrap(), WriteOutcome::Stored);
    }
}

/// Reads the feed to its end in small pages. Each change is `id@version` or `id gone`.
pub async fn read_feed(store: &Arc<dyn Store>, cursor: &mut Cursor) -> Vec<String> {
    let mut seen = Vec::new();
    loop {
        let page = store.changes(TENANT, cursor, 3).await.unwrap().expect("a good cursor");
        assert!(page.sessions.len() <= 3);
        seen.extend(page.sessions.iter().map(|changed| match changed {
            FeedEntry::Listed(listed) => format!("{}@{}", id_of(listed), listed.head.version),
            FeedEntry::Deleted { id, tombstone } => format!("{id} {}", tombstone.escape_ascii()),
        }));
        *cursor = page.cursor;
        if !page.more {
            return seen;
        }
    }
}

/// Tries to open a store that is expected to fail, and returns the error.
pub async fn open_error(setting: &str) -> String {
    let opened = setting.parse::<Location>().unwrap().open(Clock::system()).await;
    format!("{:#}", opened.err().expect("a refusal"))
}

#[track_caller]
pub fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "{text:?} lacks {part:?}");
}
