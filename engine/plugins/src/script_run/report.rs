//! Describes the position that a script led to: for a session, an explorer or a bot.

use std::collections::HashSet;

use parlor_abi::MAX_MOVE_CHARS;
use parlor_core::bot;
use parlor_core::digest::FieldHasher;
use parlor_core::rules::{
    Advice, Exploration, MoveList, Notation, Origin, PerViewer, Played, PositionView, Positions,
    RulesError, Script, SearchParams, Seat, Step, Turn, Viewer, Views,
};

use super::{LastMove, ScriptRun};
use crate::bot_game::{BotGame, fault};
use crate::ffi::is_too_long;
use crate::{Actor, CallError, LegalMoves, Library, Move};

impl ScriptRun<'_> {
    pub(crate) fn into_played(self, script: &Script) -> Result<Played, RulesError> {
        let notation = self.notation().map_err(|error| match error {
            CallError::Invalid(why) => {
                RulesError::Unreadable { step: script.steps.len().saturating_sub(1), why }
            }
            error => fault(error),
        })?;
        let (views, checksum) = (self.views().map_err(fault)?, self.checksum().map_err(fault)?);
        let is_from_start = matches!(script.origin, Origin::Start(_));
        let Self { state, turn, phase, recent, .. } = self;
        Ok(Played { state, turn, phase, checksum, notation, views, recent, is_from_start })
    }

    pub(crate) fn into_exploration(self) -> Result<Exploration, CallError> {
        let mut moves = match (&self.turn, self.next_actor()) {
            (_, Some(Actor::Seat(seat))) => self.moves(seat, Viewer::Referee)?,
            (Turn::Chance(range), _) => self.outcomes(*range)?,
            (Turn::Shuffle(_), _) => MoveList { truncated: true, ..MoveList::default() },
            (Turn::Seats(_) | Turn::Over(_), _) => MoveList::default(),
        };
        moves.moves.extend(self.waits_for_time().then(|| Step::EXPIRE.into()));
        let shown = self.position_view(Viewer::Referee)?;
        let board = self.library.write_board(&self.state, Viewer::Referee)?;
        let Self { turn, phase, phase_name, .. } = self;
        Ok(Exploration { shown, board, moves, turn, phase, phase_name })
    }

    pub(crate) fn advice(
        self,
        script: &Script,
        seat: Option<Seat>,
        params: SearchParams,
    ) -> Result<Advice, RulesError> {
        let lowest = || self.turn.movers().iter().chain(self.movers().iter()).next();
        let Some(seat) = seat.or_else(lowest).filter(|&seat| self.movers().contains(seat)) else {
            let why = match self.turn {
                Turn::Over(_) => "the game is over",
                Turn::Chance(_) => "chance comes next, so add its outcome to moves",
                Turn::Shuffle(_) => "a shuffle comes next, so add its order to moves",
                Turn::Seats(_) => "it is not that seat's turn",
            };
            return Err(RulesError::Illegal { step: script.steps.len(), why: why.into() });
        };
        let Self { library, seats, state, .. } = self;
        let game = BotGame { library, seats };
        let Advice { moves, verdict, .. } = bot::suggest(&game, &state, seat, params)?;
        let written = |(play, value)| Ok((game.own_move_text(&state, seat, &play)?, value));
        let moves = moves.into_iter().map(written).collect::<Result<_, RulesError>>()?;
        Ok(Advice { seat, moves, verdict })
    }

    fn views(&self) -> Result<Views, CallError> {
        // An idle session keeps its views, so they have no spare room.
        let mut moves = Vec::with_capacity(self.movers().iter().count());
        for seat in self.movers().iter() {
            moves.push((seat, self.moves(seat, Viewer::Seat(seat))?));
        }
        Ok(Views {
            shown: self.per_viewer(|viewer| self.position_view(viewer))?,
            moves,
            result: self.turn.result(),
            phase_name: self.phase_name.clone(),
            teams: self.library.teams(&self.state, self.seats)?,
        })
    }

    fn checksum(&self) -> Result<u64, CallError> {
        let whole = match self.library.description().abilities.positions {
            Positions::None => self.library.write_json(&self.state, Viewer::Referee)?,
            Positions::Whole | Positions::Partial => {
                self.library.write_position(&self.state, Viewer::Referee)?
            }
        };
        Ok(u64::from_be_bytes(FieldHasher::new("position/1").with(whole).finish()))
    }

    /// The error is [`CallError::Invalid`] only if the player's text is to blame.
    fn notation(&self) -> Result<Notation, CallError> {
        let Some(LastMove { before, turn, actor, play }) = &self.last else {
            return Ok(Notation::default());
        };
        let write = |viewer| self.library.move_text(before, *actor, play, viewer);
        let full = write(Viewer::Referee)?;
        // The log stores a move as this text, so it could not be replayed unless the text parses.
        if *actor != Actor::Chance {
            if is_too_long(&full) {
                let why =
                    format!("written in full, the move is longer than {MAX_MOVE_CHARS} characters");
                return Err(CallError::Invalid(why));
            }
            let read = self.library.read_move(before, turn, *actor, &full);
            let has_same_result =
                |other| self.library.play_move(before, *actor, &other) == Ok(self.state.clone());
            if !read.is_ok_and(|read| read == *play || has_same_result(read)) {
                let why = match play {
                    Move::Text(_) => "a move as write() wrote it does not give the same result",
                    _ => "parse_move() does not read back what write_move() wrote",
                };
                return Err(CallError::Fault(why.into()));
            }
        }
        Ok(Notation { full, shown: self.per_viewer(write)? })
    }

    fn per_viewer<T>(
        &self,
        write: impl Fn(Viewer) -> Result<T, CallError>,
    ) -> Result<PerViewer<T>, CallError> {
        let private_views = if self.library.description().hidden { self.seats } else { 0 };
        let seats = (0..private_views).map(Viewer::Seat).map(&write).collect::<Result<_, _>>()?;
        Ok(PerViewer { public: write(Viewer::Spectator)?, seats })
    }

    fn position_view(&self, viewer: Viewer) -> Result<PositionView, CallError> {
        Ok(PositionView {
            position: self.library.write_position(&self.state, viewer)?,
            json: self.library.write_json(&self.state, viewer)?,
            roles: self.library.roles(&self.state, self.seats, viewer)?,
        })
    }

    fn moves(&self, seat: Seat, viewer: Viewer) -> Result<MoveList, CallError> {
        let LegalMoves { moves, truncated, are_examples } =
            self.library.list_moves(&self.state, seat)?;
        let write = |play| match play {
            Move::Text(text) => Ok(text[..].into()),
            play => self.library.move_text(&self.state, Actor::Seat(seat), &play, viewer),
        };
        let moves = moves.into_iter().map(write).collect::<Result<_, _>>()?;
        Ok(MoveList { moves, truncated, are_examples })
    }

    /// Lists the chance outcomes. Several numbers may give the same outcome, which is listed once.
    fn outcomes(&self, range: u64) -> Result<MoveList, CallError> {
        let listed = range.min(Library::MAX_LISTED_MOVES as u64);
        let mut moves = (0..listed)
            .map(|code| self.library.write_move(&self.state, Actor::Chance, code, Viewer::Referee))
            .collect::<Result<Vec<_>, _>>()?;
        let mut seen = HashSet::new();
        moves.retain(|outcome| seen.insert(outcome.clone()));
        Ok(MoveList { moves, truncated: listed < range, are_examples: false })
    }
}
