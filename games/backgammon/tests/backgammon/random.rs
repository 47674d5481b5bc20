//! What must hold in every state of seeded random games.

use std::collections::HashSet;

use parlor_backgammon::{Action, Backgammon};
use parlor_sdk::{Game, Match, MatchFormat, Seat, Turn, Viewer};

use crate::{Random, id, json, setup};

/// Most games are without the cube, since random players soon drop.
fn states(random: &mut Random) -> Vec<Backgammon> {
    let money = setup().with_option("beavers", true).with_option("jacoby", true);
    let series = setup().with_match(Match::new(MatchFormat::Points(11), 4, &[9, 3], ""));
    let plain = setup().with_option("cube", false);
    let mut states = Vec::new();
    for setup in [&plain, &plain, &money, &series].repeat(3) {
        for game in random.game(setup) {
            let resumed = Backgammon::start(&setup.clone().with_position(&id(&game))).unwrap();
            // An ID cannot say that a player has chosen to roll.
            if game.turn() == Turn::Chance(36) {
                assert_eq!(id(&resumed), id(&game));
            } else {
                assert_eq!(resumed, game);
            }
            let ended = game.forfeit(random.below(2)).unwrap();
            assert_eq!(Backgammon::start(&setup.clone().with_position(&id(&ended))), Ok(ended));
            states.push(game);
        }
    }
    states
}

fn decisions(random: &mut Random) -> Vec<(Backgammon, Seat)> {
    let with_seat = |game: Backgammon| match game.turn() {
        Turn::Seat(seat) => Some((game, seat)),
        _ => None,
    };
    states(random).into_iter().filter_map(with_seat).collect()
}

#[test]
fn checkers_are_conserved_and_the_board_fits_a_terminal() {
    for game in states(&mut Random::new(1)) {
        let state = json(&game);
        for (seat, sign) in [(0, 1), (1, -1)] {
            let points = state["points"].as_array().unwrap().iter();
            let on_points: i64 = points.map(|count| (count.as_i64().unwrap() * sign).max(0)).sum();
            let [bar, off] = ["bar", "off"].map(|name| state[name][seat].as_i64().unwrap());
            assert_eq!(on_points + bar + off, 15, "{}", id(&game));
        }
        let board = game.board(Viewer::Spectator);
        assert!(board.is_ascii() && board.lines().all(|line| line.len() <= 80), "{board}");
    }
}

#[test]
fn listed_moves_read_back_and_lead_to_different_games() {
    for (game, seat) in decisions(&mut Random::new(2)) {
        let mut results = HashSet::new();
        for action in game.legal_moves(seat) {
            let text = game.write_move(seat, action, Viewer::Referee);
            assert_eq!(game.parse_move(seat, &text), Ok(action), "{}: {text}", id(&game));
            assert_eq!(Action::try_from(u64::from(action)), Ok(action));
            let mut next = game.clone();
            next.apply(seat, action).unwrap();
            assert!(results.insert(id(&next)), "{}: {text}", id(&game));
        }
    }
}

#[test]
fn a_code_is_accepted_only_if_it_is_listed() {
    let random = &mut Random::new(3);
    for (game, seat) in decisions(random) {
        let listed = game.legal_moves(seat);
        for _ in 0..60 {
            let mut code = u64::from(random.pick(&listed)).to_le_bytes();
            let other = u64::from(random.pick(&listed)).to_le_bytes();
            let (one, two) = (random.below(4), random.below(2));
            match random.below(5) {
                0 => code.swap(one, two),
                1 => code[one] = other[two],
                2 => code[one] = 0,
                3 => (code[0], code[1]) = (code[0] & !7 | code[1] & 7, other[1] & !7 | code[0] & 7),
                _ => code[random.below(5)] = random.below(256) as u8,
            }
            let Ok(action) = Action::try_from(u64::from_le_bytes(code)) else { continue };
            let mut next = game.clone();
            let is_accepted = next.apply(seat, action).is_ok();
            assert_eq!(is_accepted, listed.contains(&action), "{}: {action:?}", id(&game));
            assert_eq!(is_accepted, next != game);
        }
    }
}

/// The text with a few of its letters replaced.
fn garble(random: &mut Random, text: &str) -> String {
    let junk: Vec<char> = "0123456789/-*(), :=xAbgQzé→".chars().collect();
    let mut letters: Vec<char> = text.chars().collect();
    for _ in 0..=random.below(2) {
        let place = random.below(letters.len());
        letters[place] = random.pick(&junk);
    }
    letters.into_iter().collect()
}

#[test]
fn garbled_text_is_refused_or_gives_a_sound_game() {
    let random = &mut Random::new(4);
    for (game, seat) in decisions(random) {
        let listed = game.legal_moves(seat);
        for _ in 0..8 {
            let text = game.write_move(seat, random.pick(&listed), Viewer::Referee);
            if let Ok(action) = game.parse_move(seat, &garble(random, &text)) {
                assert!(listed.contains(&action), "{}: {text}", id(&game));
            }
        }
        for position in [&id(&game), "XGID=-b----E-C---eE---c-e----B-:1:-1:1:52:4:2:0:9:10"] {
            if let Ok(read) = crate::at(&garble(random, position)) {
                assert_eq!(crate::at(&id(&read)).as_ref(), Ok(&read));
                assert_eq!(read.board(Viewer::Spectator).lines().count(), 16);
            }
        }
    }
}
