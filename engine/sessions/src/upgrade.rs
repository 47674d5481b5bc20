//! Keeps from a shared store what release 1 could not read or would ignore, until the operator has
//! shut that release out.

use std::sync::Arc;

use parlor_core::error::{Reason, Result};
use parlor_core::referee::{Event, SessionConfig};
use parlor_core::rules::{Description, MatchState, Origin, Rules, Script, Setup, Turn};
use parlor_store::Store;

pub(crate) fn check_upgraded(store: &dyn Store, addition: &str) -> Result<()> {
    if store.is_upgraded() {
        return Ok(());
    }
    Err(Reason::UpgradeNotFinished.because(format!(
        "{addition} cannot be used until the operator runs `parlor-engine store upgrade`, \
         because older engines may still share the store"
    )))
}

/// Release 1 cannot load such a game, or would referee it without its extensions.
pub(crate) fn check_game(store: &dyn Store, game: &Description) -> Result<()> {
    let names: Vec<_> = game.abilities.names().collect();
    if names.is_empty() {
        return Ok(());
    }
    check_upgraded(store, &format!("the game {}, which needs {},", game.id, names.join(", ")))
}

/// Replaces the starting position with the game's own spelling of it, because release 1's builds of
/// the bundled games read fewer spellings. The referee reports a position that cannot be played.
pub(crate) async fn respell_position(config: &mut SessionConfig, rules: &Arc<dyn Rules>) {
    if config.setup.position.is_empty() || !rules.description().hosting.is_bundled {
        return;
    }
    let from = |position: &str| {
        let (scores, carry) = (vec![0; config.setup.seats], String::new());
        let series =
            config.format.map(|format| MatchState { format, game_number: 1, scores, carry });
        let setup = Setup { position: position.into(), series, ..config.setup.clone() };
        Script { origin: Origin::Start(setup), steps: Vec::new() }
    };
    let Ok(given) = rules.explore(from(&config.setup.position)).await else { return };
    if let Turn::Over(_) = given.turn {
        // Release 1 may read the given text and not the game's own spelling of it.
        return;
    }
    let Ok(written) = rules.explore(from(&given.shown.position)).await else { return };
    if (&written.shown, &written.turn, &written.moves) == (&given.shown, &given.turn, &given.moves)
    {
        config.setup.position = written.shown.position;
    }
}

/// The last check before a commit. Calls are refused earlier, by name, but a file may hold anything.
pub(crate) fn check_readable(store: &dyn Store, event: &Event) -> Result<()> {
    if event.is_known_to_release_1() {
        return Ok(());
    }
    let addition = match event {
        Event::Created(config) if config.start.is_some() => "a match that begins at a score",
        Event::Adjudicated { .. } => "moderation, or a file that awards a match by forfeit,",
        _ => "a session with moderation, a seat's leaving, until_reply or a game's new abilities",
    };
    check_upgraded(store, addition)
}
