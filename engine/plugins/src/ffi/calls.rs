//! A safe wrapper for each of a game's functions, which validates what the function returns.
//!
//! Every call passes pointers that outlive it, which is all that the header asks of the host.

use parlor_abi as abi;
use parlor_core::rules::{
    Concession, GameResult, MatchFormat, MatchState, Positions, Seat, Seats, Setup, State, Turn,
    Viewer,
};

use super::describe::check_name;
use super::sink::collect_output;
use super::{Actor, CallError, Library, viewer_code};

const MAX_STATE_BYTES: usize = 64 * 1024;
const MAX_VIEW_BYTES: usize = 64 * 1024;
const MAX_CONCESSIONS_BYTES: usize = 1024;
const MAX_POSITION_BYTES: usize = 8 * 1024;
pub(super) const MAX_LINE_BYTES: usize = 256;

type Result<T> = std::result::Result<T, CallError>;

impl Library {
    /// The most legal moves or chance outcomes that are listed.
    pub const MAX_LISTED_MOVES: usize = 4096;

    pub fn start(&self, setup: &Setup) -> Result<State> {
        if self.description.abilities.positions == Positions::None && !setup.position.is_empty() {
            let why = "this game has no position text, and always begins at its usual start";
            return Err(CallError::Invalid(why.into()));
        }
        let values: Vec<NulTerminated> = (self.description.options.iter())
            .map(|spec| NulTerminated::new(setup.options.get(&spec.name).unwrap_or(&spec.default)))
            .collect();
        let options: Vec<abi::Text> = values.iter().map(NulTerminated::text).collect();
        let position = NulTerminated::from_input(&setup.position)?;
        let carry = NulTerminated::new(setup.series.as_ref().map_or("", |series| &series.carry));
        let series = setup.series.as_ref().map(|series| raw_match(series, &carry));
        let raw = abi::Setup {
            struct_size: size_of::<abi::Setup>() as u32,
            rules_version: setup.rules_version,
            seats: setup.seats as u32,
            option_count: options.len() as u32,
            options: options.as_ptr(),
            position: position.text(),
            r#match: series.as_ref().map_or(std::ptr::null(), std::ptr::from_ref),
        };
        // SAFETY: `raw` and all it points to outlive the call.
        new_state("start", |out| unsafe { (self.functions.start)(&raw, out) })
    }

    pub fn turn(&self, state: &State, seats: usize) -> Result<Turn> {
        let mut turn = abi::Turn::default();
        // SAFETY: the state and `turn` outlive the call.
        let call = |out| unsafe { (self.functions.turn)(raw_state(state), &mut turn, out) };
        let reason = read_line("turn", MAX_LINE_BYTES, call)?;
        self.check_turn("turn", &turn, seats)?;
        Ok(match turn.kind {
            abi::TURN_SEATS => Turn::Seats(Seats(turn.seats)),
            abi::TURN_CHANCE => Turn::Chance(turn.outcomes),
            abi::TURN_SHUFFLE => Turn::Shuffle(turn.outcomes as u16),
            kind => Turn::Over(GameResult {
                winners: Seats(turn.seats),
                points: turn.points.into_iter().take(seats).collect(),
                reason,
                all_lost: kind == abi::TURN_ALL_LOST,
                teams: self.final_teams(state, seats, &turn)?,
            }),
        })
    }

    pub(super) fn check_turn(&self, function: &str, turn: &abi::Turn, seats: usize) -> Result<()> {
        let has = self.description.abilities;
        let why = match turn.kind {
            _ if turn.seats >> seats != 0 => "names a seat that is not there",
            abi::TURN_SEATS if turn.seats == 0 && !has.timing => "names no seat to move",
            abi::TURN_CHANCE if turn.outcomes == 0 => "asks for a number below 0",
            abi::TURN_SHUFFLE if !has.shuffles => "asks for a shuffle, without that extension",
            abi::TURN_SHUFFLE if !(1..=abi::MAX_SHUFFLE as u64).contains(&turn.outcomes) => {
                &format!("asks to shuffle {} things, not 1 to {}", turn.outcomes, abi::MAX_SHUFFLE)
            }
            abi::TURN_ALL_LOST if !has.standings => "says that all lost, without standings",
            abi::TURN_ALL_LOST if turn.seats != 0 => "says that all lost, but names a winner",
            abi::TURN_SEATS..=abi::TURN_ALL_LOST => return Ok(()),
            _ => "sets no known kind",
        };
        Err(CallError::Fault(format!("{function}() {why}")))
    }

    /// Returns the codes of the legal moves, and whether the list was cut short.
    pub fn legal_moves(&self, state: &State, seat: Seat) -> Result<(Vec<u64>, bool)> {
        let legal_moves = present("legal_moves", self.functions.legal_moves)?;
        // SAFETY: the state outlives the call.
        let call = |out| unsafe { legal_moves(raw_state(state), seat as u32, out) };
        let output = collect_output("legal_moves", Self::MAX_LISTED_MOVES * 8, call)
            .map_err(|error| refusal_as_fault("legal_moves", error))?;
        match output.bytes.as_chunks() {
            ([], _) => Err(CallError::Fault("legal_moves() lists none for a seat to move".into())),
            (codes, []) => {
                Ok((codes.iter().copied().map(u64::from_ne_bytes).collect(), output.overflowed))
            }
            _ => Err(CallError::Fault("legal_moves() wrote part of a uint64_t".into())),
        }
    }

    pub fn apply(&self, state: &State, actor: Actor, code: u64) -> Result<State> {
        let apply = present("apply", self.functions.apply)?;
        // SAFETY: the state outlives the call.
        let call = |out| unsafe { apply(raw_state(state), actor.code(), code, out) };
        new_state("apply", call)
    }

    pub fn parse_move(&self, state: &State, actor: Actor, text: &str) -> Result<u64> {
        let parse_move = present("parse_move", self.functions.parse_move)?;
        let (text, mut code) = (NulTerminated::from_input(text)?, 0);
        // SAFETY: the state, the text and `code` outlive the call.
        collect_output("parse_move", 0, |out| unsafe {
            parse_move(raw_state(state), actor.code(), text.text(), &mut code, out)
        })?;
        Ok(code)
    }

    pub fn write_move(
        &self,
        state: &State,
        actor: Actor,
        code: u64,
        viewer: Viewer,
    ) -> Result<String> {
        let write_move = present("write_move", self.functions.write_move)?;
        // SAFETY: the state outlives the call.
        read_line("write_move", MAX_LINE_BYTES, |out| unsafe {
            write_move(raw_state(state), actor.code(), code, viewer_code(viewer), out)
        })
    }

    pub fn write_position(&self, state: &State, viewer: Viewer) -> Result<String> {
        let Some(write_position) = self.functions.write_position else { return Ok(String::new()) };
        let call = query(write_position, state, viewer_code(viewer));
        read_line("write_position", MAX_POSITION_BYTES, call)
    }

    pub fn write_json(&self, state: &State, viewer: Viewer) -> Result<String> {
        let call = query(self.functions.write_json, state, viewer_code(viewer));
        let json = read_text("write_json", MAX_VIEW_BYTES, call)?;
        match serde_json::from_str::<serde::de::IgnoredAny>(&json) {
            Ok(_) if json.trim_start().starts_with('{') => Ok(json),
            Ok(_) => Err(CallError::Fault("write_json() wrote JSON that is no object".into())),
            Err(error) => Err(CallError::Fault(format!("write_json() wrote bad JSON: {error}"))),
        }
    }

    pub fn write_board(&self, state: &State, viewer: Viewer) -> Result<String> {
        let call = query(self.functions.write_board, state, viewer_code(viewer));
        let board = read_text("write_board", MAX_VIEW_BYTES, call)?;
        board.split('\n').try_for_each(|line| check_no_control_characters("write_board", line))?;
        Ok(board)
    }

    /// The state after the seat gives up. `None` means that the engine must end the game itself.
    pub fn forfeit(&self, state: &State, seat: Seat) -> Result<Option<State>> {
        let Some(forfeit) = self.functions.forfeit else { return Ok(None) };
        optional_state("forfeit", query(forfeit, state, seat as u32))
    }

    /// The text that this game passes on to the next game of its match.
    pub fn carry(&self, state: &State, winners: Seats) -> Result<String> {
        let Some(carry) = self.functions.carry else { return Ok(String::new()) };
        read_line("carry", MAX_LINE_BYTES, query(carry, state, winners.0))
    }

    /// A state that the viewer cannot tell from this one. A game without secrets returns it as is.
    pub fn sample(&self, state: &State, viewer: Viewer, noise: u64) -> Result<State> {
        let Some(sample) = self.functions.sample else { return Ok(state.clone()) };
        // SAFETY: the state outlives the call.
        new_state("sample", |out| unsafe {
            sample(raw_state(state), viewer_code(viewer), noise, out)
        })
        .map_err(|error| refusal_as_fault("sample", error))
    }

    pub fn concessions(&self, state: &State, seat: Seat) -> Result<Vec<Concession>> {
        let Some(concessions) = self.functions.concessions else { return Ok(Vec::new()) };
        let call = query(concessions, state, seat as u32);
        let read = |line: &str| {
            let (name, points) = line.split_once(' ')?;
            check_name("a concession", name, '-').ok()?;
            let points = points.parse().ok().filter(|&points| points > 0)?;
            Some(Concession { name: name.into(), points })
        };
        let lines = read_text("concessions", MAX_CONCESSIONS_BYTES, call)?;
        lines.lines().map(read).collect::<Option<_>>().ok_or_else(|| {
            CallError::Fault("concessions() wrote a line that is not NAME POINTS".into())
        })
    }
}

/// A string that ends in NUL, as the header promises for all text that is passed to a game.
pub(super) struct NulTerminated(String);

impl NulTerminated {
    pub(crate) fn new(text: &str) -> Self {
        Self([text, "\0"].concat())
    }

    /// For text from a client, which is refused if it contains a NUL.
    pub(crate) fn from_input(text: &str) -> Result<Self> {
        if text.contains('\0') {
            return Err(CallError::Invalid("the text holds a NUL character".into()));
        }
        Ok(Self::new(text))
    }

    pub(crate) fn text(&self) -> abi::Text {
        abi::Text { data: self.0.as_ptr(), size: self.0.len() - 1 }
    }
}

/// A call to one of a game's functions, which only lacks its output argument.
pub(super) trait FfiCall: FnOnce(*const abi::Out) -> abi::Status {}
impl<F: FnOnce(*const abi::Out) -> abi::Status> FfiCall for F {}

/// For the functions that a game with text moves may lack.
fn present<F>(name: &str, function: Option<F>) -> Result<F> {
    function.ok_or_else(|| CallError::Fault(format!("the game needs {name}() here, but has none")))
}

pub(super) fn raw_state(state: &State) -> abi::State {
    abi::State::new(state.bytes())
}

fn raw_match(series: &MatchState, carry: &NulTerminated) -> abi::Match {
    let (format, target) = match series.format {
        MatchFormat::BestOf(games) => (abi::MATCH_BEST_OF, games),
        MatchFormat::Points(points) => (abi::MATCH_POINTS, points),
        MatchFormat::Games(games) => (abi::MATCH_GAMES, games),
    };
    abi::Match {
        struct_size: size_of::<abi::Match>() as u32,
        format,
        target,
        game_number: series.game_number,
        scores: std::array::from_fn(|seat| series.scores.get(seat).copied().unwrap_or(0)),
        carry: carry.text(),
    }
}

pub(super) fn query(function: abi::QueryFn, state: &State, who: u32) -> impl FfiCall {
    // SAFETY: the closure borrows the state, so that outlives the call.
    move |out| unsafe { function(raw_state(state), who, out) }
}

/// Returns the call's output. Writing more than `cap` bytes is a fault.
fn read_bytes(function: &str, cap: usize, call: impl FfiCall) -> Result<Vec<u8>> {
    let output = collect_output(function, cap, call)?;
    if output.overflowed {
        return Err(CallError::Fault(format!("{function}() wrote past its cap of {cap} bytes")));
    }
    Ok(output.bytes)
}

/// For a function that may write no state, and may not refuse.
pub(super) fn optional_state(function: &str, call: impl FfiCall) -> Result<Option<State>> {
    let bytes = read_bytes(function, MAX_STATE_BYTES, call)
        .map_err(|error| refusal_as_fault(function, error))?;
    Ok((!bytes.is_empty()).then(|| State::new(bytes)))
}

pub(super) fn new_state(function: &str, call: impl FfiCall) -> Result<State> {
    match read_bytes(function, MAX_STATE_BYTES, call)? {
        bytes if bytes.is_empty() => Err(CallError::Fault(format!("{function}() wrote no state"))),
        bytes => Ok(State::new(bytes)),
    }
}

pub(super) fn read_text(function: &str, cap: usize, call: impl FfiCall) -> Result<String> {
    let bytes =
        read_bytes(function, cap, call).map_err(|error| refusal_as_fault(function, error))?;
    String::from_utf8(bytes).map_err(|_| CallError::Fault(format!("{function}() wrote no UTF-8")))
}

pub(super) fn read_line(function: &str, cap: usize, call: impl FfiCall) -> Result<String> {
    let line = read_text(function, cap, call)?;
    check_no_control_characters(function, &line)?;
    Ok(line)
}

fn check_no_control_characters(function: &str, line: &str) -> Result<()> {
    if line.contains(char::is_control) {
        return Err(CallError::Fault(format!("{function}() wrote a control character")));
    }
    Ok(())
}

/// For calls that a game may not refuse: turns a refusal into a fault.
pub(super) fn refusal_as_fault(function: &str, error: CallError) -> CallError {
    match error {
        CallError::Fault(_) => error,
        _ => CallError::Fault(format!("{function}() refused a valid state: {error}")),
    }
}
