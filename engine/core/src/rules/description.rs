//! A game's description of itself: its name, seats, versions and options.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::Pictures;

/// What a build says about its game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Description {
    pub id: String,
    pub title: String,
    /// The rules of the game, as text for players.
    pub rules: String,
    pub notation: String,
    pub seats: RangeInclusive<usize>,
    pub seat_names: Vec<String>,
    /// The versions that this build can play, in ascending order. This is never empty.
    pub rules_versions: Vec<u32>,
    pub options: Vec<OptionSpec>,
    /// Whether the game has information that some viewers may not see.
    pub hidden: bool,
    pub abilities: Abilities,
    /// Whether the game analyses positions itself. No session needs that, so it is no ability.
    pub has_analysis: bool,
    /// The game's own file formats.
    pub record_formats: Vec<String>,
    /// Those of them whose files may be larger than others.
    pub large_record_formats: Vec<String>,
    pub pictures: Pictures,
    /// The SHA-256 of the library or script, in hexadecimal.
    pub digest: String,
    /// The engine fills this in, so it is never taken from a worker.
    #[serde(skip)]
    pub hosting: Hosting,
}

/// How this engine runs a build.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hosting {
    /// The SHA-256 of the interpreter, if the build is a script.
    pub interpreter: Option<String>,
    /// Whether the text of a fault is shown even if it may hold secrets, as in development.
    pub shows_faults: bool,
    /// Whether it comes with this engine, so that a replica of another release has another build.
    pub is_bundled: bool,
}

/// The extensions of a game that change how it is refereed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Abilities {
    pub text_moves: bool,
    pub shuffles: bool,
    pub standings: bool,
    /// Whether points are penalties.
    pub lowest_wins: bool,
    pub timing: bool,
    pub positions: Positions,
    /// Whether the game is a script, which needs the interpreter.
    pub script: bool,
}

/// How much a game's position text holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Positions {
    #[default]
    Whole,
    /// A game can resume from it, but it leaves out some history.
    Partial,
    None,
}

impl Abilities {
    /// The names of those that the game has. Release 1 knows none of them.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let all = [
            (self.script, "JavaScript"),
            (self.text_moves, "text moves"),
            (self.shuffles, "shuffles"),
            (self.standings, "standings"),
            (self.timing, "timing"),
            (self.positions != Positions::Whole, "positions"),
        ];
        all.into_iter().filter_map(|(has, name)| has.then_some(name))
    }
}

impl Description {
    pub fn newest_version(&self) -> u32 {
        self.rules_versions.last().copied().unwrap_or(1)
    }

    /// Names all the code that writes the build's states. Other code may not be able to read them.
    pub fn code_id(&self) -> String {
        [&self.digest, self.hosting.interpreter.as_deref().unwrap_or_default()].concat()
    }

    pub fn withholds_faults(&self) -> bool {
        self.hidden && !self.hosting.shows_faults
    }

    /// Checks a requested number of seats. A request for 0 gets the game's minimum.
    pub(crate) fn seat_count(&self, asked: usize) -> Result<usize, String> {
        let (id, fewest, most) = (&self.id, *self.seats.start(), *self.seats.end());
        match asked {
            0 => Ok(fewest),
            _ if self.seats.contains(&asked) => Ok(asked),
            _ if most == 1 => Err(format!("{id} has 1 seat, not {asked}")),
            _ if fewest == most => Err(format!("{id} has {most} seats, not {asked}")),
            _ => Err(format!("{id} has {fewest} to {most} seats, not {asked}")),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OptionSpec {
    pub name: String,
    pub help: String,
    pub default: String,
    pub kind: OptionKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OptionKind {
    Boolean,
    Integer(RangeInclusive<i32>),
    Choice(Vec<String>),
    Text,
}
