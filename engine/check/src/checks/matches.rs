use anyhow::{Result, bail};
use parlor_core::rules::{GameResult, MatchFormat, Seats, Series, Setup};

use super::{Check, Probe, When};
use crate::examiner::{Position, Trail};

pub const CHECK: Check = Check {
    name: super::MATCHES,
    promise: "a match that has begun can go on to its next game",
    when: When::Sometimes,
    run,
};

/// Players can end a game by agreement at any moment: drawn, or won by any seat.
fn run(probe: &mut Probe) -> Result<()> {
    let seats = probe.here.seats;
    let winners = (0..seats).map(|seat| Seats::NONE.with(seat)).chain([Seats::NONE]);
    let results = match probe.here.turn.result() {
        Some(result) => vec![result],
        None => winners.map(|winners| GameResult::plain(winners, seats, "")).collect(),
    };
    for result in results {
        let Some(next) = game_after(probe.trail, &result)? else { continue };
        if let (Err(why), Some(series)) = (Position::start(probe.here.subject, &next)?, next.series)
        {
            let Series { game_number, scores, carry, .. } = series;
            bail!("start() refuses game {game_number}, at {scores:?} with carry {carry:?}: {why}");
        }
    }
    Ok(())
}

/// The match's next game, if this one is over and has not decided it.
pub fn next_game(trail: &Trail) -> Result<Option<Setup>> {
    trail.here.turn.result().map_or(Ok(None), |result| game_after(trail, &result))
}

fn game_after(trail: &Trail, result: &GameResult) -> Result<Option<Setup>> {
    let (Some(series), here) = (&trail.setup.series, &trail.here) else { return Ok(None) };
    let carry = here
        .subject
        .call(format_args!("carry()"), |game| game.carry(&here.state, result.winners))?;
    let gain = |seat| match series.format {
        MatchFormat::BestOf(_) => result.winners.contains(seat).into(),
        _ => result.points[seat],
    };
    let scores: Vec<i32> =
        (0..here.seats).map(|seat| series.scores[seat].saturating_add(gain(seat))).collect();
    let lead = scores.iter().copied().max().map_or(0, |lead| lead.max(0).unsigned_abs());
    let goes_on = match series.format {
        MatchFormat::BestOf(games) => series.game_number < games && lead <= games / 2,
        MatchFormat::Games(games) => series.game_number < games,
        // Capped, since a game may never score.
        MatchFormat::Points(points) => lead < points && series.game_number < 2 * points,
    };
    let series = Series { game_number: series.game_number + 1, scores, carry, ..*series };
    Ok(goes_on.then(|| Setup { series: Some(series), ..trail.setup.clone() }))
}
