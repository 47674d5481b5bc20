//! Checks a log's random draws against the commitment and the entropy that were saved here.

use std::collections::BTreeMap;

use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{Aborted, Draw, Event, Finished};
use serde::Serialize;

use super::scheme;
use crate::home::SavedSession;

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
            Some(Kind::Moved(moved)) => self.add_entropy(moved.seat, &moved.entropy, true),
            Some(Kind::Chance(chance)) => self.check_draw(chance.draw.ok_or("names no draw")?),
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
        if number != self.audit.draws {
            return Err(format!("is draw {number}, where draw {} was due", self.audit.draws));
        }
        let expected = scheme::draw(&self.saved.id, self.seed, &self.entropy, number, range);
        match (value, expected.ok_or("draws from an empty range")?) {
            (Some(value), expected) if value != expected => {
                return Err(format!("drew {value}, where the seed gives {expected}"));
            }
            (Some(_), _) => {}
            (None, _) => self.audit.secret_draws += 1,
        }
        self.audit.draws += 1;
        self.audit.draws_before_own_entropy += u64::from(!self.has_own_entropy);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use parlor_proto::v1::{Chance, Joined, Left, Moved, SeatReplaced, Session};

    use super::*;
    use crate::home::HeldSeat;
    use crate::remote::Address;

    const SEED: [u8; 32] = [7; 32];

    /// Audits a log for seat 1, which joined with the entropy "ours".
    fn audit(events: &[Kind], dice_seed: &[u8]) -> Result<Audit, String> {
        let dice_commitment = scheme::commitment("m1", &SEED);
        let session = Session { id: "m1".into(), dice_commitment, ..Session::default() };
        let mut saved = SavedSession::new(&Address::default(), &session);
        saved.seats.insert(
            1,
            HeldSeat { joined_here: true, entropy: "ours".into(), ..HeldSeat::default() },
        );
        let end = Kind::Aborted(Aborted { dice_seed: dice_seed.into(), ..Aborted::default() });
        let kinds = events.iter().cloned().chain([end]);
        let log =
            (1..).zip(kinds).map(|(version, kind)| Event { version, time: None, kind: Some(kind) });
        run(&saved, 2, &Vec::from_iter(log))
    }

    fn joined(entropy: &str) -> Kind {
        Kind::Joined(Joined { seat: 1, entropy: entropy.into(), ..Joined::default() })
    }

    fn moved(seat: u32, entropy: &str) -> Kind {
        Kind::Moved(Moved { seat, entropy: entropy.into(), ..Moved::default() })
    }

    #[test]
    fn a_hidden_value_is_counted_but_not_checked() {
        let draw = Some(Draw { number: 0, range: 6, value: None });
        let events = [joined("ours"), Kind::Chance(Chance { draw, ..Chance::default() })];
        let found = audit(&events, &SEED).unwrap();
        assert_eq!((found.draws, found.secret_draws, found.draws_before_own_entropy), (1, 1, 0));
    }

    fn left() -> Kind {
        Kind::Left(Left { seat: 1 })
    }

    /// The first draw, as it falls when seat 1 has given this entropy.
    fn drawn_with(entropy: &str) -> Kind {
        let value = scheme::draw("m1", &SEED, &[b"", entropy.as_bytes()], 0, 1 << 40);
        let draw = Some(Draw { number: 0, range: 1 << 40, value });
        Kind::Chance(Chance { draw, ..Chance::default() })
    }

    #[test]
    fn entropy_leaves_with_its_player_but_outlasts_a_replacement() {
        let replaced = Kind::SeatReplaced(SeatReplaced { seat: 1, ..SeatReplaced::default() });
        let log = |drawn| [joined("theirs"), left(), joined("ours"), replaced.clone(), drawn];
        assert_eq!(audit(&log(drawn_with("ours")), &SEED).unwrap().draws_before_own_entropy, 0);
        assert!(audit(&log(drawn_with("theirs")), &SEED).is_err());
    }

    #[test]
    fn each_way_to_steer_the_draws_fails() {
        for (events, why) in [
            (vec![moved(0, "")], "the log lacks the entropy"),
            (vec![joined(""), moved(1, "ours")], "event 1 lacks the entropy"),
            (vec![joined("ours"), left(), drawn_with("")], "the log lacks the entropy"),
            (vec![joined("ours"), left(), joined("other")], "event 3 lacks the entropy"),
            (vec![joined("ours"), drawn_with("ours"), left()], "event 3 changes who sits"),
            (vec![joined("ours"), moved(1, "other")], "event 2 adds entropy"),
            (vec![joined("ours"), moved(0, ""), moved(0, "late")], "event 3 adds entropy"),
            (vec![joined("ours"), Kind::Chance(Chance::default())], "event 2 names no draw"),
        ] {
            assert!(audit(&events, &SEED).err().unwrap().starts_with(why), "{why}");
        }
        assert!(audit(&[joined("ours")], &[]).err().unwrap().contains("did not reveal"));
    }
}
