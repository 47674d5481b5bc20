//! Reads and changes a durable store's rows behind the engine's back.

use rusqlite::Connection;

use crate::support::TestStore;

impl TestStore {
    fn as_sqlite(&self) -> Option<Connection> {
        self.setting.starts_with("sqlite:").then(|| Connection::open(self.sqlite_file()).unwrap())
    }

    pub async fn run_sql(&self, sql: &str) {
        match self.as_sqlite() {
            Some(file) => file.execute_batch(sql).unwrap(),
            None => self.connect().await.batch_execute(sql).await.unwrap(),
        }
    }

    pub async fn number(&self, query: &str) -> i64 {
        match self.as_sqlite() {
            Some(file) => file.query_row(query, [], |row| row.get(0)).unwrap(),
            None => self.connect().await.query_one(query, &[]).await.unwrap().get(0),
        }
    }

    /// Changes the bytes in a column of the one row that meets the condition.
    pub async fn edit(
        &self,
        table: &str,
        column: &str,
        row: &str,
        edit: impl FnOnce(&mut Vec<u8>),
    ) {
        let read = format!("SELECT {column} FROM {table} WHERE {row}");
        let write = format!("UPDATE {table} SET {column} = $1 WHERE {row}");
        if let Some(file) = self.as_sqlite() {
            let mut bytes = file.query_row(&read, [], |row| row.get(0)).unwrap();
            edit(&mut bytes);
            assert_eq!(file.execute(&write, [bytes]).unwrap(), 1);
        } else {
            let client = self.connect().await;
            let mut bytes: Vec<u8> = client.query_one(&read, &[]).await.unwrap().get(0);
            edit(&mut bytes);
            client.execute(&write, &[&bytes]).await.unwrap();
        }
    }
}

/// An SQL expression for a session's key.
pub fn key_of(id: &str) -> String {
    format!("(SELECT key FROM sessions WHERE id = '{id}')")
}
