//! Decides which worker gives way when workers hold too much memory.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

/// About the fastest that workers can fill new memory, in bytes a second.
const FILL_RATE: f64 = (8u64 << 30) as f64;
const MIN_CHECK_INTERVAL: Duration = Duration::from_millis(4);
const MAX_CHECK_INTERVAL: Duration = Duration::from_millis(500);

/// One measurement of one worker.
pub(super) struct Usage {
    pub game: Arc<str>,
    pub bytes: u64,
    pub is_idle: bool,
}

/// The index of the worker to kill, if the budget or one game's share of it is exceeded.
pub(super) fn choose_victim(workers: &[Usage], limit: u64) -> Option<usize> {
    let games = bytes_by_game(workers);
    let mut share = max_per_game(limit);
    if games.values().sum::<u64>() > limit {
        share = share.min(limit / games.len() as u64);
    }
    let candidates = workers.iter().enumerate().filter(|(_, worker)| games[&*worker.game] > share);
    let has_larger = |worker: &Usage| {
        workers.iter().any(|other| other.game == worker.game && other.bytes > worker.bytes)
    };
    // An idle worker loses no call. A game's largest worker goes last, so that its call can finish.
    let victim = candidates.max_by_key(|(_, it)| (it.is_idle, has_larger(it), it.bytes));
    victim.map(|(index, _)| index)
}

/// About the shortest time in which the workers could pass a limit.
pub(super) fn check_interval(workers: &[Usage], limit: u64) -> Duration {
    let games = bytes_by_game(workers);
    let rooms = games.values().map(|&bytes| max_per_game(limit).saturating_sub(bytes));
    let room = rooms.fold(limit.saturating_sub(games.values().sum()), u64::min);
    Duration::from_secs_f64(room as f64 / FILL_RATE).clamp(MIN_CHECK_INTERVAL, MAX_CHECK_INTERVAL)
}

fn max_per_game(limit: u64) -> u64 {
    limit / 4 * 3
}

fn bytes_by_game(workers: &[Usage]) -> BTreeMap<&str, u64> {
    let mut games = BTreeMap::new();
    workers.iter().for_each(|worker| *games.entry(&*worker.game).or_default() += worker.bytes);
    games
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUSY: bool = false;
    const IDLE: bool = true;

    fn victim(workers: &[(&str, u64, bool)]) -> Option<usize> {
        let usage = |&(game, bytes, is_idle)| Usage { game: Arc::from(game), bytes, is_idle };
        choose_victim(&Vec::from_iter(workers.iter().map(usage)), 100)
    }

    #[test]
    fn one_game_may_hold_three_quarters() {
        assert_eq!(victim(&[("go", 50, BUSY), ("go", 25, BUSY), ("hex", 25, IDLE)]), None);
        assert_eq!(victim(&[("go", 50, BUSY), ("go", 26, BUSY), ("hex", 1, IDLE)]), Some(1));
        assert_eq!(victim(&[("go", 50, IDLE), ("go", 26, BUSY)]), Some(0));
    }

    #[test]
    fn in_a_full_budget_only_a_game_with_more_than_an_equal_share_gives_way() {
        assert_eq!(victim(&[("go", 60, BUSY), ("hex", 41, IDLE)]), Some(0));
        assert_eq!(victim(&[("go", 60, BUSY), ("hex", 40, IDLE), ("nim", 1, IDLE)]), Some(1));
    }
}
