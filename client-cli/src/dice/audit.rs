//! Checks a log's random draws against the commitment and the entropy that were saved here.

use std::collections::BTreeMap;

use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{Aborted, Chance, Draw, Event, Finished, Shuffle};
use serde::Serialize;

use super::scheme;
use crate::home::SavedSession;

/// The most things that a game may shuffle.
const MAX_SHUFFLE: u32 = 1024;

/// Counts of the draws that were checked.
#[derive(Default, Serialize)]
pub struct Audit {
    #[serde(rename = "draws")]
    pub draws: u64,
    /// Draws whose values the game hides from this seat.
    #[serde(rename = "secret_draws")]
    pub secret_draws: u64,
    /// Draws that the engine could have chosen, since none of our entropy was in them yet.
    #[serde(rename = "draws_before_own_entropy")]
    pub draws_before_own_entropy: u64,
    /// Shuffles, whose draws are counted with the others.
    #[serde(rename = "shuffles", skip_serializing_if = "is_zero")]
    pub shuffles: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

struct Auditor<'a> {
    saved: &'a SavedSession,
    seed: &'a [u8],
    entropy: Vec<&'a [u8]>,
    has_moved: Vec<bool>,
    /// The version of each seat's last `Joined`.
    last_joins: BTreeMap<u32, u64>,
    has_own_entropy: bool,
    audit: Audit,
}

/// Checks the whole log. An error says what is wrong, and at which event.
pub fn run(saved: &SavedSession, seats: usize, log: &[Event]) -> Result<Audit, String> {
    let seed = log.last().and_then(revealed_seed).ok_or("the engine did not reveal the seed")?;
    if scheme::commitment(&saved.id, seed) != saved.dice_commitment {
        return Err("the revealed seed does not fit the commitment saved before play".into());
    }
    let join = |event: &Event| match &event.kind {
        Some(Kind::Joined(joined)) => Some((joined.seat, event.version)),
        _ => None,
    };
    let mut auditor = Auditor {
        saved,
        seed,
        entropy: vec![&[]; seats],
        has_moved: vec![false; seats],
        last_joins: log.iter().filter_map(join).collect(),
        has_own_entropy: false,
        audit: Audit::default(),
    };
    for (version, event) in (1..).zip(log) {
        auditor.check_event(version, event).map_err(|why| format!("event {version} {why}"))?;
    }
    let is_in_log = |seat: u32, own: &[u8]| auditor.entropy.get(seat as usize) == Some(&own);
    match saved.seats.iter().find(|(seat, it)| it.joined_here && !is_in_log(**seat, &it.entropy)) {
        Some((seat, _)) => Err(format!("the log lacks the entropy that seat {seat} joined with")),
        None => Ok(auditor.audit),
    }
}

/// The dice seed, if this is an event that ends a session and reveals it.
fn revealed_seed(event: &Event) -> Option<&[u8]> {
    match &event.kind {
        Some(
            Kind::Finished(Finished { dice_seed, .. }) | Kind::Aborted(Aborted { dice_seed, .. }),
        ) => (!dice_seed.is_empty()).then_some(dice_seed),
        None
        | Some(
            Kind::Created(_)
            | Kind::Joined(_)
            | Kind::Left(_)
            | Kind::GameStarted(_)
            | Kind::Chance(_)
            | Kind::Moved(_)
            | Kind::Resigned(_)
            | Kind::Offered(_)
            | Kind::OfferAnswered(_)
            | Kind::TookBack(_)
            | Kind::TimedOut(_)
            | Kind::TimeGivenBack(_)
            | Kind::SeatTokenReset(_)
            | Kind::SeatReplaced(_)
            | Kind::Adjudicated(_)
            | Kind::ClockAdjusted(_)
            | Kind::Paused(_)
            | Kind::Resumed(_)
            | Kind::PhaseEnded(_)
            | Kind::GameEnded(_),
        ) => None,
    }
}

impl<'a> Auditor<'a> {
    fn check_event(&mut self, version: u64, event: &'a Event) -> Result<(), String> {
        if event.version != version {
            return Err("is missing".into());
        }
        match &event.kind {
            Some(Kind::Joined(joined)) => {
                self.vacate(joined.seat)?;
                // Someone who leaves later is not us, and their entropy is in no draw.
                let stays = self.last_joins.get(&joined.seat) == Some(&version);
                if stays { self.add_entropy(joined.seat, &joined.entropy, false) } else { Ok(()) }
            }
            Some(Kind::Left(left)) => self.vacate(left.seat),
            // The engine made this move, so it cannot have entropy that was sent from here.
            Some(Kind::Moved(moved)) if moved.timed_out && moved.entropy.is_empty() => {
                *self.has_moved.get_mut(moved.seat as usize).ok_or("names no seat")? = true;
                Ok(())
            }
            Some(Kind::Moved(moved)) => self.add_entropy(moved.seat, &moved.entropy, true),
            Some(Kind::Chance(Chance { draw, shuffle, .. })) => match (draw, shuffle) {
                (Some(draw), None) => self.check_draw(*draw),
                (None, Some(shuffle)) => self.check_shuffle(shuffle),
                (None, None) => Err("names no draw".into()),
                (Some(_), Some(_)) => Err("is both a draw and a shuffle".into()),
            },
            None
            | Some(
                Kind::Created(_)
                | Kind::GameStarted(_)
                | Kind::Resigned(_)
                | Kind::Offered(_)
                | Kind::OfferAnswered(_)
                | Kind::TookBack(_)
                | Kind::TimedOut(_)
                | Kind::TimeGivenBack(_)
                | Kind::SeatTokenReset(_)
                | Kind::SeatReplaced(_)
                | Kind::Adjudicated(_)
                | Kind::ClockAdjusted(_)
                | Kind::Paused(_)
                | Kind::Resumed(_)
                | Kind::PhaseEnded(_)
                | Kind::GameEnded(_)
                | Kind::Finished(_)
                | Kind::Aborted(_),
            ) => Ok(()),
        }
    }

    /// Clears a seat's entropy as its player changes. After play has begun, the engine could use
    /// that to steer the draws.
    fn vacate(&mut self, seat: u32) -> Result<(), String> {
        if self.audit.draws > 0 || self.has_moved.contains(&true) {
            return Err(format!("changes who sits in seat {seat} after play began"));
        }
        *self.entropy.get_mut(seat as usize).ok_or("names no seat")? = &[];
        Ok(())
    }

    /// Records a seat's entropy. A seat may add it only once, by its first move at the latest,
    /// since otherwise the engine could use it to steer later draws.
    fn add_entropy(&mut self, seat: u32, entropy: &'a [u8], is_move: bool) -> Result<(), String> {
        let index = seat as usize;
        let accepts_entropy =
            self.entropy.get(index).ok_or("names no seat")?.is_empty() && !self.has_moved[index];
        self.has_moved[index] |= is_move;
        if !accepts_entropy {
            let late = || format!("adds entropy for seat {seat} when it may not");
            return if entropy.is_empty() { Ok(()) } else { Err(late()) };
        }
        let own = self.saved.seats.get(&seat).filter(|held| !held.entropy.is_empty());
        if let Some(held) = own.filter(|held| is_move || held.joined_here) {
            if held.entropy != entropy {
                return Err(format!("lacks the entropy that seat {seat} sent from here"));
            }
            self.has_own_entropy = true;
        }
        self.entropy[index] = entropy;
        Ok(())
    }

    fn check_draw(&mut self, Draw { number, range, value }: Draw) -> Result<(), String> {
        self.count_draws(number, 1, value.is_none())?;
        let expected = scheme::draw(&self.saved.id, self.seed, &self.entropy, number, range);
        match (value, expected.ok_or("draws from an empty range")?) {
            (Some(value), expected) if value != expected => {
                Err(format!("drew {value}, where the seed gives {expected}"))
            }
            _ => Ok(()),
        }
    }

    fn check_shuffle(&mut self, Shuffle { number, count, order }: &Shuffle) -> Result<(), String> {
        if !(1..=MAX_SHUFFLE).contains(count) {
            return Err(format!("shuffles {count} things, which no game may"));
        }
        self.count_draws(*number, u64::from(count - 1), order.is_empty())?;
        self.audit.shuffles += 1;
        let expected =
            || scheme::shuffle(&self.saved.id, self.seed, &self.entropy, *number, *count);
        if order.is_empty() || expected().as_ref() == Some(order) {
            Ok(())
        } else {
            Err("shuffled into another order than the seed gives".into())
        }
    }

    /// Counts some draws, and checks that they follow the last.
    fn count_draws(&mut self, first: u64, count: u64, are_secret: bool) -> Result<(), String> {
        if first != self.audit.draws {
            return Err(format!("is draw {first}, where draw {} was due", self.audit.draws));
        }
        self.audit.draws += count;
        self.audit.secret_draws += if are_secret { count } else { 0 };
        self.audit.draws_before_own_entropy += if self.has_own_entropy { 0 } else { count };
        Ok(())
    }
}

#[cfg(test)]
mod tests;
