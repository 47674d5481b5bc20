//! A limit on something that callers share, with a fair share for each of them.
//!
//! An account may hold at most three times what is still free. So one that is alone gets three
//! quarters of the limit, the next gets three quarters of the rest, and some is always left for a
//! newcomer. This needs no list of the tenants, and no guess at how many are active.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

const MAX_HELD_PER_FREE: usize = 3;

/// A limit, and the accounts that share it. `K` names an account, such as a tenant.
pub struct Budget<K> {
    total: Arc<Total>,
    accounts: Mutex<HashMap<K, Weak<Usage>>>,
}

struct Total {
    limit: usize,
    is_shared: bool,
    used: AtomicUsize,
}

struct Usage {
    total: Arc<Total>,
    used: AtomicUsize,
}

/// One caller's use of a [`Budget`]. Clones share it.
#[derive(Clone)]
pub struct Account(Arc<Usage>);

/// An amount that was taken from a [`Budget`]. It is returned on drop.
#[must_use]
pub struct Reservation {
    account: Account,
    amount: usize,
}

impl<K: Hash + Eq> Budget<K> {
    /// If `is_shared` is false, nothing is kept back. That suits an engine without API keys, whose
    /// callers are all one tenant.
    pub fn new(limit: usize, is_shared: bool) -> Self {
        let total = Arc::new(Total { limit, is_shared, used: AtomicUsize::new(0) });
        Self { total, accounts: Mutex::default() }
    }

    pub fn limit(&self) -> usize {
        self.total.limit
    }

    pub fn used(&self) -> usize {
        self.total.used.load(Relaxed)
    }

    pub fn account(&self, name: K) -> Account {
        let mut accounts = self.accounts.lock();
        if let Some(usage) = accounts.get(&name).and_then(Weak::upgrade) {
            return Account(usage);
        }
        if accounts.len() == accounts.capacity() {
            accounts.retain(|_, usage| usage.strong_count() > 0);
        }
        let account = self.unnamed_account();
        accounts.insert(name, Arc::downgrade(&account.0));
        account
    }

    /// A new account that cannot be looked up, for a caller that keeps it.
    pub fn unnamed_account(&self) -> Account {
        Account(Arc::new(Usage { total: self.total.clone(), used: AtomicUsize::new(0) }))
    }
}

impl Account {
    /// The limit of the whole budget.
    pub fn limit(&self) -> usize {
        self.0.total.limit
    }

    /// `None` if the amount does not fit in the limit, or in this account's share of it. An account
    /// that holds nothing may take all that is free, so that any one request can be served.
    pub fn try_reserve(&self, amount: usize) -> Option<Reservation> {
        let Usage { total, used: own } = &*self.0;
        let held = own.load(Relaxed);
        let add_if_fair = |used: usize| {
            let free = total.limit.checked_sub(used.checked_add(amount)?)?;
            let is_fair = held.saturating_add(amount) <= free.saturating_mul(MAX_HELD_PER_FREE);
            (is_fair || held == 0 || !total.is_shared).then_some(used + amount)
        };
        total.used.fetch_update(Relaxed, Relaxed, add_if_fair).ok()?;
        own.fetch_add(amount, Relaxed);
        Some(Reservation { account: self.clone(), amount })
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.account.0.used.fetch_sub(self.amount, Relaxed);
        self.account.0.total.used.fetch_sub(self.amount, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take_all(budget: &Budget<&'static str>, name: &'static str) -> Vec<Reservation> {
        std::iter::from_fn(|| budget.account(name).try_reserve(1)).collect()
    }

    #[test]
    fn each_greedy_account_leaves_a_quarter_of_what_it_found() {
        let budget = Budget::new(64, true);
        let held = ["a", "b", "c", "d", "e"].map(|name| take_all(&budget, name));
        assert_eq!(held.each_ref().map(Vec::len), [48, 12, 3, 1, 0]);
        drop(held);
        assert_eq!((budget.used(), take_all(&budget, "e").len()), (0, 48));
    }

    #[test]
    fn a_budget_that_is_not_shared_keeps_nothing_back() {
        assert_eq!(take_all(&Budget::new(64, false), "a").len(), 64);
    }
}
