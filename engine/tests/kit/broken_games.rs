//! Each check catches the bug that it is meant for, and reports the shortest game that shows it.

use crate::tool::{TestGame, moves, plugin};

/// The shortest ways to totals of 6 and 9, at which the bugs in `race.c` are triggered.
const TO_SIX: &[&str] = &["chance: red", "seat 0: 3", "seat 1: 3"];
const TO_NINE: &[&str] = &["chance: red", "seat 0: 3", "seat 1: 3", "seat 0: 3"];
/// Seat 1, which does not see the card, is to move at a total of 6.
const TO_SIX_FOR_SEAT_1: &[&str] = &["chance: red", "seat 0: 1", "seat 1: 2", "seat 0: 3"];

/// Checks `race.c` built with these definitions, asserts how it fails, and returns the report.
#[track_caller]
fn report(definitions: &str, flags: &str, check: &str, problem: &str) -> String {
    TestGame::race(definitions).report(flags, check, problem)
}

/// Each row is a test: the bug to build in, then the check, problem and moves to be reported.
macro_rules! caught {
    ($($name:ident: $bug:literal $(with $flags:literal)? => $check:literal, $problem:literal, $moves:expr;)*) => {$(
        #[test]
        fn $name() {
            let report = report(concat!("BUG=", $bug), concat!($($flags)?), $check, $problem);
            let expected: &[&str] = $moves;
            assert_eq!(moves(&report), expected, "{report}");
        }
    )*};
}

caught! {
    another_major_version_fails: "OTHER_MAJOR" => "abi", "ABI version 2", &[];
    a_game_without_rules_text_fails: "NO_RULES" => "abi", "has no rules", &[];
    a_crash_while_loading_fails: "CRASHES_ON_LOAD" => "abi", "SIGABRT) as it was loaded", &[];
    a_table_for_any_name_fails: "ANSWERS_ANY_EXTENSION" => "abi", "a name that has none", &[];

    a_listed_version_that_cannot_start_fails: "REFUSES_OLD_RULES" => "start", "too old", &[];

    a_listed_move_that_is_refused_fails: "REFUSES_LISTED"
        => "moves", "apply(seat 0, 2) is refused: not now", TO_SIX;
    a_move_that_is_listed_twice_fails: "LISTS_TWICE" => "moves", "lists 1 twice", TO_SIX;
    a_state_past_its_cap_fails: "HUGE_STATE" => "moves", "cap of 65536 bytes", &TO_SIX[..2];
    a_segfault_fails: "SEGFAULTS" => "moves", "apply(seat 0, 2) crashed with signal 11", TO_SIX;
    a_call_of_exit_fails: "EXITS" => "moves", "apply(seat 0, 2) ended the process", TO_SIX;
    a_memory_hog_fails: "HOARDS" => "moves", "apply(seat 0, 2) crashed", TO_SIX;
    an_endless_loop_fails: "HANGS" with "--timeout 3s"
        => "moves", "apply(seat 0, 2) did not return within 3s", TO_SIX;

    an_unlisted_move_that_is_played_fails: "ACCEPTS_OVERSHOOT"
        => "refusals", "apply(seat 1, 3) accepts a move that is not listed", TO_NINE;
    a_code_that_is_cut_to_32_bits_fails: "CUTS_CODE" => "refusals", "apply(seat 0, 42949", TO_SIX;
    a_crash_on_long_text_fails: "ABORTS_ON_JUNK" => "refusals", "parse_move(seat 0, ", TO_SIX;

    a_move_that_reads_back_as_another_fails: "MISREADS_MOVE" => "notation", "reads as 1", TO_SIX;
    a_draw_that_reads_back_as_another_fails: "MISREADS_CARD" => "notation", "\"black\"", &[];
    a_position_that_loses_the_turn_fails: "FORGETS_MOVER" => "positions", "another turn", TO_SIX;

    bad_json_fails: "BAD_JSON" => "views", "bad JSON", TO_SIX;
    a_board_past_its_cap_fails: "HUGE_BOARD" => "views", "cap of 65536 bytes", TO_SIX;
    an_escape_code_fails: "ESCAPE_IN_BOARD" => "views", "control character", TO_SIX;
    an_open_game_whose_json_differs_by_viewer_fails: "JSON_BY_VIEWER"
        => "views", "write_json() differs for seat 1", TO_SIX;

    a_global_counter_fails: "COUNTS_CALLS" => "determinism", "write_board() gives two", TO_SIX;
    a_global_that_outlives_a_game_fails: "REMEMBERS_SIX" => "replay", "state differs", TO_SIX;
    a_pointer_in_the_state_fails: "HOLDS_POINTER" => "replay", "another process", &[];
    a_static_buffer_fails: "STATIC_BUFFER" => "threads", "write_json() gives another", &[];
    a_position_with_no_way_out_fails: "NEVER_ENDS" with "--max-steps 200"
        => "ending", "within 200 steps", TO_SIX;

    a_seat_that_moves_after_giving_up_fails: "QUITTER_MOVES" => "forfeit", "another turn", &[];
    a_seat_that_wins_by_giving_up_fails: "QUITTER_WINS" => "forfeit", "has won", TO_SIX;
    concessions_out_of_order_fail: "DEAREST_FIRST" => "concessions", "not cheapest first", TO_SIX;

    a_secret_in_the_json_fails: "LEAKS_JSON SECRET" => "secrets", "write_json() tells", TO_SIX;
    a_secret_on_the_board_fails: "LEAKS_BOARD SECRET" => "secrets", "write_board() tells", TO_SIX;
    a_secret_in_the_position_fails: "LEAKS_POSITION SECRET"
        => "secrets", "write_position() tells", TO_SIX;
    a_secret_in_the_history_fails: "LEAKS_DEAL SECRET" => "secrets", "write_move() tells", &[];
    a_secret_in_the_list_of_moves_fails: "LEAKS_MOVES SECRET" with "--seats 2"
        => "secrets", "legal_moves() tells seat 1", TO_SIX_FOR_SEAT_1;
    a_secret_in_a_refusal_fails: "LEAKS_REFUSAL SECRET" with "--seats 2"
        => "secrets", "apply() tells seat 1", TO_SIX_FOR_SEAT_1;
    a_hidden_game_that_samples_nothing_fails: "SAMPLES_NOTHING SECRET"
        => "secrets", "never changed a state", &[];
    a_sample_that_depends_on_the_secret_fails: "SAMPLE_KEEPS_SECRET SECRET"
        => "secrets", "not on the noise alone", TO_SIX;

    a_move_that_no_picks_make_fails: "SCENE_MISSES_MOVE SCENE"
        => "picking", "no picks of seat 0 make the legal move \"2\"", TO_SIX;
    picks_that_make_an_illegal_move_fail: "SCENE_MAKES_ILLEGAL SCENE"
        => "picking", "that makes \"3\", which is refused", TO_NINE;
    picks_that_lead_nowhere_fail: "SCENE_DEAD_END SCENE" => "picking", "nothing more to pick", TO_SIX;
    picks_without_end_fail: "SCENE_ENDLESS SCENE" => "picking", "after 32 picks", TO_SIX;
    a_malformed_scene_fails: "SCENE_OFF_BOARD SCENE" => "views", "line 2 reaches outside", TO_SIX;
    a_secret_in_the_scene_fails: "LEAKS_SCENE SCENE SECRET" => "secrets", "draw() tells", TO_SIX;
    a_secret_that_a_pick_uncovers_fails: "LEAKS_AFTER_PICK SCENE SECRET" with "--seats 2"
        => "secrets", "draw() tells seat 1", TO_SIX_FOR_SEAT_1;

    a_playout_with_an_impossible_winner_fails: "PLAYOUT_WRONG_WINNER PLAYOUT"
        => "playout", "which no game does", TO_NINE;
    a_playout_that_stops_short_fails: "PLAYOUT_STOPS_SHORT PLAYOUT"
        => "playout", "stops after 0 steps", TO_SIX;

    an_infinite_value_fails: "VALUE_NOT_FINITE EVALUATE" => "evaluation", "not finite", TO_SIX;
    a_seat_without_a_value_fails: "VALUE_MISSING EVALUATE" => "evaluation", "2 doubles", TO_SIX;
    a_loss_that_is_worth_more_than_a_win_fails: "LOSS_WORTH_MORE EVALUATE"
        => "evaluation", "-1 for a win", TO_SIX;
    illegal_advice_fails: "ADVISES_ILLEGAL ADVISE" => "advice", "4, which is refused", TO_SIX;
    advice_out_of_order_fails: "WORST_FIRST ADVISE" => "advice", "not the best first", TO_SIX;
    a_false_verdict_fails: "FALSE_VERDICT ADVISE" => "advice", "lost, but 1 wins", TO_NINE;
    advice_that_changes_by_itself_fails: "ADVICE_COUNTS_CALLS ADVISE"
        => "determinism", "advise() gives two", TO_SIX;
}

#[test]
fn unset_bytes_in_a_state_fail() {
    report("BUG=UNSET_BYTES", "", "determinism", "gives two answers");
}

#[test]
fn a_crash_after_a_misspelt_position_fails() {
    report("BUG=TRUSTS_POSITION", "", "start", "write_json(the referee) crashed with signal 6");
}

#[test]
fn a_match_that_cannot_go_on_fails_with_its_score() {
    let report = report("BUG=REFUSES_CARRY", "--games 200", "matches", "with carry \"six\"");
    assert!(report.contains("\nmatch:   "), "{report}");
    assert_eq!(moves(&report), TO_SIX);
}

#[test]
fn a_fault_under_one_option_is_found_with_the_rest_of_the_setup_plain() {
    let report = report("BUG=ONLY_AT_GOAL_20", "", "views", "bad JSON");
    assert!(report.contains("setup:   rules version 2, seats 2, goal=20\nmoves:"), "{report}");
    assert_eq!(moves(&report), TO_SIX);
}

#[test]
fn an_option_that_is_given_does_not_vary() {
    TestGame::race("BUG=ONLY_AT_GOAL_20").run("check", "-o GOAL=19").ok();
}

#[test]
fn a_fault_too_deep_to_search_for_is_shrunk_until_every_move_is_needed() {
    let report = report("BUG=FAR_IN", "-o goal=100", "views", "bad JSON");
    let added = moves(&report).into_iter().filter_map(|it| it.split(' ').next_back()?.parse().ok());
    let added: Vec<u32> = added.collect();
    let (total, least) = (added.iter().sum::<u32>(), added.iter().min().unwrap());
    assert!(total >= 90 && total - least < 90, "{report}");
}

#[test]
fn a_file_that_is_no_library_fails() {
    let output = plugin("check Cargo.toml");
    assert_eq!(output.code, Some(1));
    assert!(
        output.out.contains("FAILED abi") && output.out.contains("cannot be opened"),
        "{output:?}"
    );
}

#[test]
fn the_manual_shows_a_real_report() {
    let race = TestGame::race("BUG=SEGFAULTS");
    let report = race.report("", "moves", "crashed");
    let report = report.replace(&format!("'{}'", race.path.display()), "race.so");
    assert!(crate::manual::MANUAL.contains(&report), "{report}");
}
