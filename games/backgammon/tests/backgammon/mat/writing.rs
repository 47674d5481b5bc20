//! The files that the game writes.

use parlor_backgammon::Backgammon;
use parlor_sdk::{Game, MatchFormat, Transcript, TranscriptGame, TranscriptResult, TranscriptStep};
use parlor_sdk::{Turn, Viewer};

use super::{MATCHES, option, read, steps, wins, write};
use crate::{Random, START, assert_says, setup};

#[test]
fn a_written_file_reads_back_alike() {
    for (_, text) in MATCHES {
        let first = read(text).unwrap();
        let second = read(&write(&first).unwrap()).unwrap();
        assert_eq!((steps(&second), wins(&second)), (steps(&first), wins(&first)));
        assert_eq!((second.names, second.format), (first.names, first.format));
        assert_eq!((second.options, second.warnings), (first.options, vec![]));
    }
}

#[test]
fn a_row_that_ends_in_the_left_column_is_padded_to_the_right_one() {
    let files = MATCHES.map(|(_, text)| write(&read(text).unwrap()).unwrap()).concat();
    let rows: Vec<_> = files.lines().filter(|line| line.get(3..5) == Some(") ")).collect();
    assert!(rows.iter().any(|row| row.trim_end().len() < 15));
    assert!(rows.iter().all(|row| row.len() >= 33));
}

#[test]
fn a_name_cannot_break_the_file() {
    let clean = read(MATCHES[1].1).unwrap();
    for (given, written) in [
        ("Ann : 5   Bob", "Ann 5 Bob"),
        ("x\n Game 2\u{2028}y", "x Game 2 y"),
        ("; [Jacoby \"On\"]", "Jacoby On"),
        ("9 point match", "9 point match"),
        ("1) Wins 3 points", "1) Wins 3 points"),
        (&"é".repeat(40), &"é".repeat(15)),
    ] {
        let named = Transcript { names: vec![given.into(); 2], ..clean.clone() };
        let back = read(&write(&named).unwrap()).unwrap();
        assert_eq!((wins(&back), back.format), (wins(&clean), clean.format));
        assert_eq!(back.names, [written; 2]);
    }
    let nameless = Transcript { names: vec![":".into(), String::new()], ..clean };
    assert_eq!(read(&write(&nameless).unwrap()).unwrap().names, ["White", "Black"]);
}

/// One game without the cube in which the loser bears off nothing, scored as a single game.
fn uncounted_gammon() -> Transcript {
    let mut random = Random::new(3);
    loop {
        let mut game = Backgammon::start(&setup().with_option("cube", false)).unwrap();
        let mut steps = Vec::new();
        loop {
            let (seat, text) = match game.turn() {
                Turn::Seat(seat) => {
                    let action = random.pick(&game.legal_moves(seat));
                    (Some(seat), game.write_move(seat, action, Viewer::Referee))
                }
                Turn::Chance(count) => {
                    (None, game.write_chance(random.below(count as usize) as u64, Viewer::Referee))
                }
                _ => break,
            };
            parlor_sdk::testing::play(&mut game, &text).unwrap();
            steps.push(TranscriptStep { line: 0, seat, text });
        }
        if game.turn() == crate::won(0, 2, "gammon") {
            let (winners, points, reason) = (vec![0], vec![1, 0], "single game".into());
            let result = Some(TranscriptResult { winners, points, reason });
            return Transcript {
                options: vec![("cube".into(), "false".into())],
                games: vec![TranscriptGame { steps, result }],
                ..Transcript::default()
            };
        }
    }
}

#[test]
fn the_jacoby_rule_is_told_from_the_points_where_no_tag_names_it() {
    let mut session = uncounted_gammon();
    session.options.push(("jacoby".into(), "true".into()));
    let back = read(&write(&session).unwrap().replace("; [Jacoby \"On\"]\n", "")).unwrap();
    assert_eq!((wins(&back), option(&back, "jacoby")), (vec![(0, 1)], "true"));
    assert_eq!((back.format, back.warnings), (Some(MatchFormat::Games(1)), vec![]));
}

#[test]
fn what_the_format_cannot_hold_is_refused_with_the_reason() {
    let mut session = uncounted_gammon();
    session.options.push(("gammons".into(), "false".into()));
    assert_says(write(&session), "game 1, a gammon that did not count");
    session.games[0].steps.truncate(5);
    session.games[0].result.as_mut().unwrap().winners.clear();
    assert_says(write(&session), "game 1, which nobody won");

    let from = |position: String| write(&Transcript { position, ..Transcript::default() });
    assert_says(from("4HPwATDgc/ABMA".into()), "a session that began from a position");
    let usual = crate::id(&crate::after(&setup(), ""));
    assert!(usual.starts_with(START) && from(usual).is_ok());
}
