//! Files as programs write them, and as people save them.

use parlor_sdk::MatchFormat;

use super::{MATCHES, file, option, read, steps, wins};

#[test]
fn the_steps_that_a_file_leaves_implied_are_spelt_out() {
    let rows = "  1)                             13: 8/5 6/5\n\
                  2) 66: 24/18 24/18 13/7 13/7    Doubles => 2\n\
                  3)  Takes                      42: ????\n      Wins 2 points";
    let transcript = read(&file(7, rows)).unwrap();
    let expected = [
        (None, "1-3"),
        (Some(1), "8/5 6/5"),
        (Some(0), "roll"),
        (None, "6-6"),
        (Some(0), "24/18(2) 13/7(2)"),
        (Some(1), "double"),
        (Some(0), "take"),
        (None, "4-2"),
    ];
    assert_eq!(steps(&transcript), expected);
    assert_eq!(transcript.games[0].steps[5].line, 5);
    assert_eq!(wins(&transcript), [(0, 2)]);
    assert_eq!(transcript.warnings, ["the file stops after game 1, with the match unfinished"]);
}

#[test]
fn the_spellings_of_other_programs_are_read() {
    let text = r#"; [Player 1 "Bob 2"]
; [Jacoby "On"]
; [Beaver "On"]
; [Cubelimit "1024"]

3 point match

Game 1
 Ann: the 1st : 0                      Bob 2: 0
  1)                                   56: 24/13
  2) 55: 6/1(2) 8/3(2)                 66: Cannot Move
  3) Doubles ==> 2                     Drops
  4)  Wins 1 point
  5)

 Game 2
 Bob 2 : 0                             Ann: the 1st : 1
  1) 31: 8/5 6/5                       64: 24/14
  2) 52: 13/11* 13/8                   21: Bar/22
  3) 53: ????                          Wins 2 point and the match"#;
    let transcript = read(text).unwrap();
    assert_eq!(transcript.names, ["Ann: the 1st", "Bob 2"]);
    assert_eq!(transcript.format, Some(MatchFormat::Points(3)));
    assert_eq!((wins(&transcript), &transcript.warnings), (vec![(0, 1), (0, 2)], &vec![]));
    let options = ["cube_limit", "jacoby", "beavers"].map(|name| option(&transcript, name));
    assert_eq!(options, ["1024", "false", "false"]);
}

/// Replaces each run of at least `shortest` spaces.
fn respace(text: &str, shortest: usize, new: impl Fn(usize) -> String) -> String {
    let letters: Vec<char> = text.chars().collect();
    let piece = |run: &[char]| match run {
        [' ', ..] if run.len() >= shortest => new(run.len()),
        _ => run.iter().collect(),
    };
    letters.chunk_by(|one, next| one == next).map(piece).collect()
}

#[test]
fn a_file_reads_alike_however_it_is_spaced() {
    for (name, text) in MATCHES {
        let clean = read(text).unwrap();
        let tabs =
            |width: usize| move |run: usize| "\t".repeat(run / width) + &" ".repeat(run % width);
        let kept = [
            respace(text, 8, tabs(8)),
            respace(text, 4, tabs(4)),
            respace(text, 2, tabs(2)),
            text.replace(' ', "\u{a0}"),
            text.replace('\n', "  \n\n"),
            text.to_uppercase(),
            text.trim_end().into(),
            format!("Club final, an 11 point match\nGame 3\n\n{text}\nSent by Ann: 2 March\n"),
        ];
        let squeezed = [
            respace(text, 2, |_| "\t".into()),
            respace(text, 1, |_| "\t".into()),
            respace(text, 1, |_| " ".into()),
            text.lines().flat_map(|line| [line.trim(), "\n"]).collect(),
        ];
        for saved in kept.iter().chain(&squeezed) {
            let transcript = read(saved).unwrap_or_else(|why| panic!("{name}: {why}\n{saved}"));
            assert_eq!((steps(&transcript), wins(&transcript)), (steps(&clean), wins(&clean)));
            let is_expected = |it: &String| it.contains("lost its column") && !kept.contains(saved);
            assert!(transcript.warnings.iter().all(is_expected), "{:?}", transcript.warnings);
        }
    }
}

#[test]
fn a_resignation_that_could_be_either_players_is_refused() {
    let why = read(&file(7, "1) 31: 8/5 6/5 42: 8/4 6/4\nWins 1 point")).unwrap_err();
    assert!(why.to_string().starts_with("line 5, game 1: it is not clear who wins"), "{why}");
}

#[test]
fn points_that_the_rules_do_not_give_are_corrected_with_a_warning() {
    let opening = "  1) 31: 8/5 6/5                  Doubles => 2\n";
    for (rest, win, warning) in [
        (
            "  2)  Drops                       Wins 2 points",
            (1, 1),
            "2 points, but the rules give 1",
        ),
        (
            "  2)  Takes                       Wins 3 points",
            (1, 4),
            "3 points, but the rules give 4",
        ),
        (
            "  2)  Takes                       Wins 8 points",
            (1, 6),
            "8 points, but the rules give 6",
        ),
        ("  2)  Drops\n      Wins 1 point", (1, 1), "the loser's column"),
    ] {
        let transcript = read(&file(0, &format!("{opening}{rest}"))).unwrap();
        assert_eq!(wins(&transcript), [win]);
        assert!(matches!(&transcript.warnings[..], [only] if only.contains(warning)), "{rest}");
    }
}

#[test]
fn a_money_session_shows_its_rules_by_its_play() {
    let rows = "  1) 31: 8/5 6/5                  Doubles => 2\n\
                  2)  Beavers => 4               42: 8/4 6/4\n      Wins 8 points";
    let transcript = read(&file(0, rows)).unwrap();
    assert_eq!(transcript.format, Some(MatchFormat::Games(1)));
    assert_eq!((wins(&transcript), option(&transcript, "beavers")), (vec![(0, 8)], "true"));

    let gammon = "  1) 31: 8/5 6/5\n      Wins 2 points";
    assert_eq!(wins(&read(&file(0, gammon)).unwrap()), [(0, 2)]);
    assert_eq!(wins(&read(&format!("; [Jacoby \"On\"]\n{}", file(0, gammon))).unwrap()), [(0, 1)]);
}
