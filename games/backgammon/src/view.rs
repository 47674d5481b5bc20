//! The game as JSON for programs, and as a drawing for people.

use std::fmt::Write;

use parlor_sdk::{Json, Seat};

use crate::NAMES;
use crate::board::{BAR, OFF, opposite};
use crate::game::{Backgammon, Phase, Win};

const MARKS: [char; 2] = ['O', 'X'];
const EDGE: &str = "+------------------+---+------------------+";
/// How many checkers of a stack are drawn. A taller stack shows its count in the last place.
const HEIGHT: u8 = 5;

pub fn json(game: &Backgammon) -> Json {
    let sides = [game.side(0), game.side(1)];
    let points: [i8; 24] = std::array::from_fn(|index| {
        let point = index as u8 + 1;
        sides[0].on(point) as i8 - sides[1].on(opposite(point)) as i8
    });
    let phase = match game.phase {
        Phase::Opening => "opening",
        Phase::RollOrDouble => "roll_or_double",
        Phase::Doubled => "doubled",
        Phase::Rolling => "rolling",
        Phase::Moving(_) => "moving",
        Phase::Over(_) => "over",
    };
    let cube = game.rules.has_cube().then(|| {
        let cube = game.cube;
        Json::new().with("value", cube.value).with("face", cube.face()).with("owner", cube.owner)
    });
    let score = game.score.is_match().then(|| {
        (Json::new().with("length", game.score.length))
            .with("score", game.score.points)
            .with("crawford", game.score.crawford)
    });
    Json::new()
        .with("phase", phase)
        .with("on_roll", (game.phase != Phase::Opening).then_some(game.on_roll))
        .with("dice", game.dice().map(|dice| [dice.high(), dice.low()]))
        .with("points", points)
        .with("bar", sides.map(|side| side.on(BAR)))
        .with("off", sides.map(|side| side.on(OFF)))
        .with("pips", sides.map(|side| side.pips()))
        .with("cube", cube)
        .with("match", score)
}

/// Draws the board with the home of `near` at the bottom right, in that seat's numbers.
pub fn draw(game: &Backgammon, near: Seat) -> String {
    let far = 1 - near;
    let top: [u8; 12] = std::array::from_fn(|column| 13 + column as u8);
    let bottom = top.map(opposite);
    let checkers = |point, height| match game.side(near).on(point) {
        0 if game.side(far).on(opposite(point)) == 0 && height == 1 => " . ".into(),
        0 => stack(far, game.side(far).on(opposite(point)), height),
        count => stack(near, count, height),
    };
    // A seat's bar is beside the quarter where its checkers enter.
    let half = |points: [u8; 12], entering: Seat, height| {
        let bar = stack(entering, game.side(entering).on(BAR), height);
        row(points.map(|point| checkers(point, height)), '|', &bar)
    };
    let numbers = |points: [u8; 12]| row(points.map(|point| format!("{point:2} ")), ' ', "   ");
    let beside = |seat: Seat, height| match height {
        1 => format!("{} pips, {} off", game.side(seat).pips(), game.side(seat).on(OFF)),
        2 if game.side(seat).on(BAR) > 0 => format!("{} on the bar", game.side(seat).on(BAR)),
        3 => cube(game, Some(seat)),
        _ => String::new(),
    };

    let mut text = String::with_capacity(1024);
    let mut line = |left: &str, right: &str| {
        _ = write!(text, "{left}  {right}");
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    };
    line(&numbers(top), "");
    line(EDGE, &player(game, far));
    (1..=HEIGHT).for_each(|height| line(&half(top, near, height), &beside(far, height)));
    line(&middle(game, near), &cube(game, None));
    (1..=HEIGHT).rev().for_each(|height| line(&half(bottom, far, height), &beside(near, height)));
    line(EDGE, &player(game, near));
    line(&numbers(bottom), &format!("(numbered for {})", NAMES[near]));
    line(&status(game), "");
    text
}

fn row(cells: [String; 12], wall: char, bar: &str) -> String {
    format!("{wall}{}{wall}{bar}{wall}{}{wall}", cells[..6].concat(), cells[6..].concat())
}

fn stack(seat: Seat, count: u8, height: u8) -> String {
    match count {
        _ if count < height => "   ".into(),
        _ if count > HEIGHT && height == HEIGHT => format!("{count:2} "),
        _ => format!(" {} ", MARKS[seat]),
    }
}

/// The dice lie in the half to their thrower's right.
fn middle(game: &Backgammon, near: Seat) -> String {
    let dice = game.dice().map(|dice| format!("[{}]  [{}]", dice.high(), dice.low()));
    let half = |seat| dice.as_deref().filter(|_| seat == game.on_roll).unwrap_or_default();
    format!("|{:^18}|BAR|{:^18}|", half(1 - near), half(near))
}

/// The cube, if it lies with `owner`.
fn cube(game: &Backgammon, owner: Option<Seat>) -> String {
    if !game.rules.has_cube() || game.cube.owner != owner {
        return String::new();
    }
    let note = if game.score.crawford { "Crawford game" } else { "cube" };
    format!("[{}] {note}, stake {}", game.cube.face(), game.cube.value)
}

fn player(game: &Backgammon, seat: Seat) -> String {
    let name = format!("{} {}", MARKS[seat], NAMES[seat]);
    match (game.score.points, game.score.length) {
        ([0, 0], 0) => name,
        (points, 0) => format!("{name}, score {}", points[seat]),
        (points, length) => format!("{name}, score {} of {length}", points[seat]),
    }
}

fn status(game: &Backgammon) -> String {
    let (name, other) = (NAMES[game.on_roll], NAMES[1 - game.on_roll]);
    match game.phase {
        Phase::Opening => "Each side throws one die to open.".into(),
        Phase::RollOrDouble => format!("{name} to roll or double."),
        Phase::Doubled => {
            format!("{name} doubles to {}. {other} to take or drop.", game.cube.value * 2)
        }
        Phase::Rolling => format!("{name} rolls."),
        Phase::Moving(dice) => format!("{name} to play {dice}."),
        Phase::Over(ending) => {
            let Win { winner, points, reason } = game.win(ending);
            let plural = if points == 1 { "" } else { "s" };
            format!("{} wins {points} point{plural}: {reason}.", NAMES[winner])
        }
    }
}
