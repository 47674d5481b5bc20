//! Writes a transcript as a file, in GNU Backgammon's layout.

use std::fmt::Write;

use parlor_sdk::{Game, Refusal, Result, Seat, Transcript, TranscriptGame, TranscriptResult, Turn};

use super::count_points;
use super::match_state::MatchState;
use crate::NAMES;
use crate::action::Action;
use crate::board::Board;
use crate::game::{Backgammon, Ending, Phase};
use crate::play::Play;

/// GNU Backgammon truncates longer names.
const MAX_NAME_BYTES: usize = 31;

pub fn write(transcript: &Transcript) -> Result<String> {
    let mut match_state = MatchState::of(transcript);
    let (setup, usual) = (match_state.setup(), match_state.begin_game()?);
    let position = &transcript.position;
    if !position.is_empty() && Backgammon::start(&setup.clone().with_position(position))? != usual {
        return Err(cannot_hold("a session that began from a position"));
    }
    let names = [0, 1].map(|seat| name(transcript.names.get(seat), seat));
    let on_off = |is_on| if is_on { "On" } else { "Off" };
    let mut tags = vec![("Player 1", &*names[0]), ("Player 2", &names[1])];
    tags.push(("Variation", "Backgammon"));
    if match_state.length() == 0 {
        tags.push(("Jacoby", on_off(usual.rules.jacoby)));
        tags.push(("Beaver", on_off(usual.rules.beavers)));
    } else {
        tags.push(("Crawford", on_off(setup.option("crawford")?)));
    }
    let limit = usual.rules.cube_limit.to_string();
    tags.push(("CubeLimit", &limit));

    let mut file = String::new();
    tags.iter().for_each(|(tag, value)| _ = writeln!(file, "; [{tag} \"{value}\"]"));
    _ = writeln!(file, "\n {} point match", match_state.length());
    for record in &transcript.games {
        let [left, right] =
            [0, 1].map(|seat| format!("{} : {}", names[seat], match_state.scores[seat]));
        _ = writeln!(file, "\n Game {}\n {left:<30} {right}", match_state.number);
        let mut game = match_state.begin_game()?;
        write_rows(&mut file, &cells(&mut game, record)?);
        if let Some(result) = &record.result {
            let (winner, points) = win(&game, result, match_state.number)?;
            match_state.end_game(&game, result);
            let indent = if winner == 0 { 6 } else { 34 };
            let tail = if match_state.is_decided() { " and the match" } else { "" };
            _ = writeln!(file, "{:indent$}Wins {}{tail}", "", count_points(points));
        }
    }
    Ok(file)
}

fn cannot_hold(what: &str) -> Refusal {
    Refusal::invalid(format!("a mat file cannot hold {what}; format json can"))
}

/// Cleans a player's name of the characters that would end it in a score line or a tag, or begin a
/// comment.
fn name(given: Option<&String>, seat: Seat) -> String {
    let is_mark = |letter: char| letter.is_control() || ":;#\"[]".contains(letter);
    let plain = given.map(|name| name.replace(is_mark, " ")).unwrap_or_default();
    let name = plain.split_whitespace().collect::<Vec<_>>().join(" ");
    match name[..name.floor_char_boundary(MAX_NAME_BYTES)].trim_end() {
        "" => NAMES[seat].into(),
        name => name.into(),
    }
}

/// Plays the game's steps and returns its cells. They alternate between the columns, beginning on
/// the left.
fn cells(game: &mut Backgammon, record: &TranscriptGame) -> Result<Vec<String>> {
    let mut cells = Vec::new();
    let mut put = |seat: Seat, cell: String| {
        if cells.len() % 2 != seat {
            cells.push(String::new());
        }
        cells.push(cell);
    };
    for step in &record.steps {
        let seat = match (game.turn(), step.seat) {
            (Turn::Seat(seat), Some(mover)) if seat == mover => seat,
            (Turn::Chance(_), None) => {
                game.roll(game.parse_chance(&step.text)?);
                continue;
            }
            _ => return Err(Refusal::illegal("a step of the transcript is out of turn")),
        };
        let (before, action) = (game.clone(), game.parse_move(seat, &step.text)?);
        game.act(action)?;
        match action {
            Action::Roll => {}
            Action::Play(play) => put(seat, roll(&before) + &steps(&before.board, play)),
            Action::Double => put(seat, format!(" Doubles => {}", game.cube.value * 2)),
            Action::Take => put(seat, " Takes".into()),
            Action::Drop => put(seat, " Drops".into()),
            Action::Beaver => put(seat, format!(" Beavers => {}", game.cube.value)),
        }
    }
    if game.dice().is_some() {
        put(game.on_roll, roll(game) + " ????");
    }
    Ok(cells)
}

fn roll(game: &Backgammon) -> String {
    game.dice().map(|dice| format!("{}{}:", dice.high(), dice.low())).unwrap_or_default()
}

/// Writes a play as one step for each die, with 25 for the bar and 0 for off. Every program can
/// read this form.
fn steps(board: &Board, play: Play) -> String {
    let mut text = String::new();
    for (index, step) in play.steps().enumerate() {
        let is_first_there = play.steps().take(index).all(|earlier| earlier.to() != step.to());
        let hit = if is_first_there && board.has_blot(step.to()) { "*" } else { "" };
        _ = write!(text, " {}/{}{hit}", step.from(), step.to());
    }
    text
}

/// Writes the rows. An empty right column keeps its padding, because GNU Backgammon reads past the
/// end of a shorter row and plays what is left there from the row before.
fn write_rows(file: &mut String, cells: &[String]) {
    for (row, number) in cells.chunks(2).zip(1..) {
        _ = writeln!(file, "{number:3}) {:<27} {}", row[0], row.get(1).map_or("", String::as_str));
    }
}

/// Returns the winner and the points. It refuses a game that a reader of the file would score
/// differently.
fn win(game: &Backgammon, result: &TranscriptResult, number: u32) -> Result<(Seat, i32)> {
    let (&[winner @ (0 | 1)], &[_, _]) = (&result.winners[..], &result.points[..]) else {
        return Err(cannot_hold(&format!("game {number}, which nobody won")));
    };
    let mut usual = game.clone();
    usual.rules.gammons = true;
    let points = result.points[winner];
    if game.phase == Phase::Over(Ending::BorneOff) && usual.win(Ending::BorneOff).points != points {
        return Err(cannot_hold(&format!("game {number}, a gammon that did not count")));
    }
    Ok((winner, points))
}
