//! Remembers the calls that killed a worker. Games are deterministic, so a retry would kill
//! another.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use parking_lot::RwLock;

const MAX_CALLS: usize = 1024;

#[derive(Default)]
pub(crate) struct FatalCalls {
    hasher: RandomState,
    causes: RwLock<HashMap<u64, (Instant, String)>>,
}

impl FatalCalls {
    /// Why this request killed a worker, if it is still remembered.
    pub(crate) fn cause(&self, request: &[u8], now: Instant) -> Option<String> {
        let causes = self.causes.read();
        if causes.is_empty() {
            return None;
        }
        let (until, cause) = causes.get(&self.hasher.hash_one(request))?;
        (now < *until).then(|| cause.clone())
    }

    pub(crate) fn remember(&self, request: &[u8], cause: String, until: Instant) {
        let mut causes = self.causes.write();
        if causes.len() >= MAX_CALLS {
            let oldest = causes.values().map(|(until, _)| *until).min();
            causes.retain(|_, (until, _)| Some(*until) != oldest);
        }
        causes.insert(self.hasher.hash_one(request), (until, cause));
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const REMEMBER_FOR: Duration = Duration::from_secs(60);

    #[test]
    fn a_call_is_forgotten_with_time_or_to_make_room() {
        let (fatal, began) = (FatalCalls::default(), Instant::now());
        let at = |number: usize| began + Duration::from_millis(number as u64);
        for number in 0..=MAX_CALLS {
            fatal.remember(
                &number.to_be_bytes(),
                format!("cause {number}"),
                at(number) + REMEMBER_FOR,
            );
        }
        let cause = |number: usize, now| fatal.cause(&number.to_be_bytes(), now);
        assert_eq!(cause(0, at(MAX_CALLS)), None);
        assert_eq!(cause(1, at(MAX_CALLS)).as_deref(), Some("cause 1"));
        assert_eq!(cause(1, at(1) + REMEMBER_FOR), None);
    }
}
