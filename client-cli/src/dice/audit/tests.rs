use parlor_proto::v1::{Joined, Left, Moved, SeatReplaced, Session};

use super::*;
use crate::home::HeldSeat;
use crate::remote::Address;

const SEED: [u8; 32] = [7; 32];

/// Audits a log for seat 1, which joined with the entropy "ours".
fn audit(events: &[Kind], dice_seed: &[u8]) -> Result<Audit, String> {
    let dice_commitment = scheme::commitment("m1", &SEED);
    let session = Session { id: "m1".into(), dice_commitment, ..Session::default() };
    let mut saved = SavedSession::new(&Address::default(), &session);
    saved
        .seats
        .insert(1, HeldSeat { joined_here: true, entropy: "ours".into(), ..HeldSeat::default() });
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

fn shuffled(number: u64, count: u32, order: Vec<u32>) -> Kind {
    Kind::Chance(Chance { shuffle: Some(Shuffle { number, count, order }), ..Chance::default() })
}

#[test]
fn a_shuffle_must_be_the_seed_s_and_take_its_draws_in_turn() {
    let order = scheme::shuffle("m1", &SEED, &[b"", b"ours"], 51, 9).unwrap();
    let after_a_deal = |last| audit(&[joined("ours"), shuffled(0, 52, vec![]), last], &SEED);
    let found = after_a_deal(shuffled(51, 9, order.clone())).unwrap();
    assert_eq!((found.shuffles, found.draws, found.secret_draws), (2, 59, 51));

    let mut swapped = order.clone();
    swapped.swap(0, 8);
    for (last, why) in [
        (shuffled(51, 9, swapped), "another order"),
        (shuffled(51, 9, order[..8].to_vec()), "another order"),
        (shuffled(52, 9, order), "where draw 51 was due"),
        (shuffled(51, 0, vec![]), "no game may"),
        (shuffled(51, u32::MAX, vec![0]), "no game may"),
    ] {
        assert!(after_a_deal(last).err().unwrap().contains(why), "{why}");
    }
}
