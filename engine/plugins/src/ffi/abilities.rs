//! Finds the extensions that change how a game is refereed.

use parlor_abi as abi;
use parlor_core::rules::{Abilities, Positions};

use super::load::{LoadError, extension, malformed};

/// The flags that name an extension, and whether a game has that extension.
fn flagged(has: Abilities) -> [(u32, bool, &'static str); 5] {
    [
        (abi::FLAG_TEXT_MOVES, has.text_moves, abi::EXTENSION_TEXT_MOVES),
        (abi::FLAG_SHUFFLE, has.shuffles, abi::EXTENSION_SHUFFLE),
        (abi::FLAG_STANDINGS, has.standings, abi::EXTENSION_STANDINGS),
        (abi::FLAG_TIMING, has.timing, abi::EXTENSION_TIMING),
        (abi::FLAG_POSITIONS, has.positions != Positions::Whole, abi::EXTENSION_POSITIONS),
    ]
}

pub(super) fn known_flags() -> u32 {
    flagged(Abilities::default()).iter().fold(abi::FLAG_HIDDEN, |all, (flag, ..)| all | flag)
}

pub(super) struct Tables {
    pub text_moves: Option<TextMoves>,
    pub shuffle: Option<Shuffle>,
    pub roles: Option<abi::QueryFn>,
    pub timing: abi::Timing,
}

#[derive(Clone, Copy)]
pub(super) struct TextMoves {
    pub list: abi::ListTextFn,
    pub play: abi::PlayTextFn,
    pub write: abi::WriteTextFn,
    pub propose: Option<abi::ApplyFn>,
}

#[derive(Clone, Copy)]
pub(super) struct Shuffle {
    pub apply: abi::ApplyShuffleFn,
    pub write: Option<abi::WriteShuffleFn>,
}

/// `flags` are those of the game's info.
pub(super) fn read(table: &abi::Game, flags: u32) -> Result<(Abilities, Tables), LoadError> {
    // SAFETY: the header gives the extension of each name that table.
    let (text_moves, shuffle, standings, timing, positions) = unsafe {
        (
            extension::<abi::TextMoves>(table, abi::EXTENSION_TEXT_MOVES),
            extension::<abi::Shuffle>(table, abi::EXTENSION_SHUFFLE),
            extension::<abi::Standings>(table, abi::EXTENSION_STANDINGS),
            extension::<abi::Timing>(table, abi::EXTENSION_TIMING),
            extension::<abi::Positions>(table, abi::EXTENSION_POSITIONS),
        )
    };
    let standings_flags = standings.map_or(0, |it| it.flags);
    if standings_flags & !abi::LOWEST_WINS != 0 {
        let why = format!("its standings need flags {standings_flags:#x}, which this engine lacks");
        return Err(malformed(why));
    }
    let abilities = Abilities {
        text_moves: text_moves.is_some(),
        shuffles: shuffle.is_some(),
        standings: standings.is_some(),
        lowest_wins: standings_flags & abi::LOWEST_WINS != 0,
        timing: timing.is_some(),
        positions: match positions.map(|it| it.kind) {
            None => Positions::Whole,
            Some(abi::POSITIONS_PARTIAL) => Positions::Partial,
            Some(abi::POSITIONS_NONE) => Positions::None,
            Some(kind) => return Err(malformed(format!("its positions have kind {kind}"))),
        },
        script: false,
    };
    if let Some((.., name)) = flagged(abilities).iter().find(|it| flags & it.0 != 0 && !it.1) {
        return Err(malformed(format!("it sets the flag of the extension {name}, but lacks it")));
    }
    let tables = Tables {
        text_moves: text_moves.map(checked_text_moves).transpose()?,
        shuffle: shuffle.map(checked_shuffle).transpose()?,
        roles: standings.and_then(|it| it.roles),
        timing: timing.unwrap_or_default(),
    };
    Ok((abilities, tables))
}

fn checked_text_moves(table: abi::TextMoves) -> Result<TextMoves, LoadError> {
    let abi::TextMoves { list: Some(list), play: Some(play), write: Some(write), propose } = table
    else {
        return Err(malformed("its text moves need list(), play() and write()"));
    };
    Ok(TextMoves { list, play, write, propose })
}

fn checked_shuffle(table: abi::Shuffle) -> Result<Shuffle, LoadError> {
    let apply = table.apply.ok_or_else(|| malformed("its shuffle extension has no apply()"))?;
    Ok(Shuffle { apply, write: table.write })
}
