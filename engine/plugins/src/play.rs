//! Answers each [`Call`] of the engine with a series of calls to a library's functions.

use std::collections::HashSet;

use parlor_core::bot;
use parlor_core::digest::FieldHasher;
use parlor_core::rules::{
    Advice, Answer, Call, Exploration, GameResult, MoveList, Notation, Origin, PerViewer, Played,
    PositionView, RecentStates, RulesError, Script, SearchParams, Seat, Seats, State, Step, Turn,
    Viewer, Views,
};

use super::bot_game::{BotGame, fault};
use super::{Actor, CallError, Library};

/// A game partway through a script.
struct ScriptRun<'a> {
    library: &'a Library,
    seats: usize,
    state: State,
    turn: Turn,
    last: Option<LastMove>,
    recent: RecentStates,
}

struct LastMove {
    before: State,
    actor: Actor,
    code: u64,
}

impl Library {
    /// Carries out a call on this thread.
    pub fn answer(&self, call: &Call) -> Result<Answer, RulesError> {
        Ok(match call {
            Call::Play(script) => Answer::Played(self.play(script)?),
            Call::Explore(script) => Answer::Explored(self.explore(script)?),
            Call::RenderText { state, viewer } => {
                Answer::Text(self.write_board(state, *viewer).map_err(fault)?)
            }
            Call::Scene { state, viewer, picks } => {
                self.check_picks(state, *viewer, picks).map_err(|error| match error {
                    CallError::Illegal(why) => RulesError::Illegal { step: 0, why },
                    error => fault(error),
                })?;
                Answer::Text(self.write_scene(state, *viewer, picks).map_err(fault)?)
            }
            Call::Carry { state, winners } => {
                Answer::Text(self.carry(state, *winners).map_err(fault)?)
            }
            Call::Concessions { state, seat } => {
                Answer::Concessions(self.concessions(state, *seat).map_err(fault)?)
            }
            Call::Suggest { script, seat, params } => Answer::Advice(
                ScriptRun::play_script(self, script)?.advice(script, *seat, *params)?,
            ),
            Call::JudgeEnding { proposed, params } => {
                let game = BotGame { library: self, seats: proposed.ending.points.len() };
                Answer::Accepts(bot::accepts(&game, proposed, *params)?)
            }
            Call::ReadRecord { format, file } => {
                Answer::Text(self.read_record(format, file).map_err(refusal)?)
            }
            Call::WriteRecord { format, transcript } => {
                Answer::Text(self.write_record(format, transcript).map_err(refusal)?)
            }
        })
    }

    fn play(&self, script: &Script) -> Result<Played, RulesError> {
        ScriptRun::play_script(self, script)?
            .into_played(matches!(script.origin, Origin::Start(_)))
            .map_err(fault)
    }

    fn explore(&self, script: &Script) -> Result<Exploration, RulesError> {
        ScriptRun::play_script(self, script)?.into_exploration().map_err(fault)
    }
}

fn refusal(error: CallError) -> RulesError {
    match error {
        CallError::Invalid(why) | CallError::Illegal(why) => RulesError::Setup(why),
        CallError::Fault(why) => RulesError::Fault(why),
    }
}

impl<'a> ScriptRun<'a> {
    /// Plays all the steps of the script.
    fn play_script(library: &'a Library, script: &Script) -> Result<Self, RulesError> {
        let state = match &script.origin {
            Origin::Resume { state, .. } => state.clone(),
            Origin::Start(setup) => library.start(setup).map_err(refusal)?,
        };
        let seats = script.origin.seats();
        let turn = library.turn(&state, seats).map_err(fault)?;
        let mut run =
            Self { library, seats, state, turn, last: None, recent: RecentStates::default() };
        for (index, step) in script.steps.iter().enumerate() {
            run.take_step(step).map_err(|error| match error {
                CallError::Invalid(why) => RulesError::Unreadable { step: index, why },
                CallError::Illegal(why) => RulesError::Illegal { step: index, why },
                CallError::Fault(why) => RulesError::Fault(why),
            })?;
        }
        Ok(run)
    }

    fn take_step(&mut self, step: &Step) -> Result<(), CallError> {
        let illegal = |why: &str| Err(CallError::Illegal(why.into()));
        match (step, &self.turn) {
            (_, Turn::Over(_)) => illegal("the game is over"),
            (Step::Forfeit { seat, reason }, _) => self.forfeit(*seat, reason),
            (Step::Next(text), _) => self.read_and_apply(self.next_actor(), text),
            (Step::Move { seat, text }, Turn::Seats(movers)) if movers.contains(*seat) => {
                self.read_and_apply(Actor::Seat(*seat), text)
            }
            (Step::Move { .. }, _) => illegal("it is not that seat's turn"),
            (Step::Draw(number), _) => self.apply(Actor::Chance, *number),
        }
    }

    fn next_actor(&self) -> Actor {
        self.turn.movers().iter().next().map_or(Actor::Chance, Actor::Seat)
    }

    fn read_and_apply(&mut self, actor: Actor, text: &str) -> Result<(), CallError> {
        self.apply(actor, self.library.parse_move(&self.state, actor, text)?)
    }

    fn apply(&mut self, actor: Actor, code: u64) -> Result<(), CallError> {
        if actor == Actor::Chance && !matches!(self.turn, Turn::Chance(range) if code < range) {
            return Err(CallError::Illegal("chance cannot bring that now".into()));
        }
        let after = self.library.apply(&self.state, actor, code)?;
        self.turn = self.library.turn(&after, self.seats)?;
        if actor != Actor::Chance {
            self.recent.push(self.state.clone());
        }
        self.last =
            Some(LastMove { before: std::mem::replace(&mut self.state, after), actor, code });
        Ok(())
    }

    fn forfeit(&mut self, seat: Seat, reason: &str) -> Result<(), CallError> {
        self.last = None;
        let Some(state) = self.library.forfeit(&self.state, seat)? else {
            let others = Seats::all(self.seats).without(seat);
            self.turn = Turn::Over(GameResult::plain(others, self.seats, reason));
            return Ok(());
        };
        self.turn = self.library.turn(&state, self.seats)?;
        self.state = state;
        match &mut self.turn {
            Turn::Over(result) => result.reason = reason.into(),
            turn if turn.movers().contains(seat) => {
                return Err(CallError::Fault("forfeit() leaves that seat to move".into()));
            }
            _ => {}
        }
        Ok(())
    }

    fn into_played(self, is_from_start: bool) -> Result<Played, CallError> {
        let moves = (self.turn.movers().iter())
            .map(|seat| Ok((seat, self.moves(seat, Viewer::Seat(seat))?)))
            .collect::<Result<_, CallError>>()?;
        let shown = self.per_viewer(|viewer| self.position_view(viewer))?;
        let views = Views { shown, moves, result: self.turn.result() };
        let position = self.library.write_position(&self.state, Viewer::Referee)?;
        let checksum = u64::from_be_bytes(FieldHasher::new("position/1").with(position).finish());
        let notation = self.notation()?;
        let Self { state, turn, recent, .. } = self;
        Ok(Played { state, turn, checksum, notation, views, recent, is_from_start })
    }

    fn into_exploration(self) -> Result<Exploration, CallError> {
        let moves = match (&self.turn, self.next_actor()) {
            (_, Actor::Seat(seat)) => self.moves(seat, Viewer::Referee)?,
            (Turn::Chance(range), _) => self.outcomes(*range)?,
            _ => MoveList::default(),
        };
        let board = self.library.write_board(&self.state, Viewer::Referee)?;
        Ok(Exploration {
            shown: self.position_view(Viewer::Referee)?,
            board,
            moves,
            turn: self.turn,
        })
    }

    fn advice(
        self,
        script: &Script,
        seat: Option<Seat>,
        params: SearchParams,
    ) -> Result<Advice, RulesError> {
        let Self { library, seats, state, turn, .. } = self;
        let Some(seat) = turn.movers().iter().find(|&mover| seat.is_none_or(|it| it == mover))
        else {
            let why = match turn {
                Turn::Over(_) => "the game is over",
                Turn::Chance(_) => "chance comes next, so add its outcome to moves",
                Turn::Seats(_) => "it is not that seat's turn",
            };
            return Err(RulesError::Illegal { step: script.steps.len(), why: why.into() });
        };
        let Advice { moves, verdict, .. } =
            bot::suggest(&BotGame { library, seats }, &state, seat, params)?;
        let written = |(code, value)| {
            // Only a legal move may be written, and a game's own advice may be wrong.
            library.apply(&state, Actor::Seat(seat), code)?;
            Ok((library.write_move(&state, Actor::Seat(seat), code, Viewer::Seat(seat))?, value))
        };
        let moves = moves.into_iter().map(written).collect::<Result<_, _>>().map_err(fault)?;
        Ok(Advice { seat, moves, verdict })
    }

    fn notation(&self) -> Result<Notation, CallError> {
        let Some(LastMove { before, actor, code }) = &self.last else {
            return Ok(Notation::default());
        };
        let write = |viewer| self.library.write_move(before, *actor, *code, viewer);
        let full = write(Viewer::Referee)?;
        // The log stores a move as this text, so it could not be replayed unless the text parses.
        if *actor != Actor::Chance {
            let read = self.library.parse_move(before, *actor, &full);
            let has_same_result =
                |other| self.library.apply(before, *actor, other) == Ok(self.state.clone());
            if !read.is_ok_and(|read| read == *code || has_same_result(read)) {
                let why = "parse_move() does not read back what write_move() wrote";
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
        })
    }

    fn moves(&self, seat: Seat, viewer: Viewer) -> Result<MoveList, CallError> {
        let (codes, truncated) = self.library.legal_moves(&self.state, seat)?;
        let write = |code| self.library.write_move(&self.state, Actor::Seat(seat), code, viewer);
        Ok(MoveList { moves: codes.into_iter().map(write).collect::<Result<_, _>>()?, truncated })
    }

    /// Lists the chance outcomes. Several numbers may give the same outcome, which is listed once.
    fn outcomes(&self, range: u64) -> Result<MoveList, CallError> {
        let listed = range.min(Library::MAX_LISTED_MOVES as u64);
        let mut moves = (0..listed)
            .map(|code| self.library.write_move(&self.state, Actor::Chance, code, Viewer::Referee))
            .collect::<Result<Vec<_>, _>>()?;
        let mut seen = HashSet::new();
        moves.retain(|outcome| seen.insert(outcome.clone()));
        Ok(MoveList { moves, truncated: listed < range })
    }
}
