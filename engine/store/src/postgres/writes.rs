//! The statements that change sessions. Each commits by itself, so an engine that freezes holds
//! no lock.

use std::cmp::Ordering;
use std::time::Instant;

use parlor_core::time::Timestamp;

use super::batches::BatchStatement;
use super::database::Database;
use super::listener::Notifier;
use crate::list_query::NOT_ENDED;
use crate::size::commit_bytes;
use crate::{
    Append, Deletion, MAX_PURGED_OUTAGE_MILLIS, NewSession, OUTAGE_RETENTION, Result, SWEEP_TIME,
    SessionKey, WriteOutcome, to_i64,
};

pub(super) const DELETE: &str = include_str!("statements/delete.sql");
pub(super) const DELETE_DAMAGED: &str = include_str!("statements/delete_damaged.sql");
pub(super) const SWEEP: &str = include_str!("statements/sweep.sql");
pub(super) const SWEPT_PER_STATEMENT: i64 = 20_000;

/// Collects one field of every write into an array, as a parameter for a statement.
pub(super) fn column_of<'a, W, T>(batch: &'a [W], value: impl Fn(&'a W) -> T) -> Vec<T> {
    batch.iter().map(value).collect()
}

pub(super) fn millis(time: Option<Timestamp>) -> Option<i64> {
    time.map(|time| time.0)
}

#[derive(Clone)]
pub(crate) struct Appends(pub Database, pub Notifier);

impl BatchStatement for Appends {
    type Input = Append;
    type Output = WriteOutcome;

    fn order(first: &Append, second: &Append) -> Ordering {
        first.key.cmp(&second.key)
    }

    fn conflicts(first: &Append, second: &Append) -> bool {
        first.key == second.key
    }

    async fn run(&self, batch: &[Append]) -> Result<Vec<WriteOutcome>> {
        let ended = |it: &Append| millis(it.listing.as_ref()?.ended(it.head));
        let tags: Vec<_> =
            batch.iter().flat_map(|it| it.tags.iter().map(move |tag| (it, tag))).collect();
        let row = (self.0)
            .row(
                include_str!("statements/append.sql"),
                &[
                    &column_of(batch, |it| it.key.0),
                    &column_of(batch, |it| to_i64(it.expected_version)),
                    &column_of(batch, |it| to_i64(it.head.version)),
                    &column_of(batch, |it| i64::from(it.head.to_move.0)),
                    &column_of(batch, |it| it.head.time.0),
                    &column_of(batch, |it| millis(it.due)),
                    &column_of(batch, |it| &it.commit),
                    &column_of(batch, |it| Some(it.listing.as_ref()?.status as i64)),
                    &column_of(batch, |it| Some(&it.listing.as_ref()?.summary)),
                    &column_of(batch, ended),
                    &column_of(batch, |it| it.head.checksum.map(i64::from)),
                    &column_of(batch, |it| to_i64(commit_bytes(&it.commit))),
                    &column_of(batch, |it| i64::from(it.revision)),
                    &column_of(batch, |it| to_i64(it.head.turn_version)),
                    &column_of(batch, |it| millis(it.head.deadline)),
                    &column_of(batch, |it| i64::from(it.head.to_answer.0)),
                    &column_of(&tags, |(it, _)| it.key.0),
                    &column_of(&tags, |(_, tag)| &tag.hash[..]),
                    &column_of(&tags, |(_, tag)| i64::from(tag.seats.0)),
                    &column_of(&tags, |(it, _)| ended(it).unwrap_or(NOT_ENDED)),
                ],
            )
            .await?;
        let stored: Vec<i64> = row.try_get(0)?;
        let is_stored = |append: &Append| stored.binary_search(&append.key.0).is_ok();
        let heads = batch.iter().filter(|it| is_stored(it)).map(|it| (it.key, it.head.version));
        self.1.notify(heads.collect());
        Ok(column_of(batch, |append| WriteOutcome::stored_if(is_stored(append))))
    }
}

#[derive(Clone)]
pub(crate) struct Creations(pub Database);

impl BatchStatement for Creations {
    type Input = NewSession;
    type Output = Option<SessionKey>;

    fn order(first: &NewSession, second: &NewSession) -> Ordering {
        (first.request, &first.id).cmp(&(second.request, &second.id))
    }

    /// Creations never conflict here. If two share an id or a request, the statement stores only
    /// the first.
    fn conflicts(_: &NewSession, _: &NewSession) -> bool {
        false
    }

    async fn run(&self, batch: &[NewSession]) -> Result<Vec<Option<SessionKey>>> {
        let tags = batch.iter().zip(1_i64..);
        let tags: Vec<_> =
            tags.flat_map(|(new, index)| new.tags.iter().map(move |tag| (index, tag))).collect();
        let earlier: Vec<_> = batch.iter().zip(1_i64..).flat_map(earlier_commits).collect();
        let row = (self.0)
            .row(
                include_str!("statements/create.sql"),
                &[
                    &column_of(batch, |it| &it.id),
                    &column_of(batch, |it| &it.tenant),
                    &column_of(batch, |it| Some(&it.request.as_ref()?[..])),
                    &column_of(batch, |it| &it.game),
                    &column_of(batch, |it| i64::from(it.rules_version)),
                    &column_of(batch, |it| it.public),
                    &column_of(batch, |it| it.listing.status as i64),
                    &column_of(batch, |it| millis(it.listing.ended(it.head))),
                    &column_of(batch, |it| &it.listing.summary),
                    &column_of(batch, |it| to_i64(it.head.version)),
                    &column_of(batch, |it| i64::from(it.head.to_move.0)),
                    &column_of(batch, |it| it.head.time.0),
                    &column_of(batch, |it| millis(it.due)),
                    &column_of(batch, |it| &it.commit),
                    &column_of(&tags, |(index, _)| index),
                    &column_of(&tags, |(_, tag)| &tag.hash[..]),
                    &column_of(&tags, |(_, tag)| i64::from(tag.seats.0)),
                    &column_of(batch, |it| it.set_back),
                    &column_of(batch, |it| it.head.checksum.map(i64::from)),
                    &column_of(batch, |it| it.earlier_commits.last().map(|(end, _)| -to_i64(*end))),
                    &column_of(&earlier, |it| it.ordinal),
                    &column_of(&earlier, |it| -it.version),
                    &column_of(&earlier, |it| it.version),
                    &column_of(&earlier, |it| it.previous_version.map(|version| -version)),
                    &column_of(&earlier, |it| it.data),
                    &column_of(batch, |it| to_i64(it.bytes_without_summary())),
                    &column_of(batch, |it| it.copied_from.map(|(key, _)| key.0)),
                    &column_of(batch, |it| it.copied_from.map(|(_, it)| i64::from(it))),
                    &column_of(batch, |it| to_i64(it.head.turn_version)),
                    &column_of(batch, |it| millis(it.head.deadline)),
                    &column_of(batch, |it| i64::from(it.head.to_answer.0)),
                ],
            )
            .await?;
        let (indexes, keys): (Vec<i64>, Vec<i64>) = (row.try_get(0)?, row.try_get(1)?);
        let key = |index| keys.get(indexes.binary_search(&index).ok()?).map(|&key| SessionKey(key));
        Ok((1..=to_i64(batch.len())).map(key).collect())
    }
}

/// A commit that comes before a new session's last. Its stamp is the negative of its version.
struct EarlierCommit<'a> {
    /// The session's place in the batch.
    ordinal: i64,
    version: i64,
    previous_version: Option<i64>,
    data: &'a [u8],
}

fn earlier_commits((new, ordinal): (&NewSession, i64)) -> impl Iterator<Item = EarlierCommit<'_>> {
    new.earlier_commits.iter().scan(None, move |previous, (version, data)| {
        let version = to_i64(*version);
        Some(EarlierCommit { ordinal, version, previous_version: previous.replace(version), data })
    })
}

pub(crate) async fn postpone(
    db: &Database,
    key: SessionKey,
    version: u64,
    due: Option<Timestamp>,
) -> Result<WriteOutcome> {
    let sql = "UPDATE heads SET due = $3 WHERE session = $1 AND version = $2 RETURNING 1";
    let rows = db.rows(sql, &[&key.0, &to_i64(version), &millis(due)]).await?;
    Ok(WriteOutcome::stored_if(!rows.is_empty()))
}

pub(crate) async fn delete(db: &Database, deletion: &Deletion) -> Result<WriteOutcome> {
    let Deletion { key, expected_version, revision, tags, tombstone, purge_at } = deletion;
    let tags = column_of(tags, |tag| &tag.hash[..]);
    let rows = match expected_version.map(to_i64) {
        Some(version) => {
            let revision = i64::from(*revision);
            db.rows(DELETE, &[&key.0, &version, &tags, tombstone, &purge_at.0, &revision]).await?
        }
        None => {
            let none = &None::<&str>;
            let rows = db
                .rows(
                    DELETE_DAMAGED,
                    &[&key.0, &tags, tombstone, &purge_at.0, none, none, &i64::from(*revision)],
                )
                .await?;
            // The session is deleted all the same, and the next purge goes on with the sweep.
            _ = sweep(db).await;
            rows
        }
    };
    Ok(WriteOutcome::stored_if(!rows.is_empty()))
}

pub(super) async fn sweep(db: &Database) -> Result<()> {
    let began = Instant::now();
    while began.elapsed() < SWEEP_TIME
        && db.column::<i64>(SWEEP, &[&SWEPT_PER_STATEMENT]).await? != [0]
    {}
    Ok(())
}

pub(crate) async fn purge(db: &Database, now: Timestamp) -> Result<()> {
    const MAX_PER_STATEMENT: i64 = 1000;
    let sql = include_str!("statements/purge.sql");
    while db.column::<i64>(sql, &[&now.0, &MAX_PER_STATEMENT]).await? == [MAX_PER_STATEMENT] {}
    let sql = include_str!("statements/add_up_usage.sql");
    while db.column::<i64>(sql, &[&MAX_PER_STATEMENT]).await? == [MAX_PER_STATEMENT] {}
    let sql = "DELETE FROM outages
               WHERE ended_at < $1 - current_set_back() AND ended_at - $2 <= began_at";
    db.rows(sql, &[&now.before(OUTAGE_RETENTION).0, &MAX_PURGED_OUTAGE_MILLIS]).await?;
    sweep(db).await
}
