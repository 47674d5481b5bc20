//! The order that a shuffle gives.

use std::fmt;
use std::sync::Arc;

pub use parlor_abi::MAX_SHUFFLE;
use serde::{Deserialize, Serialize};

/// Each number below some count, once. This is stored as part of an event.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Vec<u16>")]
pub struct Order(Arc<[u16]>);

impl Order {
    /// A Fisher-Yates shuffle, as `docs/backend/dice.md` specifies it. It calls `below` once less
    /// than `count` times, each time for a number under its argument.
    pub fn draw(count: u16, mut below: impl FnMut(u64) -> u64) -> Self {
        let mut numbers: Vec<u16> = (0..count).collect();
        for last in (1..numbers.len()).rev() {
            numbers.swap(last, below(last as u64 + 1) as usize);
        }
        Self(numbers.into())
    }

    /// Reads numbers that are apart by spaces or commas.
    pub fn read(text: &str, count: u16) -> Result<Self, String> {
        let words = text.split([' ', ',']).filter(|word| !word.is_empty());
        let numbers: Option<Vec<u16>> = words.map(|word| word.parse().ok()).collect();
        let order = numbers.and_then(|numbers| Self::try_from(numbers).ok());
        order.filter(|order| order.count() == count).ok_or_else(|| {
            let last = count.saturating_sub(1);
            format!("a shuffle comes next: give each number from 0 to {last} once, in any order")
        })
    }

    pub fn numbers(&self) -> &[u16] {
        &self.0
    }

    pub fn count(&self) -> u16 {
        self.0.len() as u16
    }

    /// How many of a session's draws it took.
    pub fn draws(&self) -> u64 {
        self.count().saturating_sub(1).into()
    }
}

impl TryFrom<Vec<u16>> for Order {
    type Error = &'static str;

    fn try_from(numbers: Vec<u16>) -> Result<Self, Self::Error> {
        let mut sorted = numbers.clone();
        sorted.sort_unstable();
        if numbers.len() > MAX_SHUFFLE || !sorted.into_iter().eq(0..numbers.len() as u16) {
            return Err("an order must hold each number below its count once");
        }
        Ok(Self(numbers.into()))
    }
}

impl fmt::Display for Order {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.iter().map(u16::to_string).collect::<Vec<_>>().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn each_run_of_draws_gives_another_order() {
        let orders = (0..24).map(|mut run| {
            Order::draw(4, |range| {
                let value = run % range;
                run /= range;
                value
            })
        });
        assert_eq!(orders.collect::<HashSet<_>>().len(), 24);
    }

    #[test]
    fn only_a_whole_order_is_read() {
        assert_eq!(Order::read(" 2, 0  1", 3).unwrap().to_string(), "2 0 1");
        for text in ["", "0 1", "0 1 1", "0 1 3", "0 1 2 3", "0 1 two"] {
            assert!(Order::read(text, 3).is_err(), "{text}");
        }
    }
}
