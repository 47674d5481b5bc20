//! Reads a move as people type it, without looking at the board.

use parlor_sdk::{Refusal, Result};

use crate::action::Action;
use crate::board::{BAR, OFF};
use crate::dice::{Dice, parse_faces};

const MAX_BYTES: usize = 200;

pub enum ParsedMove {
    Decision(Action),
    /// `pass`, which means either that no checker can move or that a double is refused.
    Pass,
    /// `dice` are those written before a colon, as in `31: 8/5 6/5`.
    Segments {
        dice: Option<Dice>,
        segments: Vec<Segment>,
    },
}

/// One checker's move between two written points, which may take several dice.
#[derive(Clone, Copy)]
pub struct Segment {
    pub from: u8,
    pub to: u8,
    pub marked_as_hit: bool,
}

pub fn parse(text: &str) -> Result<ParsedMove> {
    if text.len() > MAX_BYTES {
        return Err(Refusal::invalid(format!("a move is at most {MAX_BYTES} bytes long")));
    }
    let text = text.trim_start_matches('\u{feff}').trim().to_ascii_lowercase();
    Ok(match text.as_str() {
        "roll" | "rolls" => ParsedMove::Decision(Action::Roll),
        "double" | "doubles" | "redouble" => ParsedMove::Decision(Action::Double),
        "take" | "takes" | "accept" => ParsedMove::Decision(Action::Take),
        "drop" | "drops" | "reject" => ParsedMove::Decision(Action::Drop),
        "beaver" | "beavers" => ParsedMove::Decision(Action::Beaver),
        "pass" => ParsedMove::Pass,
        text => {
            let (dice, play) = match text.split_once(':') {
                Some((roll, play)) => {
                    (Some(Dice::of(parse_faces(roll).ok_or_else(unreadable)?)), play)
                }
                None => (None, text),
            };
            ParsedMove::Segments { dice, segments: Scanner(play).segments()? }
        }
    })
}

fn unreadable() -> Refusal {
    Refusal::invalid(
        "a move is a play such as 24/18 13/11, bar/22* or 6/off(2), \
         or one of roll, double, take, drop, beaver and pass",
    )
}

/// The text that is left to read.
struct Scanner<'a>(&'a str);

impl Scanner<'_> {
    fn segments(mut self) -> Result<Vec<Segment>> {
        let mut segments = Vec::with_capacity(4);
        loop {
            self.route(&mut segments)?;
            while self.eat(&[",", ";"]) {}
            if self.0.is_empty() {
                return Ok(segments);
            }
        }
    }

    /// Reads one checker's points, such as `24/18*/13(2)`.
    fn route(&mut self, segments: &mut Vec<Segment>) -> Result<()> {
        let first = segments.len();
        let mut from = self.point()?;
        while self.eat(&["/", "->", "-", "–", "→"]) {
            let to = self.point()?;
            segments.push(Segment { from, to, marked_as_hit: self.eat(&["*"]) });
            from = to;
        }
        let route = first..segments.len();
        let last = segments[first..].last_mut().ok_or_else(unreadable)?;
        let times = self.times()?;
        last.marked_as_hit |= self.eat(&["*"]);
        (1..times).for_each(|_| segments.extend_from_within(route.clone()));
        Ok(())
    }

    fn point(&mut self) -> Result<u8> {
        if self.eat(&["bar", "b"]) {
            return Ok(BAR);
        }
        if self.eat(&["off", "o"]) {
            return Ok(OFF);
        }
        match self.number()? {
            point if point <= BAR.into() => Ok(point as u8),
            point => Err(Refusal::invalid(format!(
                "there is no point {point}: points go from 1 to 24, with bar and off"
            ))),
        }
    }

    /// Reads `(2)` or `x2`, if it is there.
    fn times(&mut self) -> Result<u32> {
        let bracketed = self.eat(&["("]);
        if !self.eat(&["x", "×"]) && !bracketed {
            return Ok(1);
        }
        let times = self.number()?;
        if bracketed && !self.eat(&[")"]) {
            return Err(unreadable());
        }
        if !(1..=4).contains(&times) {
            return Err(Refusal::invalid(format!("a move is made 1 to 4 times, not {times}")));
        }
        Ok(times)
    }

    fn number(&mut self) -> Result<u32> {
        let text = self.0.trim_start();
        self.0 = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
        text[..text.len() - self.0.len()].parse().map_err(|_| unreadable())
    }

    /// Skips spaces, then the first of the spellings that is there.
    fn eat(&mut self, spellings: &[&str]) -> bool {
        self.0 = self.0.trim_start();
        let rest = spellings.iter().find_map(|spelling| self.0.strip_prefix(spelling));
        rest.inspect(|rest| self.0 = rest).is_some()
    }
}
