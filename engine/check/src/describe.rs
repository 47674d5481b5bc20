//! Puts a game's answers into words for a report.

use std::fmt::{self, Display};

use anyhow::{Result, bail};
use parlor_core::rules::{
    Advice, Concession, Effort, Ending, Phase, Scene, SeatRole, Seats, State, Turn, Verdict, Viewer,
};
use parlor_plugins::{Actor, CallError, Move, Playout};

/// A value that a report can show to a game's author.
pub(crate) trait Describe {
    fn describe(&self) -> String;
}

/// Fails unless the values are equal. The error has `what` and the part where they first differ.
pub(crate) fn ensure_equal<T: PartialEq + Describe>(
    expected: &T,
    found: &T,
    what: impl Display,
) -> Result<()> {
    const BEFORE: usize = 30;
    const SHOWN: usize = 100;
    if expected == found {
        return Ok(());
    }
    let texts = [expected.describe(), found.describe()];
    let pairs = texts[0].chars().zip(texts[1].chars());
    let shared = pairs.take_while(|(one, other)| one == other).count();
    let longest = texts.iter().map(|text| text.chars().count()).max().unwrap_or(0);
    let skipped = if longest > SHOWN { shared.saturating_sub(BEFORE) } else { 0 };
    let [expected, found] = texts.map(|text| {
        let dots = |is_cut| if is_cut { "..." } else { "" };
        let shown: String = text.chars().skip(skipped).take(SHOWN).collect();
        let is_cut = text.chars().count() > skipped + SHOWN;
        format!("{}{}{}", dots(skipped > 0), visible(&shown), dots(is_cut))
    });
    bail!("{what}\n         expected: {expected}\n         found:    {found}")
}

/// The text on one line, without the characters that would hide or reorder the rest of a report.
pub(crate) fn visible(text: &str) -> String {
    let show = |letter: char| match letter {
        '\n' => "<line end>".into(),
        '\0'..' '
        | '\u{7f}'..'\u{a0}'
        | '\u{200b}'..='\u{200f}'
        | '\u{2028}'..='\u{202e}'
        | '\u{2066}'..='\u{2069}'
        | '\u{feff}' => format!("<U+{:04X}>", u32::from(letter)),
        _ => letter.to_string(),
    };
    text.chars().map(show).collect()
}

/// Shows a text in quotes, as it would be typed. A long one is cut short.
pub(crate) struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_WHOLE: usize = 200;
        const SHOWN_OF_LONG: usize = 40;
        match self.0.chars().count() {
            ..=MAX_WHOLE => write!(out, "\"{}\"", visible(self.0)),
            length => {
                let start: String = self.0.chars().take(SHOWN_OF_LONG).collect();
                write!(out, "\"{}...\" ({length} characters)", visible(&start))
            }
        }
    }
}

/// Shows a value in a message, and puts it into words only if the message is needed.
pub(crate) struct Label<T>(pub T);

impl<T: Describe> Display for Label<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.describe())
    }
}

impl<T: Describe + ?Sized> Describe for &T {
    fn describe(&self) -> String {
        T::describe(self)
    }
}

impl<T: Describe> Describe for [T] {
    fn describe(&self) -> String {
        match self {
            [] => "nothing".into(),
            items => items.iter().map(T::describe).collect::<Vec<_>>().join(", "),
        }
    }
}

impl<T: Describe> Describe for Vec<T> {
    fn describe(&self) -> String {
        self[..].describe()
    }
}

impl<T: Describe> Describe for Option<T> {
    fn describe(&self) -> String {
        self.as_ref().map_or("nothing".into(), T::describe)
    }
}

impl<T: Describe> Describe for Result<T, CallError> {
    fn describe(&self) -> String {
        self.as_ref().map_or_else(CallError::describe, T::describe)
    }
}

impl Describe for CallError {
    fn describe(&self) -> String {
        match self {
            Self::Invalid(why) => format!("refused as unreadable: {why}"),
            Self::Illegal(why) => format!("refused as illegal: {why}"),
            Self::Fault(why) => why.clone(),
        }
    }
}

impl Describe for String {
    fn describe(&self) -> String {
        if self.is_empty() { "nothing".into() } else { self.clone() }
    }
}

impl Describe for i32 {
    fn describe(&self) -> String {
        self.to_string()
    }
}

impl Describe for f64 {
    fn describe(&self) -> String {
        self.to_string()
    }
}

impl Describe for Actor {
    fn describe(&self) -> String {
        match self {
            Self::Seat(seat) => format!("seat {seat}"),
            Self::Chance => "chance".into(),
        }
    }
}

impl Describe for Viewer {
    fn describe(&self) -> String {
        match self {
            Self::Seat(seat) => format!("seat {seat}"),
            Self::Spectator => "a spectator".into(),
            Self::Referee => "the referee".into(),
        }
    }
}

impl Describe for Seats {
    fn describe(&self) -> String {
        let numbers: Vec<String> = self.iter().map(|seat| seat.to_string()).collect();
        match &numbers[..] {
            [] => "nobody".into(),
            [only] => format!("seat {only}"),
            [others @ .., last] => format!("seats {} and {last}", others.join(", ")),
        }
    }
}

impl Describe for Move {
    fn describe(&self) -> String {
        match self {
            Self::Code(code) => code.to_string(),
            Self::Text(text) => Quoted(text).to_string(),
            Self::Order(order) => format!("the order {}", Quoted(&order.to_string())),
        }
    }
}

/// A state that is text, as a script's is, is shown as it is. Any other is shown in hexadecimal.
impl Describe for State {
    fn describe(&self) -> String {
        match str::from_utf8(self.bytes()) {
            Ok(text) if !text.contains(char::is_control) => text.into(),
            _ => self.bytes().iter().fold("bytes".into(), |all, it| all + &format!(" {it:02x}")),
        }
    }
}

impl Describe for Turn {
    fn describe(&self) -> String {
        match self {
            Self::Seats(seats) => format!("it waits for {}", seats.describe()),
            Self::Chance(count) => format!("a number below {count} is drawn"),
            Self::Shuffle(count) => format!("{count} things are shuffled"),
            Self::Over(result) => {
                let reason = match &result.reason[..] {
                    "" => String::new(),
                    reason => format!(" ({reason})"),
                };
                let outcome = outcome(result.ending());
                format!("it is {outcome}{reason}, with points {}", result.points.describe())
            }
        }
    }
}

fn outcome(Ending { winners, all_lost }: Ending) -> String {
    match winners {
        _ if all_lost => "lost by everyone".into(),
        Seats::NONE => "drawn".into(),
        _ => format!("won by {}", winners.describe()),
    }
}

impl Describe for (Phase, String) {
    fn describe(&self) -> String {
        let (Phase { number, length, optional, mid_turn }, name) = self;
        let length = if *length > 0 { format!("{length} ms") } else { "no length".into() };
        let (name, optional, mid_turn) = (Quoted(name), optional.describe(), mid_turn.describe());
        format!(
            "phase {number} {name} of {length}, optional for {optional}, mid-turn for {mid_turn}"
        )
    }
}

impl Describe for SeatRole {
    fn describe(&self) -> String {
        match (&self.name[..], &self.team[..]) {
            ("", "") => "no role".into(),
            (name, "") => name.into(),
            ("", team) => format!("team {team}"),
            (name, team) => format!("{name} in team {team}"),
        }
    }
}

impl Describe for Scene {
    fn describe(&self) -> String {
        self.to_string()
    }
}

impl Describe for Concession {
    fn describe(&self) -> String {
        format!("{} for {}", self.name, self.points)
    }
}

impl Describe for Playout {
    fn describe(&self) -> String {
        let Some(score) = self.score else { return format!("no end in {} steps", self.steps) };
        let scored =
            score.points.iter().rposition(|&points| points != 0).map_or(1, |last| last + 1);
        let (outcome, points) = (outcome(score.ending), &score.points[..scored]);
        format!("{outcome} after {} steps, with points {}", self.steps, points.describe())
    }
}

impl Describe for Verdict {
    fn describe(&self) -> String {
        let word = match self {
            Self::Estimate => "estimate",
            Self::Won => "won",
            Self::Lost => "lost",
            Self::Drawn => "drawn",
            Self::Unknown => "unknown",
        };
        word.into()
    }
}

impl Describe for Effort {
    fn describe(&self) -> String {
        let word = match self {
            Self::Casual => "casual",
            Self::Quick => "quick",
            Self::Strong => "strong",
        };
        word.into()
    }
}

impl Describe for Advice<Move> {
    fn describe(&self) -> String {
        let moves =
            self.moves.iter().map(|(play, value)| format!("{} at {value}", play.describe()));
        format!("{}: {}", self.verdict.describe(), moves.collect::<Vec<_>>().describe())
    }
}
