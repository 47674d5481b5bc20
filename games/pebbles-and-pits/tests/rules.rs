mod common;

use common::{after, at, drawn, position, start, won_by};
use parlor_sdk::testing::{legal_moves, play};
use parlor_sdk::{Game, Refusal};

/// White leads the full ring around d5 by 6 to 3.
const FULL_RING: &str = "d5 c4:0/1,c5:1/0,d4:2/0,d6:1/0,e5:1/2,e6:1/0 w 18 21 3";

/// White leads the ring around the corner a1, though not in each pit.
const CORNER: &str = "a1 a2:2/0,b1:0/1 w 0 0 199";

fn result(options: &'static str, before: &str, moves: &str) -> String {
    position(&after(at(options, before).unwrap(), moves))
}

#[track_caller]
fn assert_illegal(options: &'static str, before: &str, text: &str, rule: &str) {
    assert_eq!(play(&mut at(options, before).unwrap(), text), Err(Refusal::illegal(rule)));
}

#[test]
fn a_pebble_is_placed_from_the_supply_in_an_edge_pit() {
    let before = "d4 - w 1 0 9";
    assert_eq!(result("", before, "a1"), "d4 a1:1/0 b 0 0 0");
    assert_illegal("", before, "b2", "pebbles are placed in edge pits, and b2 is not one");
    assert_illegal("", "d4 - b 1 0 9", "a1", "your supply has no pebble left to place");
}

#[test]
fn the_rim_of_a_missing_pit_is_edge() {
    assert_eq!(result("radius=6 missing=b2", "f6 - w 1 1 0", "c3"), "f6 c3:1/0 b 0 1 0");
    assert_illegal(
        "radius=6",
        "f6 - w 1 1 0",
        "c3",
        "pebbles are placed in edge pits, and c3 is not one",
    );
    assert_illegal("radius=6 missing=b2", "f6 a1:1/0 w 1 1 0", "a1-b2", "the field has no pit b2");
}

#[test]
fn every_move_stays_on_the_field() {
    for text in ["a5", "a4-a5", "a5-a4", "xa5"] {
        assert_illegal("", "a4 a4:1/0 w 1 1 0", text, "the field has no pit a5");
    }
}

#[test]
fn one_pebble_steps_to_a_neighbour_even_beside_the_goal_pebble() {
    let before = "d4 c3:2/0,c4:0/1 w 0 0 0";
    assert_eq!(result("", before, "c3-d4"), "d4 c3:1/0,c4:0/1,d4:1/0 b 0 0 1");
    assert_illegal("", before, "c3-d2", "d2 is not next to c3");
    assert_illegal("", before, "c3-c3", "c3 is not next to c3");
    assert_illegal("", before, "c4-c5", "you have no pebble in c4");
}

#[test]
fn a_pit_where_the_opponent_has_more_cannot_be_entered() {
    let before = "d4 a1:0/1,a2:1/1,b1:0/2,b2:1/0 w 1 0 0";
    assert_eq!(result("", before, "b2-a2"), "d4 a1:0/1,a2:2/1,b1:0/2 b 1 0 1");
    for text in ["a1", "b2-a1"] {
        assert_illegal("", before, text, "you cannot enter a1, where you have 0 against 1");
    }
    assert!(result("entry=after", before, "a1").starts_with("d4 a1:1/1,"));
    assert_illegal("entry=after", before, "b1", "you cannot enter b1, where you have 0 against 2");
}

#[test]
fn a_pit_where_the_opponent_has_more_cannot_be_left() {
    assert_illegal("", FULL_RING, "e5-f6", "you cannot leave e5, where you have 1 against 2");
    assert_eq!(result("", "d4 a1:1/1 w 0 0 0", "a1-a2"), "d4 a1:0/1,a2:1/0 b 0 0 1");
}

#[test]
fn an_exchange_trades_places_and_only_a_capture_resets_the_quiet_count() {
    assert_eq!(
        result("", FULL_RING, "xe5"),
        "e5 c4:0/1,c5:1/0,d4:2/0,d5:1/0,d6:1/0,e6:1/0 b 18 21 0"
    );
    assert_eq!(
        result("", FULL_RING, "xd4"),
        "d4 c4:0/1,c5:1/0,d5:2/0,d6:1/0,e5:1/2,e6:1/0 b 18 21 4"
    );
}

#[test]
fn an_exchange_needs_a_full_ring_and_a_majority() {
    assert_illegal("", FULL_RING, "xd3", "d3 is not next to the goal pebble in d5");
    assert_illegal("", CORNER, "xa2", "an exchange needs a full ring, and b2 is empty");
    let level = "a1 a2:2/0,b1:0/1,b2:0/1 w 0 0 0";
    assert_illegal("", level, "xa2", "you need a majority in the ring, where you have 2 against 2");
}

#[test]
fn an_exchange_needs_a_pebble_of_your_own_unless_any_pit_will_do() {
    assert_illegal("", FULL_RING, "xc4", "you have no pebble in c4");
    assert_eq!(
        result("exchange=any", FULL_RING, "xc4"),
        "c4 c5:1/0,d4:2/0,d6:1/0,e5:1/2,e6:1/0 b 18 21 0"
    );
}

#[test]
fn removal_wins_even_at_the_quiet_limit() {
    let game = after(at("", CORNER).unwrap(), "remove");
    assert_eq!(position(&game), "- a2:2/0,b1:0/1 b 0 0 200");
    assert_eq!(game.turn(), won_by(0));
    assert_eq!(after(at("", CORNER).unwrap(), "a2-a3").turn(), drawn());
}

#[test]
fn removal_needs_an_edge_pit_and_a_majority_outside_it() {
    assert_illegal("", FULL_RING, "remove", "the goal pebble is in d5, not in an edge pit");
    let rule = "you need a majority in the ring, where you have 0 against 0";
    assert_illegal("", "a1 a1:5/0 w 0 0 0", "remove", rule);
    let rule = "removal needs a majority in each ring pit, and in b1 you have 0 against 1";
    assert_illegal("removal=each", CORNER, "remove", rule);
    assert!(result("removal=each", "a1 a2:1/0,b1:2/1,b2:1/0 w 0 0 0", "remove").starts_with("- "));
}

#[test]
fn a_player_passes_only_without_a_move() {
    let pinned = "d4 a1:1/2 w 0 0 0";
    assert_eq!(legal_moves(&at("", pinned).unwrap()), ["pass"]);
    assert_eq!(result("", pinned, "pass"), "d4 a1:1/2 b 0 0 1");
    let rule = "you cannot pass while you have a move, such as a1-a2";
    assert_illegal("", "d4 a1:1/2 b 0 0 1", "pass", rule);
}

#[test]
fn the_default_quiet_limit_grows_with_the_radius() {
    for (options, limit) in [("", 200), ("radius=8", 1000), ("radius=8 quiet_limit=20", 20)] {
        let game = at(options, &format!("d4 - w 0 0 {}", limit - 2)).unwrap();
        assert_eq!(after(game, "pass pass").turn(), drawn());
    }
}

#[test]
fn the_largest_field_does_not_wrap_around() {
    assert_eq!(legal_moves(&start("radius=8 first=white")).len(), 42);
    let corners = at("radius=8", "h8 h15:1/0,o15:1/0 w 0 0 0").unwrap();
    let steps = ["h15-g14", "h15-h14", "h15-i15", "o15-n14", "o15-n15", "o15-o14"];
    assert_eq!(legal_moves(&corners), steps);
}
