//! The results of a session's games.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::rules::GameResult;

/// A list that shares its earlier entries with its clones. Watchers hold a session as of many
/// different events, and a long match would otherwise be copied for each.
#[derive(Clone, Default)]
pub struct Results(Option<Arc<Node>>);

struct Node {
    earlier: Results,
    result: GameResult,
    count: usize,
}

impl Results {
    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(0, |node| node.count)
    }

    pub fn last(&self) -> Option<&GameResult> {
        self.newest_first().next()
    }

    pub fn get(&self, index: usize) -> Option<&GameResult> {
        self.newest_first().nth(self.count().checked_sub(index + 1)?)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &GameResult> {
        self.after(0)
    }

    /// All but the first `count`, in a time that does not depend on those.
    pub fn after(&self, count: usize) -> impl ExactSizeIterator<Item = &GameResult> {
        let later = self.newest_first().take(self.count().saturating_sub(count));
        Vec::from_iter(later).into_iter().rev()
    }

    pub(super) fn push(&mut self, result: GameResult) {
        let (count, earlier) = (self.count() + 1, std::mem::take(self));
        self.0 = Some(Arc::new(Node { earlier, result, count }));
    }

    pub(super) fn newest_first(&self) -> impl Iterator<Item = &GameResult> {
        let nodes = std::iter::successors(self.0.as_deref(), |node| node.earlier.0.as_deref());
        nodes.map(|node| &node.result)
    }
}

/// Drops the nodes in a loop, since a recursion could overflow the stack.
impl Drop for Results {
    fn drop(&mut self) {
        while let Some(mut node) = self.0.take().and_then(Arc::into_inner) {
            self.0 = node.earlier.0.take();
        }
    }
}

/// Each snapshot of a match has all its results, so they are stored without their fields' names.
impl Serialize for Results {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(|result| {
            let GameResult { winners, points, reason, all_lost, teams } = result;
            (winners, points, reason, all_lost, teams)
        }))
    }
}

impl<'de> Deserialize<'de> for Results {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut results = Self::default();
        for (winners, points, reason, all_lost, teams) in Vec::deserialize(deserializer)? {
            results.push(GameResult { winners, points, reason, all_lost, teams });
        }
        Ok(results)
    }
}
