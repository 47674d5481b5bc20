//! Answers recorded from GNU Backgammon.

use parlor_sdk::testing::{legal_moves, play};
use parlor_sdk::{Game, Turn};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{after, at, id, setup};

#[test]
fn the_plays_of_600_positions_lead_to_the_recorded_boards() {
    let cases: Vec<_> = include_str!("../data/plays.txt").lines().skip(1).collect();
    assert_eq!(cases.len(), 600);
    for case in cases {
        let [board, dice, count, fingerprint] = case.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{case}")
        };
        let game = after(&setup().with_option("cube", false).with_position(board), dice);
        let result = |text: &String| {
            let mut next = game.clone();
            assert_eq!(play(&mut next, text), Ok(()), "{case}: {text}");
            id(&next)[..14].to_owned()
        };
        let moves = legal_moves(&game);
        let mut boards: Vec<_> = moves.iter().filter(|text| *text != "pass").map(result).collect();
        boards.sort();
        let digest = Sha256::digest(boards.join("\n"));
        let digest: String = digest[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!((&*boards.len().to_string(), &*digest), (count, fingerprint), "{case}");
        assert_eq!(moves.len(), boards.len().max(1), "{case}");
    }
}

#[test]
fn the_42_ids_mean_what_was_recorded_and_are_written_back() {
    let cases: Vec<_> = include_str!("../data/ids.txt").lines().skip(1).collect();
    assert_eq!(cases.len(), 42);
    for case in cases {
        let (recorded, fields) = case.split_once(' ').unwrap();
        let fields: Value = serde_json::from_str(fields).unwrap();
        let game = at(recorded).unwrap();
        let state = crate::json(&game);
        let money = json!({"length": 0, "score": [0, 0], "crawford": false});
        let series = if state["match"].is_null() { &money } else { &state["match"] };
        let resigned = &fields[5];
        let read = json!([
            state["on_roll"],
            state["dice"],
            state["cube"]["value"],
            state["cube"]["owner"],
            state["phase"] == "doubled",
            resigned,
            series["length"],
            series["score"],
            series["crawford"],
            state["pips"],
        ]);
        assert_eq!(read, fields, "{recorded}");
        if resigned == 0 {
            assert_eq!(id(&game), recorded);
        } else {
            assert_eq!(at(&id(&game)), Ok(game));
        }
    }
}

#[test]
fn a_resignation_on_offer_is_taken_as_declined() {
    let game = at("nwcAwUNnHAAAAA:AUngABAAEAAE").unwrap();
    assert_eq!(game.turn(), Turn::Seat(0));
    assert_eq!(id(&game), "nwcAwUNnHAAAAA:AQHgABAAEAAE");
}
