//! How long bots take, where that must not depend on what they think about.

use std::time::Duration;

use parlor_core::referee::{BotTask, Session};
use parlor_core::rules::{Description, Level};

use super::timing::MAX_SEARCH_TIME;

/// A move that nobody waits for takes this long, so that people have a chance to move first.
const OPTIONAL_MOVE_TIME: Duration = Duration::from_millis(500);

/// The fixed time that the bots take over these tasks, or `None` if they act as soon as they can.
///
/// In a game with secrets, a quick answer would show that a bot had little to choose from. So the
/// time follows only from what everyone knows.
pub(super) fn fixed_time(
    session: &Session,
    game: &Description,
    tasks: &[BotTask<'_>],
) -> Option<Duration> {
    let has_people = !session.has_only_bots();
    let is_optional = tasks.iter().any(|task| task.is_optional);
    let least = (is_optional && has_people).then_some(OPTIONAL_MOVE_TIME);
    // Bots do not watch each other. But where phases have a time, so may those who follow the game.
    if !(game.hidden && (has_people || game.abilities.timing)) {
        return least;
    }
    let time: Duration = if is_optional {
        // It is secret which of the bots may move.
        session.players.iter().filter_map(|player| player.bot).map(time_for).sum()
    } else {
        tasks.iter().map(|task| time_for(task.level)).sum()
    };
    least.max(Some(time.min(MAX_SEARCH_TIME)))
}

fn time_for(level: Level) -> Duration {
    Duration::from_millis(match level {
        Level::Random => 5,
        Level::Casual => 50,
        Level::Strong => 400,
    })
}
