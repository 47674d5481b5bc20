//! The times during which no engine could serve a game's rules, in store time.

use std::time::Duration;

use parlor_core::time::Timestamp;

/// An outage that another engine has just recorded may end this far ahead of this engine's time. One
/// that ends later still is not believed yet, or every commit would get its time back again.
const MAX_SKEW: Duration = Duration::from_secs(1);

/// In order, and merged where they overlap.
#[derive(Default)]
pub(crate) struct Outages(Vec<(Timestamp, Timestamp)>);

impl Outages {
    pub(crate) fn add(&mut self, mut from: Timestamp, mut to: Timestamp) {
        if from >= to {
            return;
        }
        let first = self.0.partition_point(|&(_, end)| end < from);
        let after_last = self.0.partition_point(|&(start, _)| start <= to);
        for (start, end) in self.0.drain(first..after_last) {
            (from, to) = (from.min(start), to.max(end));
        }
        self.0.insert(first, (from, to));
    }

    /// The downtime after `since`, and a time from `now` on by which all of it is over. So a commit at
    /// that time leaves none to give back.
    pub(crate) fn downtime(&self, since: Timestamp, now: Timestamp) -> (Duration, Timestamp) {
        let later = &self.0[self.0.partition_point(|&(_, end)| end <= since)..];
        let over = later.iter().take_while(|&&(_, end)| end <= now.after(MAX_SKEW));
        over.fold((Duration::ZERO, now), |(sum, now), &(start, end)| {
            (sum.saturating_add(end.since(start.max(since))), now.max(end))
        })
    }

    /// The time since which engines have been up for this long.
    pub(crate) fn uptime_before(&self, now: Timestamp, uptime: Duration) -> Timestamp {
        let mut time = now.before(uptime);
        for &(start, end) in self.0.iter().rev().skip_while(|&&(start, _)| start >= now) {
            if end <= time {
                break;
            }
            time = time.before(end.min(now).since(start));
        }
        time
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outages(seconds: &[(i64, i64)]) -> Outages {
        let mut outages = Outages::default();
        seconds.iter().for_each(|&(from, to)| outages.add(at(from), at(to)));
        outages
    }

    fn at(seconds: i64) -> Timestamp {
        Timestamp(seconds * 1000)
    }

    #[test]
    fn overlaps_count_once_and_an_outage_that_ends_in_the_future_not_at_all() {
        let outages = outages(&[(30, 40), (10, 20), (15, 35), (60, 70), (90, 5000)]);
        assert_eq!(outages.downtime(at(12), at(100)), (Duration::from_secs(38), at(100)));
        assert_eq!(outages.downtime(at(65), at(69)), (Duration::from_secs(5), at(70)));
        assert_eq!(outages.downtime(at(70), at(100)), (Duration::ZERO, at(100)));
    }

    #[test]
    fn uptime_skips_the_outages() {
        let outages = outages(&[(10, 20), (30, 90)]);
        let before = |seconds| outages.uptime_before(at(100), Duration::from_secs(seconds));
        assert_eq!([5, 10, 15, 25].map(before), [95, 90, 25, 5].map(at));
    }
}
