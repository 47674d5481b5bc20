//! The commands that can be typed at the prompt instead of a move.

use parlor_proto::v1::{OfferKind, Session};

use crate::remote::{allows_hints, allows_offer, is_waiting};

/// Each command's spelling and purpose.
const COMMANDS: [(&str, &str); 11] = [
    ("moves", "list the legal moves"),
    ("hint", "ask the strong bot what it would play"),
    ("board", "show the board, score and clocks again"),
    ("rules", "explain the game and how to write its moves"),
    ("draw", "offer a draw"),
    ("takeback", "ask to undo your last move"),
    ("concede [VALUE]", "offer to lose the game, at a value that its rules name"),
    ("accept, decline", "answer an offer; decline also withdraws your own"),
    ("resign [match]", "give up the game, or the whole match"),
    ("leave", "give up your seat before play begins"),
    ("quit", "leave, and resume later"),
];

/// Lists the commands that the session allows.
pub fn help(session: &Session) -> String {
    let lines = allowed(session).map(|(spelling, purpose)| format!("\n  {spelling:16} {purpose}"));
    "Type a move, or one of these:".to_owned() + &String::from_iter(lines)
}

/// The first words of the commands that the session allows.
pub fn command_names(session: &Session) -> impl Iterator<Item = &'static str> {
    let spellings = allowed(session).flat_map(|(spelling, _)| spelling.split(", "));
    ["help"].into_iter().chain(spellings.filter_map(|spelling| spelling.split(' ').next()))
}

fn allowed(session: &Session) -> impl Iterator<Item = (&'static str, &'static str)> {
    let allows = |kind| allows_offer(session, kind);
    COMMANDS.into_iter().filter(move |(spelling, _)| match PromptCommand::parse(spelling, &[]) {
        Some(PromptCommand::Hint) => allows_hints(session),
        Some(PromptCommand::Offer { kind, .. }) => allows(kind),
        Some(PromptCommand::Leave) => is_waiting(session),
        _ if spelling.starts_with("accept") => {
            [OfferKind::Draw, OfferKind::Takeback, OfferKind::Concession].into_iter().any(allows)
        }
        _ => true,
    })
}

#[derive(Debug, PartialEq)]
pub enum PromptCommand {
    Help,
    Moves,
    Hint,
    Board,
    Rules,
    Offer { kind: OfferKind, value: String },
    Answer { accept: bool },
    Resign { whole_match: bool },
    Leave,
    Quit,
}

impl PromptCommand {
    /// Parses a command. A legal move with the same spelling takes priority, so in a game that has
    /// a move `draw`, the player types `offer draw`.
    pub fn parse(line: &str, legal_moves: &[String]) -> Option<Self> {
        if legal_moves.iter().any(|legal| legal.eq_ignore_ascii_case(line)) {
            return None;
        }
        let line = line.to_lowercase();
        let words: Vec<_> = line.split_whitespace().collect();
        Some(match words[..] {
            ["help" | "?"] => Self::Help,
            ["moves"] => Self::Moves,
            ["hint"] => Self::Hint,
            ["board" | "score" | "clock"] => Self::Board,
            ["rules"] => Self::Rules,
            ["accept"] | ["accept", "offer"] => Self::Answer { accept: true },
            ["decline"] | ["decline", "offer"] => Self::Answer { accept: false },
            ["resign"] | ["resign", "game"] => Self::Resign { whole_match: false },
            ["resign", "match" | "--match"] => Self::Resign { whole_match: true },
            ["leave"] => Self::Leave,
            ["quit" | "exit"] => Self::Quit,
            _ => return Self::offer(words.strip_prefix(&["offer"]).unwrap_or(&words)),
        })
    }

    fn offer(words: &[&str]) -> Option<Self> {
        let (kind, value) = match words {
            ["draw"] => (OfferKind::Draw, String::new()),
            ["takeback"] | ["take", "back"] => (OfferKind::Takeback, String::new()),
            ["concede", value @ ..] => (OfferKind::Concession, value.join(" ")),
            _ => return None,
        };
        Some(Self::Offer { kind, value })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_legal_move_wins_over_a_command() {
        let offer = || Some(PromptCommand::Offer { kind: OfferKind::Draw, value: String::new() });
        assert_eq!(PromptCommand::parse("Draw", &["stand".into()]), offer());
        assert_eq!(PromptCommand::parse("Draw", &["stand".into(), "draw".into()]), None);
        assert_eq!(PromptCommand::parse("offer draw", &["draw".into()]), offer());
    }
}
