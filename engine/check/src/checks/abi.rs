//! Checks that a game's description has what players need. Loading has already checked the rest.

use anyhow::{Result, ensure};
use parlor_core::rules::{Description, OptionKind};

pub(crate) const PROMISE: &str = "the library loads, and describes its game";

pub(crate) fn description(game: &Description) -> Result<()> {
    let texts = [("title", &game.title), ("rules", &game.rules), ("notation", &game.notation)];
    // A script may leave these out, as it may all that has a default.
    for (name, text) in texts.into_iter().filter(|_| !game.abilities.script) {
        ensure!(!text.trim().is_empty(), "its description has no {name}");
    }
    let (named, max_seats) = (game.seat_names.len(), *game.seats.end());
    ensure!(named == 0 || named == max_seats, "it has {max_seats} seats, and names {named}");
    for spec in &game.options {
        let empty = match &spec.kind {
            OptionKind::Integer(range) => range.is_empty(),
            OptionKind::Choice(choices) => choices.is_empty(),
            OptionKind::Boolean | OptionKind::Text => false,
        };
        ensure!(!empty, "option {} allows no value", spec.name);
    }
    Ok(())
}
