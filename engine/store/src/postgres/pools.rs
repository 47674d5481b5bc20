//! Pools on PostgreSQL. A table is opened or joined by the usual statement, with one more function
//! call in it. So it still commits by itself, and other commits pay nothing for pools.

use async_trait::async_trait;

use super::PostgresStore;
use super::batches::BatchStatement;
use super::database::{ExtraColumn, Param};
use super::writes::{Appends, Creations};
use crate::pools::opened_at;
use crate::{
    Append, Hash, NewSession, Pools, Result, SessionKey, StoreError, TableSearch, WriteOutcome,
};

/// What the functions in `2_pools.sql` raise.
const LOST_RACE: &str = "PostgreSQL: another FindSession call came first";

#[async_trait]
impl Pools for PostgresStore {
    async fn oldest_table(&self, search: TableSearch) -> Result<Option<(SessionKey, String)>> {
        let sql = "SELECT key, id FROM sessions
                   WHERE key = (SELECT oldest_table($1, $2, $3, $4, $5, $6))";
        let arguments = arguments(search);
        let params: Vec<_> = arguments.iter().map(|it| &**it as _).collect();
        let row = self.db.rows(sql, &params).await?.pop();
        row.map(|row| Ok((SessionKey(row.try_get(0)?), row.try_get(1)?))).transpose()
    }

    async fn open_table(&self, search: TableSearch, new: NewSession) -> Result<Option<SessionKey>> {
        let mut all: Vec<Param> =
            vec![Box::new(new.request.map(Vec::from)), Box::new(opened_at(&new).0)];
        all.extend(arguments(search));
        let sql = "(SELECT list_table(key, $ARGUMENTS) FROM created)";
        let db = self.db.with_extra_column(ExtraColumn { sql, arguments: all });
        Ok(unless_lost(Creations(db).run(&[new]).await)?.flatten())
    }

    async fn take_seat(&self, append: Append, request: Hash) -> Result<WriteOutcome> {
        let sql = "(SELECT remember_find(session, $ARGUMENTS) FROM locked)";
        let arguments: Vec<Param> = vec![Box::new(request.to_vec())];
        let db = self.db.with_extra_column(ExtraColumn { sql, arguments });
        let written = Appends(db, self.notifier.clone()).run(&[append]).await;
        Ok(unless_lost(written)?.unwrap_or(WriteOutcome::Conflict))
    }

    async fn found_by(&self, request: Hash) -> Result<Option<String>> {
        let sql =
            "SELECT id FROM sessions WHERE key = (SELECT session FROM finds WHERE request = $1)";
        Ok(self.db.column(sql, &[&&request[..]]).await?.pop())
    }
}

fn arguments(search: TableSearch) -> [Param; 6] {
    let numbers = |keys: Vec<SessionKey>| Vec::from_iter(keys.into_iter().map(|key| key.0));
    [
        Box::new(search.pool.to_vec()),
        Box::new(search.opened_after.0),
        Box::new(numbers(search.watched_here)),
        Box::new(search.reported_after.0),
        Box::new(search.player.map(Vec::from)),
        Box::new(numbers(search.skipped)),
    ]
}

/// The outcome of a batch of one write, or `None` if it was undone because it lost a race.
fn unless_lost<T>(outcomes: Result<Vec<T>>) -> Result<Option<T>> {
    match outcomes {
        Err(StoreError::Unavailable(why)) if why == LOST_RACE => Ok(None),
        outcomes => Ok(outcomes?.pop()),
    }
}
