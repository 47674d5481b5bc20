//! Files that are cut short or wrong.

use super::{MATCHES, file, read, steps, wins};
use crate::assert_says;

#[test]
fn a_file_cut_at_any_byte_imports_as_far_as_it_is_whole() {
    assert_cuts(MATCHES[0].1, |_| true);
    // A longer match adds the seams between games, and a `Wins 16 points`.
    assert_cuts(MATCHES[2].1, |line| !line.contains(')'));
}

/// Cuts the text at every byte of the chosen lines.
fn assert_cuts(text: &str, is_chosen: fn(&str) -> bool) {
    let whole = read(text).unwrap();
    let first_game = text.find("Beta : 0").unwrap() + "Beta : 0".len();
    let mut steps_so_far = 0;
    let chosen = text.split_inclusive('\n').flat_map(|line| vec![is_chosen(line); line.len()]);
    for (end, _) in chosen.enumerate().filter(|&(_, is_chosen)| is_chosen) {
        let Ok(cut) = read(&text[..end]) else {
            assert!(end < first_game, "{}", &text[..end]);
            continue;
        };
        assert!(steps(&whole).starts_with(&steps(&cut)), "{}", &text[..end]);
        assert!(wins(&whole).starts_with(&wins(&cut)), "{}", &text[..end]);
        assert!(wins(&cut) == wins(&whole) || !cut.warnings.is_empty(), "{}", &text[..end]);
        // A play that was whole is only in doubt while the next cell's dice are half there.
        assert!(steps(&cut).len() + 1 >= steps_so_far, "{}", &text[..end]);
        steps_so_far = steps_so_far.max(steps(&cut).len());
    }
    assert_eq!(steps_so_far, steps(&whole).len());
}

#[test]
fn a_cut_play_is_not_taken_for_another_legal_one() {
    let text = file(7, "  1) 21: 24/21     33: 13/1");
    assert_eq!(steps(&read(&text).unwrap()).last(), Some(&(Some(1), "13/4*/1*")));
    assert_eq!(steps(&read(text.trim_end()).unwrap()).last(), Some(&(None, "3-3")));
}

#[test]
fn what_breaks_the_rules_or_the_layout_is_refused_with_its_line() {
    let opening = "  1) 31: 8/5 6/5                 42: 8/4 6/4\n";
    for (rest, cause) in [
        ("  2) 55: 24/19(2) 13/8(2)", "line 5, game 1: \"24/19(2) 13/8(2)\": your 19-point is bl"),
        ("  2) 65:                         21: 13/10", "line 5, game 1: 6-5 can be played"),
        ("  2) 65: 24/13\n  3) 21: 13/10     21: 13/10", "line 6, game 1: it is the other player"),
        ("  2)  Takes", "line 5, game 1: no double is on offer"),
        ("  2)  Doubles => 2    Beavers => 4", "line 5, game 1: this game is played without bea"),
        ("  2)  Doubles => 2    Drops\n  3) 21: 13/10", "line 6, game 1: the game is already over"),
        ("  2) 71: 13/5", "line 5: \"71\" is no roll"),
        ("  2) hello", "line 5: \"hello\" is no roll, cube action or result"),
        ("hello", "line 5: \"hello\" is no row of a game"),
        ("      Wins 1 point\n  2) 21: 13/10", "line 6: play goes on after the game was won"),
        ("      Wins 1 point\n 5 point match", "line 6: a second match begins here"),
        (" Game 2\n Ann : 0   Bob : 0", "line 4, game 1: the game stops here without a winner"),
    ] {
        assert_says(read(&file(7, &format!("{opening}{rest}"))), cause);
    }
    assert_says(read("1. e4 e5"), "this is no mat file");
    let nackgammon = format!("; [Variation \"NackGammon\"]\n{}", file(7, opening));
    assert_says(read(&nackgammon), "not of standard backgammon");
}

#[test]
fn a_double_in_the_crawford_game_needs_the_rule_to_be_off() {
    let rows = "  1) 31: 8/5 6/5\n      Wins 2 points\n Game 2\n Ann : 2      Bob : 0\n\
                  1) 31: 8/5 6/5                  Doubles => 2\n  2)  Drops     Wins 1 point";
    assert_says(read(&file(3, rows)), "line 8, game 2: there is no doubling in the Crawford game");
    let without = format!("; [Crawford \"Off\"]\n{}", file(3, rows));
    assert_eq!(wins(&read(&without).unwrap()), [(0, 2), (1, 1)]);
}
