//! One session's commits and snapshots, in memory.

use std::collections::{BTreeMap, HashMap};

use crate::{
    Commit, CommitLink, Hash, MAX_SEGMENT_COMMITS, NewSnapshots, Segment, Snapshot, to_i64,
};

#[derive(Default)]
pub(crate) struct Log {
    pub commits: Vec<Commit>,
    pub snapshots: BTreeMap<u64, Snapshot>,
    pub requests: HashMap<Hash, u64>,
}

impl Log {
    pub(crate) fn push(&mut self, version: u64, data: Vec<u8>) {
        self.commits.push(Commit { version, link: CommitLink(to_i64(version)), data });
    }

    /// The last `limit` of the commits that end after `after` and not after `until`.
    pub(crate) fn commits(&self, after: u64, until: u64, limit: usize) -> Vec<Commit> {
        let count_to = |version| self.commits.partition_point(|it| it.version <= version);
        let end = count_to(until);
        self.commits[count_to(after).max(end.saturating_sub(limit))..end].into()
    }

    pub(crate) fn segment(&self, version: u64) -> Segment {
        let before = self.snapshots.range(..version).next_back().map(|(_, it)| it.clone());
        let after = before.as_ref().map_or(0, |snapshot| snapshot.version);
        let until = self.snapshots.range(version..).next().map_or(u64::MAX, |(&end, _)| end);
        Segment { snapshot: before, commits: self.commits(after, until, MAX_SEGMENT_COMMITS) }
    }

    pub(crate) fn add_snapshots(&mut self, new: NewSnapshots) {
        if new.replace_all {
            self.snapshots.clear();
        }
        let head = self.commits.last().map(|last| last.version);
        for (snapshot, commit) in new.snapshots {
            if commit.is_some() || head == Some(snapshot.version) {
                self.snapshots.insert(snapshot.version, snapshot);
            }
        }
        self.requests.extend(new.requests);
    }
}
