//! Says in words when a player's connection comes or goes.

use std::collections::BTreeSet;

use super::Narrator;
use super::text::paragraph;

/// Remembers what has been said, so that only changes are told.
#[derive(Clone, Default)]
pub struct ConnectedNews {
    absent: BTreeSet<u32>,
}

impl ConnectedNews {
    /// Describes the changes since the last call, for the people who do not sit in `own_seats`.
    pub fn tell(&mut self, narrator: &Narrator, own_seats: &[u32]) -> String {
        let mut lines = Vec::new();
        for (number, seat) in (0..).zip(&narrator.session.seats) {
            let words = match seat.connected {
                _ if own_seats.contains(&number) || !seat.bot.is_empty() => continue,
                // Someone who has just joined takes a moment to connect, which is not news.
                _ if seat.open => {
                    self.absent.insert(number);
                    continue;
                }
                Some(true) if self.absent.remove(&number) => "is connected",
                Some(false) if self.absent.insert(number) => "is not connected",
                _ => continue,
            };
            lines.push(format!("{} {words}.", narrator.player(number)));
        }
        paragraph(lines)
    }
}
