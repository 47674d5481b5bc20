//! Lists sessions with any combination of filters and any order, without relying on the query
//! planner's statistics.
//!
//! Each tag is a set of sessions, and so are all the other filters together. Indexes hold every set
//! in order of key, of creation and of ending. Each round reads the next few positions from every
//! set. The set that reaches furthest is the most selective, so only its sessions are checked
//! against all the filters. A page thus costs about as much as its most selective filter.
//!
//! A session in play has a time and a deadline that change with each move, so no index holds those.
//! Instead, the heads of the smallest set of such sessions are sorted for each page.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use async_trait::async_trait;
use parlor_core::referee::Status;

use crate::query::UNRANKED;
use crate::{Hash, ListPage, Order, Position, Query, Range, Result, SessionKey, SessionRow, Store};

/// The most sessions that one statement checks.
const MAX_ROUND: usize = 2048;
/// A search stops after checking this many sessions, and the next page goes on from there.
const MAX_CHECKED: usize = 8 * MAX_ROUND;
/// Sets of sessions in play are counted up to each of these, until one is found to be smaller.
const SMALL_SETS: [usize; 2] = [1024, 32 * 1024];

/// The leading columns of the indexes of `sessions`, after the tenant.
#[derive(Clone)]
pub(crate) struct IndexPrefix {
    pub status: Status,
    pub public: bool,
    pub game: String,
}

#[derive(Clone)]
pub(crate) enum Set {
    Prefixes {
        tenant: String,
        prefixes: Vec<IndexPrefix>,
        /// If so, [`Sort::Head`] may sort all the tenant's sessions that have not ended in its place.
        has_all_active: bool,
    },
    Tag(Hash),
}

/// What gives the sessions of a set their ranks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sort {
    Key,
    /// An indexed column of `sessions` and of `tags`.
    Column(&'static str),
    /// An expression over `heads`. A tag's set is then only its sessions that have not ended.
    Head(&'static str),
}

const CREATE_TIME: Sort = Sort::Column("create_time");
const END_TIME: Sort = Sort::Column("end_time");
const HEAD_TIME: Sort = Sort::Head("time");
const DEADLINE: Sort = Sort::Head("coalesce(-deadline, -9223372036854775807)");

/// The `end_time` of the tags of a session that has not ended. It is above every range.
pub(crate) const NOT_ENDED: i64 = i64::MAX;

/// The queries that a SQL store must provide.
#[async_trait]
pub(crate) trait Indexes: Store {
    /// The set's highest `count` positions in the range, highest first.
    async fn positions(
        &self,
        set: &Set,
        sort: Sort,
        range: Range,
        count: usize,
    ) -> Result<Vec<Position>>;

    /// The size of the set that [`Sort::Head`] would sort, or `max` if it is larger.
    async fn count_open(&self, set: &Set, max: usize) -> Result<usize>;

    /// Returns those of the sessions `keys` that pass all the query's filters, up to its limits.
    /// The query names its statuses.
    async fn matching(&self, query: &Query, keys: Vec<i64>) -> Result<Vec<SessionRow>>;
}

impl Range {
    /// The key that unranked sessions must be below.
    pub(crate) fn keys_below(self) -> i64 {
        if self.below.rank > UNRANKED { i64::MAX } else { self.below.key.0.max(0) }
    }
}

#[derive(Default)]
struct Found {
    rows: Vec<(Position, SessionRow)>,
    /// The last position that was checked, if there may be more after it.
    end: Option<Position>,
}

pub(crate) async fn list(store: &impl Indexes, query: Query) -> Result<ListPage> {
    let mut games = match &query.game {
        Some(game) => vec![game.clone()],
        None => store.rules_in_use().await?.into_iter().map(|rules| rules.game).collect(),
    };
    games.dedup();
    let (open, ended) = ([Status::Waiting, Status::Active], [Status::Finished, Status::Aborted]);
    let all = [open, ended].concat();
    let searches: &[(Sort, &[Status])] = match query.order {
        Order::Key => &[(Sort::Key, &all)],
        Order::Created => &[(CREATE_TIME, &all)],
        // In this order, a session that ends meanwhile is not missed.
        Order::Updated => &[(HEAD_TIME, &open), (END_TIME, &ended)],
        Order::Deadline => &[(DEADLINE, &open), (Sort::Key, &ended)],
    };
    let needs_play = query.tags.iter().any(|tag| tag.seats.needs_play());
    let is_wanted = |status: &Status| query.allows(*status) && !(needs_play && status.has_ended());
    let Found { mut rows, mut end } = Found::default();
    for &(sort, statuses) in searches {
        let statuses = statuses.iter().copied().filter(is_wanted).collect();
        // One row more tells whether there is another page.
        let mut part = Query { statuses, limit: query.limit.saturating_add(1), ..query.clone() };
        part.range.lowest_rank = end.map_or(query.range.lowest_rank, |end| end.rank);
        if part.statuses.is_empty() || sort == Sort::Key && part.range.lowest_rank > UNRANKED {
            continue;
        }
        let found = search(store, sets(&part, &games), sort, part).await?;
        let keys: HashSet<_> = found.rows.iter().map(|(_, row)| row.key).collect();
        rows.retain(|(_, row)| !keys.contains(&row.key));
        rows.extend(found.rows);
        end = end.max(found.end);
    }
    rows.retain(|(position, _)| Some(*position) >= end);
    rows.sort_by_key(|(position, _)| Reverse(*position));
    Ok(query.page(rows, end))
}

/// The sets that a session must be in to match the query.
fn sets(query: &Query, games: &[String]) -> Vec<Set> {
    let mut prefixes = Vec::new();
    for &status in &query.statuses {
        for public in [true, false].into_iter().filter(|&public| public || !query.public_only) {
            let prefix = |game: &String| IndexPrefix { status, public, game: game.clone() };
            prefixes.extend(games.iter().map(prefix));
        }
    }
    let tags = query.tags.iter().map(|tag| Set::Tag(tag.hash));
    let has_all_active = query.game.is_none() && !query.public_only && query.allows(Status::Active);
    [Set::Prefixes { tenant: query.tenant.clone(), prefixes, has_all_active }]
        .into_iter()
        .chain(tags)
        .collect()
}

/// From here on, the query's limits and range are what is left of them.
async fn search(
    store: &impl Indexes,
    mut sets: Vec<Set>,
    sort: Sort,
    mut query: Query,
) -> Result<Found> {
    let (mut count, mut growth, mut max_count) = (query.limit.min(MAX_ROUND), 4, MAX_ROUND);
    if let Sort::Head(_) = sort {
        // Each round sorts the whole set, so there should be few.
        (count, growth, max_count) = (MAX_ROUND.min(2 * count), MAX_CHECKED, MAX_CHECKED);
        if sets.len() > 1 {
            (sets, count) = (vec![sets.swap_remove(smallest(store, &sets).await?)], MAX_ROUND);
        }
    }
    let (mut found, mut checked) = (Found::default(), 0);
    while checked < MAX_CHECKED {
        let candidates = sparsest(store, &sets, sort, query.range, count).await?;
        for round in candidates.chunks(MAX_ROUND) {
            let positions: HashMap<SessionKey, _> = round.iter().map(|it| (it.key, *it)).collect();
            for row in store.matching(&query, round.iter().map(|it| it.key.0).collect()).await? {
                let Some(&position) = positions.get(&row.key) else { continue };
                query.make_room_for(&row);
                found.rows.push((position, row));
                if query.is_full() {
                    return Ok(Found { end: Some(position), ..found });
                }
            }
        }
        // A damaged index may lead back to where it has been.
        found.end = candidates.get(count - 1).copied().filter(|&last| query.range.contains(last));
        let Some(last) = found.end else { break };
        (query.range, checked) = (query.range.after(last), checked + count);
        count = max_count.min(count * growth);
    }
    Ok(found)
}

/// The next positions of the set that has the fewest here.
async fn sparsest(
    store: &impl Indexes,
    sets: &[Set],
    sort: Sort,
    range: Range,
    count: usize,
) -> Result<Vec<Position>> {
    let mut sparsest = Vec::new();
    for set in sets {
        let positions = store.positions(set, sort, range, count).await?;
        if positions.len() < count {
            return Ok(positions);
        }
        if sparsest.last().is_none_or(|last| positions.last() < Some(last)) {
            sparsest = positions;
        }
    }
    Ok(sparsest)
}

/// The index of the set with the fewest sessions in play. If all are large it is the first, which
/// holds only the tenant's.
async fn smallest(store: &impl Indexes, sets: &[Set]) -> Result<usize> {
    for mut size in SMALL_SETS {
        let mut smallest = None;
        for (index, set) in sets.iter().enumerate() {
            let counted = store.count_open(set, size).await?;
            if counted < size {
                (smallest, size) = (Some(index), counted);
            }
        }
        if let Some(index) = smallest {
            return Ok(index);
        }
    }
    Ok(0)
}
