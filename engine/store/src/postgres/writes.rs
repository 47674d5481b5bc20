//! The statements that change sessions. Each commits by itself, so an engine that freezes holds
//! no lock.

use std::cmp::Ordering;

use parlor_core::time::Timestamp;

use super::batches::Batched;
use super::database::Database;
use super::listener::Announcer;
use crate::{Append, Deletion, NewSession, OUTAGES_KEPT, Result, SessionKey, Written, signed};

/// One value from each write, as the array that a statement takes.
fn each<'a, W, T>(batch: &'a [W], value: impl Fn(&'a W) -> T) -> Vec<T> {
    batch.iter().map(value).collect()
}

fn number(time: Option<Timestamp>) -> Option<i64> {
    time.map(|time| time.0)
}

#[derive(Clone)]
pub struct Appends(pub Database, pub Announcer);

impl Batched for Appends {
    type Input = Append;
    type Output = Written;

    fn order(first: &Append, second: &Append) -> Ordering {
        first.key.cmp(&second.key)
    }

    fn clash(first: &Append, second: &Append) -> bool {
        first.key == second.key
    }

    async fn run(&self, batch: &[Append]) -> Result<Vec<Written>> {
        let row = (self.0)
            .row(
                include_str!("statements/append.sql"),
                &[
                    &each(batch, |it| it.key.0),
                    &each(batch, |it| signed(it.expected_version)),
                    &each(batch, |it| signed(it.head.version)),
                    &each(batch, |it| i64::from(it.head.to_move.0)),
                    &each(batch, |it| it.head.time.0),
                    &each(batch, |it| number(it.due)),
                    &each(batch, |it| &it.commit),
                    &each(batch, |it| Some(it.listing.as_ref()?.status as i64)),
                    &each(batch, |it| Some(&it.listing.as_ref()?.summary)),
                    &each(batch, |it| number(it.listing.as_ref()?.ended(it.head))),
                ],
            )
            .await?;
        let stored: Vec<i64> = row.try_get(0)?;
        let is_stored = |append: &Append| stored.binary_search(&append.key.0).is_ok();
        let heads = batch.iter().filter(|it| is_stored(it)).map(|it| (it.key, it.head.version));
        self.1.announce(heads.collect());
        Ok(each(batch, |append| Written::when(is_stored(append))))
    }
}

#[derive(Clone)]
pub struct Creations(pub Database);

impl Batched for Creations {
    type Input = NewSession;
    type Output = Option<SessionKey>;

    fn order(first: &NewSession, second: &NewSession) -> Ordering {
        (first.request, &first.id).cmp(&(second.request, &second.id))
    }

    /// Of two with one id or request, the statement itself stores only the first.
    fn clash(_: &NewSession, _: &NewSession) -> bool {
        false
    }

    async fn run(&self, batch: &[NewSession]) -> Result<Vec<Option<SessionKey>>> {
        let tags = batch.iter().zip(1_i64..);
        let tags: Vec<_> =
            tags.flat_map(|(new, place)| new.tags.iter().map(move |tag| (place, tag))).collect();
        let row = (self.0)
            .row(
                include_str!("statements/create.sql"),
                &[
                    &each(batch, |it| &it.id),
                    &each(batch, |it| &it.tenant),
                    &each(batch, |it| Some(&it.request.as_ref()?[..])),
                    &each(batch, |it| &it.game),
                    &each(batch, |it| i64::from(it.rules_version)),
                    &each(batch, |it| it.public),
                    &each(batch, |it| it.listing.status as i64),
                    &each(batch, |it| number(it.listing.ended(it.head))),
                    &each(batch, |it| &it.listing.summary),
                    &each(batch, |it| signed(it.head.version)),
                    &each(batch, |it| i64::from(it.head.to_move.0)),
                    &each(batch, |it| it.head.time.0),
                    &each(batch, |it| number(it.due)),
                    &each(batch, |it| &it.commit),
                    &each(&tags, |(place, _)| place),
                    &each(&tags, |(_, tag)| &tag.hash[..]),
                    &each(&tags, |(_, tag)| i64::from(tag.seats.0)),
                ],
            )
            .await?;
        let (places, keys): (Vec<i64>, Vec<i64>) = (row.try_get(0)?, row.try_get(1)?);
        let key = |place| keys.get(places.binary_search(&place).ok()?).map(|&key| SessionKey(key));
        Ok((1..=signed(batch.len())).map(key).collect())
    }
}

pub async fn postpone(
    db: &Database,
    key: SessionKey,
    version: u64,
    due: Option<Timestamp>,
) -> Result<Written> {
    let sql = "UPDATE heads SET due = $3 WHERE session = $1 AND version = $2 RETURNING 1";
    let rows = db.rows(sql, &[&key.0, &signed(version), &number(due)]).await?;
    Ok(Written::when(!rows.is_empty()))
}

pub async fn delete(db: &Database, deletion: &Deletion) -> Result<Written> {
    let Deletion { key, expected_version, tags, tombstone, purge_at } = deletion;
    let (version, tags) = (signed(*expected_version), each(tags, |tag| &tag.hash[..]));
    let sql = include_str!("statements/delete.sql");
    let rows = db.rows(sql, &[&key.0, &version, &tags, tombstone, &purge_at.0]).await?;
    Ok(Written::when(!rows.is_empty()))
}

pub async fn purge(db: &Database, now: Timestamp) -> Result<()> {
    const AT_ONCE: i64 = 1000;
    let sql = include_str!("statements/purge.sql");
    while db.column::<i64>(sql, &[&now.0, &AT_ONCE]).await? == [AT_ONCE] {}
    let sql = "DELETE FROM outages WHERE ended_at < $1";
    db.rows(sql, &[&now.before(OUTAGES_KEPT).0]).await.map(drop)
}
