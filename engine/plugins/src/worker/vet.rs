//! Checks what a worker sends. The library shares the worker's memory, so the checks made there
//! prove nothing here.

use parlor_core::bot::MAX_RANKED_MOVES;
use parlor_core::rules::{Answer, Call, GameResult, MoveList, Played, RulesError, Seats, Turn};

use super::wire::{Greeting, Reply};
use crate::ffi::check_description;

const MAX_MESSAGE_CHARS: usize = 1200;

pub fn greeting(greeting: Greeting, digest: &str) -> Greeting {
    let game = greeting.map_err(|why| plain(&why))?;
    if game.digest != digest || !game.rules_versions.is_sorted_by(|low, high| low < high) {
        return Err("it garbled its description".into());
    }
    check_description(&game).map(|()| game)
}

pub fn reply(call: &Call, mut reply: Reply) -> Reply {
    match &mut reply {
        Ok(answer) if is_sound(call, answer) => {}
        Ok(_) => return Err(RulesError::Fault("it gave an impossible answer".into())),
        Err(
            RulesError::Setup(why)
            | RulesError::Unreadable { why, .. }
            | RulesError::Illegal { why, .. }
            | RulesError::Fault(why)
            | RulesError::Unavailable(why),
        ) => *why = plain(why),
    }
    reply
}

/// An answer of the wrong kind is left to the caller, which refuses it in any case.
fn is_sound(call: &Call, answer: &Answer) -> bool {
    match (call, answer) {
        (Call::Play(script), Answer::Played(played)) => is_playable(played, script.origin.seats()),
        (Call::Explore(script), Answer::Explored(found)) => {
            is_turn(&found.turn, script.origin.seats())
                && is_list(&found.moves)
                && is_line(&found.shown.position)
                && found.board.split('\n').all(is_line)
        }
        (Call::RenderText { .. }, Answer::Text(board)) => board.split('\n').all(is_line),
        (Call::Carry { .. }, Answer::Text(note)) => is_line(note),
        (_, Answer::Concessions(values)) => values.iter().all(|value| is_line(&value.name)),
        (Call::Suggest { script, .. }, Answer::Advice(advice)) => {
            advice.seat < script.origin.seats()
                && (1..=MAX_RANKED_MOVES).contains(&advice.moves.len())
                && advice.moves.iter().all(|(text, value)| is_line(text) && value.is_finite())
        }
        _ => true,
    }
}

fn is_playable(Played { turn, views, notation, .. }: &Played, seats: usize) -> bool {
    let shown = views.shown.seats.iter().chain([&views.shown.public]);
    is_turn(turn, seats)
        && views.result == turn.result()
        && views.moves.iter().map(|(seat, _)| *seat).eq(turn.movers().iter())
        && views.moves.iter().all(|(_, moves)| is_list(moves))
        && (shown.map(|shown| &shown.position))
            .chain(&notation.shown.seats)
            .chain([&notation.shown.public, &notation.full])
            .all(|text| is_line(text))
}

fn is_turn(turn: &Turn, seats: usize) -> bool {
    let are_seated = |named: &Seats| named.0 & !Seats::all(seats).0 == 0;
    match turn {
        Turn::Seats(movers) => are_seated(movers) && !movers.is_empty(),
        Turn::Chance(range) => *range > 0,
        Turn::Over(GameResult { winners, points, reason }) => {
            are_seated(winners) && points.len() == seats && is_line(reason)
        }
    }
}

fn is_list(list: &MoveList) -> bool {
    list.moves.iter().all(|text| is_line(text))
}

fn is_line(text: &str) -> bool {
    !text.contains(char::is_control)
}

fn plain(message: &str) -> String {
    let letters = message.chars().take(MAX_MESSAGE_CHARS);
    letters.map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}

#[cfg(test)]
mod tests {
    use parlor_core::rules::{Description, Origin, PerViewer, PositionView, Script, State, Views};

    use super::*;

    /// A game of two seats in which seat 0 has one move.
    fn honest_answer() -> Played {
        let public = PositionView { position: "start".into(), json: "{}".into() };
        let moves = vec![(0, MoveList { moves: vec!["a1".into()], truncated: false })];
        Played {
            state: State::new(Vec::new()),
            turn: Turn::Seats(Seats::NONE.with(0)),
            checksum: 0,
            notation: Default::default(),
            views: Views { shown: PerViewer { public, seats: Vec::new() }, moves, result: None },
            recent: Default::default(),
            is_from_start: false,
        }
    }

    fn honest_description() -> Description {
        Description {
            id: "race".into(),
            title: "Race".into(),
            rules: "Be first.".into(),
            notation: "A square.".into(),
            seats: 2..=2,
            seat_names: vec!["First".into(), "Second".into()],
            rules_versions: vec![1],
            options: Vec::new(),
            hidden: false,
            record_formats: Vec::new(),
            digest: "0".repeat(64),
        }
    }

    #[test]
    fn a_forged_answer_is_a_fault() {
        let honest = honest_answer();
        let origin = Origin::Resume { state: honest.state.clone(), seats: 2 };
        let call = Call::Play(Script { origin, steps: Vec::new() });
        assert!(reply(&call, Ok(Answer::Played(honest.clone()))).is_ok());
        let forgeries: [fn(&mut Played); 7] = [
            |played| played.turn = Turn::Chance(0),
            |played| played.turn = Turn::Seats(Seats::NONE),
            |played| played.turn = Turn::Seats(Seats(1 << 31)),
            |played| played.views.moves.push((usize::MAX, MoveList::default())),
            |played| played.views.result = Some(GameResult::plain(Seats::NONE, 2, "")),
            |played| played.notation.full = "\x1b[2J".into(),
            |played| {
                played.turn = Turn::Over(GameResult::plain(Seats::NONE, 0, "no points"));
                (played.views.result, played.views.moves) = (played.turn.result(), Vec::new());
            },
        ];
        for (number, forge) in forgeries.into_iter().enumerate() {
            let mut played = honest.clone();
            forge(&mut played);
            let verdict = reply(&call, Ok(Answer::Played(played)));
            assert!(matches!(verdict, Err(RulesError::Fault(_))), "forgery {number}");
        }
    }

    #[test]
    fn a_forged_description_is_refused() {
        let mut game = honest_description();
        let digest = game.digest.clone();
        assert!(greeting(Ok(game.clone()), &digest).is_ok());
        assert!(greeting(Ok(game.clone()), "another build").is_err());
        game.seats = 1..=64;
        assert!(greeting(Ok(game), &digest).is_err());
    }
}
