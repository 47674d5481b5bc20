//! Erases players, and looks for what is left of them.

use parlor_core::digest::FieldHasher;
use tonic::Status;

use super::{Client, Launch, NOUGHTS, TestStore, new_session, pb, unique_id};

#[derive(Clone, Copy)]
pub struct Person {
    pub name: &'static str,
    pub id: &'static str,
}

pub const ERASED: Person = Person { name: "Wilhelmina Quaife", id: "user-77310" };
pub const OPPONENT: Person = Person { name: "Osric Vane", id: "user-20458" };

impl Person {
    pub fn seat(self) -> pb::SeatSpec {
        pb::SeatSpec { name: self.name.into(), player_id: self.id.into(), ..Default::default() }
    }

    pub fn against(self, other: Self) -> pb::CreateSessionRequest {
        let seats = vec![self.seat(), other.seat()];
        pb::CreateSessionRequest { seats, request_id: unique_id(), ..new_session(NOUGHTS) }
    }

    pub fn is_in(self, shown: &impl std::fmt::Debug) -> bool {
        let text = format!("{shown:?}");
        text.contains(self.name) || text.contains(self.id)
    }
}

impl Client {
    pub async fn erase(&self, person: Person) -> Result<pb::ErasePlayerResponse, Status> {
        self.call(pb::ErasePlayerRequest { player_id: person.id.into(), ..Default::default() })
            .await
    }
}

impl TestStore {
    /// Whether SQLite's files or PostgreSQL's live rows hold the person's name, id or tag, as they are
    /// or in hexadecimal.
    pub async fn has_trace_of(&self, person: Person) -> bool {
        let tag: [u8; 16] = FieldHasher::new("player/1").with(person.id).finish();
        let stored = self.all_bytes().await;
        let sqlite = rusqlite::Connection::open_in_memory().unwrap();
        let search = "SELECT instr(?1, ?2) OR instr(?1, CAST(hex(?2) AS BLOB))
                          OR instr(?1, CAST(lower(hex(?2)) AS BLOB))";
        let is_stored =
            |bytes| sqlite.query_row(search, (&stored, bytes), |row| row.get(0)).unwrap();
        [person.name.as_bytes(), person.id.as_bytes(), &tag].into_iter().any(is_stored)
    }

    async fn all_bytes(&self) -> Vec<u8> {
        if self.setting.starts_with("sqlite:") {
            let files = [self.sqlite_file(), self.sqlite_file().with_extension("db-wal")];
            return files.map(|file| std::fs::read(file).unwrap_or_default()).concat();
        }
        let (client, mut bytes) = (self.connect().await, Vec::new());
        let tables = "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()";
        for table in client.query(tables, &[]).await.unwrap() {
            let rows = format!("SELECT it::text FROM {} AS it", table.get::<_, &str>(0));
            for row in client.query(&rows, &[]).await.unwrap() {
                bytes.extend(row.get::<_, &str>(0).as_bytes());
            }
        }
        bytes
    }

    /// Checks that the person is gone from the store, and that the store is sound.
    pub async fn assert_erased(&self, person: Person) {
        if self.setting != "memory" {
            assert!(!self.has_trace_of(person).await, "the store has a trace of {}", person.name);
            self.must_run(&["check"]);
        }
    }

    /// Runs `parlor-engine store` with this verb and its arguments.
    pub fn must_run(&self, words: &[&str]) {
        let launch = Launch::bare().args(["store", words[0], &self.setting]).args(&words[1..]);
        let output = launch.command().output().unwrap();
        let printed = [output.stdout, output.stderr].concat();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&printed));
    }
}
