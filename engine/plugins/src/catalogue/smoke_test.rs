//! The smoke test: a short random game that a library must get through before it is used.

use std::sync::Arc;

use parlor_core::digest::FieldHasher;
use parlor_core::rules::{
    Options, Order, Origin, Rules, RulesError, Script, Setup, Step, Turn, Viewer,
};

const MAX_STEPS: u32 = 40;
const MAX_VERSIONS: usize = 8;

pub(crate) async fn smoke_test(rules: &Arc<dyn Rules>) -> Result<(), RulesError> {
    let game = rules.description();
    let options = game.resolve_options(&Options::new()).map_err(RulesError::Fault)?;
    for &rules_version in game.rules_versions.iter().rev().take(MAX_VERSIONS) {
        let (seats, options) = (*game.seats.start(), options.clone());
        let setup = Setup { rules_version, seats, options, position: String::new(), series: None };
        play(rules, setup).await?;
    }
    Ok(())
}

async fn play(rules: &Arc<dyn Rules>, setup: Setup) -> Result<(), RulesError> {
    let seats = setup.seats;
    let mut played = match rules.play(Script { origin: Origin::Start(setup), steps: vec![] }).await
    {
        // A game may insist on an option, a position or a match.
        Err(RulesError::Setup(_)) => return Ok(()),
        played => played?,
    };
    for number in 0..MAX_STEPS {
        // This is the same on every engine, so that all replicas accept or reject a library alike.
        let random =
            u64::from_be_bytes(FieldHasher::new("probe/1").with(number.to_be_bytes()).finish());
        let waited_for = played.views.moves.iter().find(|it| played.turn.movers().contains(it.0));
        let step = match (&played.turn, waited_for) {
            (Turn::Chance(range), _) => Step::Draw(random % range),
            (Turn::Shuffle(count), _) => Step::Shuffle(Order::draw(*count, |range| random % range)),
            (Turn::Seats(_), None) if played.phase.is_some_and(|it| it.is_timed()) => Step::Expire,
            (_, Some((seat, list))) if !list.moves.is_empty() => {
                let text = list.moves[random as usize % list.moves.len()].clone();
                Step::Move { seat: *seat, text }
            }
            _ => break,
        };
        let origin = Origin::Resume { state: played.state, seats };
        played = rules.play(Script { origin, steps: vec![step] }).await?;
    }
    rules.render_text(played.state, Viewer::Spectator).await.map(drop)
}
