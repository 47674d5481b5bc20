//! Which sessions a caller wants listed, and in what order.

use std::collections::BTreeMap;

use parlor_core::error::Result;
use parlor_core::referee::Status;
use parlor_core::rules::Seats;
use parlor_core::time::Timestamp;
use parlor_store::{Order, Query, Range, SeatFilter, TagFilter};

use super::ListedSession;
use crate::Caller;
use crate::stored::{label_tag, player_tag};

#[derive(Default)]
pub struct Filter {
    pub game: Option<String>,
    /// Empty means any.
    pub statuses: Vec<Status>,
    pub labels: BTreeMap<String, String>,
    pub player: Option<PlayerFilter>,
    pub order: Order,
    /// These two apply to the order's time.
    pub from: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

/// With both conditions, a session must meet one.
pub struct PlayerFilter {
    pub id: String,
    pub must_move: bool,
    pub must_answer: bool,
}

impl PlayerFilter {
    fn seats(&self) -> SeatFilter {
        match (self.must_move, self.must_answer) {
            (false, false) => SeatFilter::Held,
            (true, false) => SeatFilter::ToMove,
            (false, true) => SeatFilter::ToAnswer,
            (true, true) => SeatFilter::ToMoveOrAnswer,
        }
    }
}

impl Filter {
    pub(super) fn to_query(&self, caller: &Caller) -> Result<Query> {
        let player =
            self.player.iter().map(|it| TagFilter { hash: player_tag(&it.id), seats: it.seats() });
        let labels = (self.labels.iter()).map(|(key, value)| TagFilter {
            hash: label_tag(key, value),
            seats: SeatFilter::Ignored,
        });
        let mut statuses = self.statuses.clone();
        statuses.sort_by_key(|&status| status as u8);
        statuses.dedup();
        Ok(Query {
            tenant: caller.tenant()?.into(),
            public_only: *caller == Caller::Anonymous,
            game: self.game.clone(),
            statuses,
            tags: player.chain(labels).collect(),
            order: self.store_order(),
            range: Range::of_times(self.order, self.from, self.until),
            ..Query::default()
        })
    }

    /// Keys follow the times of creation closely, but a range of those needs their own index.
    fn store_order(&self) -> Order {
        match self.order {
            Order::Key if self.from.or(self.until).is_some() => Order::Created,
            order => order,
        }
    }

    /// Whether it uses what release 1 did not store.
    pub(super) fn needs_backfill(&self) -> bool {
        self.store_order() != Order::Key || self.player.as_ref().is_some_and(|it| it.must_answer)
    }

    /// This leaves out the range of time.
    pub(super) fn matches(&self, ListedSession { summary, head }: &ListedSession) -> bool {
        let has_player = |player: &PlayerFilter| {
            let held = summary.seats.iter().enumerate().filter(|(_, it)| it.player_id == player.id);
            player.seats().accepts(held.map(|(seat, _)| seat).collect::<Seats>(), head)
        };
        self.game.as_ref().is_none_or(|game| *game == summary.game)
            && (self.statuses.is_empty() || self.statuses.contains(&summary.status))
            && self.labels.iter().all(|(key, value)| summary.labels.get(key) == Some(value))
            && self.player.as_ref().is_none_or(has_player)
    }
}
