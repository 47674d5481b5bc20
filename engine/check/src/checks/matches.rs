//! Checks that a match can continue with its next game.

use anyhow::{Result, bail};
use parlor_core::rules::{GameResult, MatchFormat, MatchState, Seats, Setup};

use super::{Check, CheckContext, Frequency};
use crate::describe::{Label, Quoted};
use crate::runner::{History, Position};

pub(crate) const CHECK: Check = Check {
    name: super::MATCHES,
    promise: "a match that has begun can go on to its next game",
    frequency: Frequency::Sometimes,
    run,
};

/// Players can end a game by agreement at any moment: drawn, or won by any seat and its team.
fn run(context: &mut CheckContext) -> Result<()> {
    let (current, teams) = (context.current, context.current.teams()?);
    let winners = (0..current.seats).map(|seat| teams.of(seat)).chain([Seats::NONE]);
    let results = match current.turn.result() {
        Some(result) => vec![result],
        None => winners.map(|winners| current.agreed(winners)).collect(),
    };
    for result in results {
        let Some(next) = game_after(context.history, &result)? else { continue };
        if let (Err(why), Some(series)) =
            (Position::start(context.current.under_test, &next)?, next.series)
        {
            let MatchState { game_number, scores, carry, .. } = series;
            let (scores, carry) = (Label(scores), Quoted(&carry));
            bail!(
                "start() refuses game {game_number}, at scores {scores} with carry {carry}: {why}"
            );
        }
    }
    Ok(())
}

/// The setup of the match's next game, if this game is over and the match is not.
pub(crate) fn next_game(history: &History) -> Result<Option<Setup>> {
    history.current.turn.result().map_or(Ok(None), |result| game_after(history, &result))
}

fn game_after(history: &History, result: &GameResult) -> Result<Option<Setup>> {
    let (Some(series), current) = (&history.setup.series, &history.current) else {
        return Ok(None);
    };
    let carry = current
        .under_test
        .call(format_args!("carry()"), |game| game.carry(&current.state, result.winners))?;
    let gain = |seat| match series.format {
        MatchFormat::BestOf(_) => result.winners.contains(seat).into(),
        _ => result.points[seat],
    };
    let scores: Vec<i32> =
        (0..current.seats).map(|seat| series.scores[seat].saturating_add(gain(seat))).collect();
    let lead = scores.iter().copied().max().map_or(0, |lead| lead.max(0).unsigned_abs());
    let goes_on = match series.format {
        MatchFormat::BestOf(games) => series.game_number < games && lead <= games / 2,
        MatchFormat::Games(games) => series.game_number < games,
        // Capped, since a game may never score.
        MatchFormat::Points(points) => lead < points && series.game_number < 2 * points,
    };
    let series = MatchState { game_number: series.game_number + 1, scores, carry, ..*series };
    Ok(goes_on.then(|| Setup { series: Some(series), ..history.setup.clone() }))
}
