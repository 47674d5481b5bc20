//! The checks of text moves, shuffles, standings, timing and inputs each catch their bugs in `spy.c`.

use crate::tool::{TestGame, moves};

const DEALT: &[&str] = &["shuffle"];
const AT_THE_VOTE: &[&str] = &["shuffle", "the phase's time is up"];
const VOTED: &[&str] = &["shuffle", "the phase's time is up", "seat 0"];

/// Each row is a test: the bug to build in, then the check, problem and kinds of step to be reported.
macro_rules! caught {
    ($($name:ident: $bug:literal $(with $flags:literal)? => $check:literal, $problem:literal, $steps:expr;)*) => {$(
        #[test]
        fn $name() {
            let spy = TestGame::spy(concat!("BUG=", $bug));
            let report = spy.report(concat!($($flags)?), $check, $problem);
            let kinds = moves(&report).into_iter().filter_map(|step| step.split(':').next());
            let expected: &[&str] = $steps;
            assert_eq!(kinds.collect::<Vec<_>>(), expected, "{report}");
        }
    )*};
}

caught! {
    a_listed_text_that_is_refused_fails: "LISTS_ILLEGAL" => "moves", "\"vote 4\") is refused", AT_THE_VOTE;
    a_proposed_text_that_is_refused_fails: "PROPOSES_ILLEGAL" => "moves", "\"shout\") is refused", DEALT;
    free_text_with_no_move_for_a_bot_fails: "OFFERS_NOTHING" => "moves", "a bot could not play", DEALT;
    a_text_that_is_written_as_another_fails: "WRITES_ANOTHER_MOVE"
        => "notation", "\"say what\", which leads to another state", DEALT;
    a_complete_list_that_lacks_a_move_fails: "LIST_NOT_COMPLETE"
        => "refusals", "\"vote 3\") accepts a move that is not listed", AT_THE_VOTE;

    a_quote_that_breaks_the_json_fails: "QUOTES_NOT_ESCAPED" => "text", "bad JSON", DEALT;
    a_backslash_that_is_not_escaped_fails: "BACKSLASH_NOT_ESCAPED" => "text", "changes the player's text", DEALT;
    text_that_is_used_as_a_format_fails: "TEXT_AS_FORMAT" => "text", "write_json() changes", DEALT;
    markup_that_is_escaped_for_a_browser_fails: "ESCAPES_MARKUP" => "text", "write_json() changes", DEALT;
    a_long_text_that_is_cut_in_silence_fails: "CUTS_TEXT" => "text", "(1000 characters)", DEALT;
    a_board_that_splits_a_character_fails: "BOARD_CUTS_CHARACTER" => "text", "wrote no UTF-8", DEALT;
    a_long_text_that_spoils_the_scene_fails: "SCENE_TOO_LONG" => "text", "in what draw() wrote", DEALT;

    inputs_that_make_no_legal_move_fail: "INPUT_MAKES_ILLEGAL" => "picking", "make \"tell w\", which is refused", DEALT;
    pieces_that_need_their_glyphs_fail: "PIECES_LOOK_ALIKE" => "views", "the same in plain ASCII", &[];

    a_shuffle_that_changes_nothing_fails: "IGNORES_ORDER" with "--games 2" => "shuffles", "gave the same state", &[];
    a_secret_in_what_is_told_of_a_shuffle_fails: "LEAKS_ORDER" => "secrets", "the shuffle's write() tells", &[];

    a_team_that_does_not_win_together_fails: "SPLITS_TEAM" => "standings", "in the same team", VOTED;
    a_shared_loss_that_is_called_a_draw_fails: "LOSS_AS_DRAW TOGETHER" => "standings", "as a draw", VOTED;
    a_secret_in_the_roles_fails: "LEAKS_ROLE" => "secrets", "roles() tells", DEALT;
    a_sample_that_keeps_hidden_roles_fails: "SAMPLE_KEEPS_ROLES" with "--games 2" => "secrets", "bots would know them", &[];
    giving_up_for_the_lowest_score_fails: "QUITTER_SCORES_BEST" => "forfeit", "the lowest score wins", DEALT;
    giving_up_so_that_a_partner_wins_fails: "PARTNER_WINS" => "forfeit", "its own team has won", DEALT;

    a_phase_that_outlasts_its_time_fails: "EXPIRES_IN_PLACE" => "timing", "still in phase 1 \"Talk\"", DEALT;
    a_phase_that_nothing_ends_fails: "NEVER_EXPIRES" => "timing", "would be stuck", DEALT;
    an_illegal_default_move_fails: "ILLEGAL_DEFAULT" => "timing", "\"abstain\", is refused", AT_THE_VOTE;
    a_seat_that_wins_by_being_late_fails: "LATE_SEAT_WINS NO_DEFAULT"
        => "timing", "after time_out(seat 0): that seat has won", AT_THE_VOTE;
    phases_without_end_fail: "ENDLESS_PHASES" with "--max-steps 200" => "ending", "within 200 steps", &[];
    a_secret_in_the_name_of_a_phase_fails: "LEAKS_PHASE_NAME" => "secrets", "phase() tells", DEALT;
    a_secret_in_the_length_of_a_phase_fails: "LEAKS_LENGTH" => "secrets", "phase() tells", DEALT;
    a_secret_in_who_is_waited_for_fails: "WAITS_FOR_SPY" => "secrets", "turn() tells", AT_THE_VOTE;
    a_secret_in_whether_one_may_move_fails: "LEAKS_OWN_OPTION" => "secrets", "phase() tells seat", DEALT;
}

#[test]
fn a_partial_position_that_reads_back_as_another_fails() {
    let shuttle = TestGame::shuttle("PARTIAL SWAPS_KNIGHTS");
    let report = shuttle.report("", "positions", "the game has another position");
    assert_eq!(moves(&report).len(), 1, "{report}");
}
