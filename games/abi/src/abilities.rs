//! The extensions that change how a game is refereed.

use crate::{ApplyFn, Out, QueryFn, State, Status, Text};

pub const EXTENSION_TEXT_MOVES: &str = "parlor.text-moves/1";

pub const MAX_MOVE_CHARS: usize = 1000;

pub type ListTextFn = unsafe extern "C" fn(State, u32, *mut u32, *const Out) -> Status;
pub type PlayTextFn = unsafe extern "C" fn(State, u32, Text, *const Out) -> Status;
pub type WriteTextFn = unsafe extern "C" fn(State, u32, Text, u32, *const Out) -> Status;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct TextMoves {
    pub list: Option<ListTextFn>,
    pub play: Option<PlayTextFn>,
    pub write: Option<WriteTextFn>,
    pub propose: Option<ApplyFn>,
}

pub const EXTENSION_SHUFFLE: &str = "parlor.shuffle/1";

pub const MAX_SHUFFLE: usize = 1024;

pub type ApplyShuffleFn = unsafe extern "C" fn(State, *const u16, usize, *const Out) -> Status;
pub type WriteShuffleFn = unsafe extern "C" fn(State, *const u16, usize, u32, *const Out) -> Status;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Shuffle {
    pub apply: Option<ApplyShuffleFn>,
    pub write: Option<WriteShuffleFn>,
}

pub const EXTENSION_STANDINGS: &str = "parlor.standings/1";

pub const LOWEST_WINS: u32 = 1;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Standings {
    pub flags: u32,
    pub roles: Option<QueryFn>,
}

pub const EXTENSION_TIMING: &str = "parlor.timing/1";

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Phase {
    pub number: u64,
    pub milliseconds: u32,
    pub optional: u32,
    pub mid_turn: u32,
    pub reserved: u32,
}

pub type PhaseFn = unsafe extern "C" fn(State, *mut Phase, *const Out) -> Status;
pub type ExpireFn = unsafe extern "C" fn(State, *const Out) -> Status;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Timing {
    pub phase: Option<PhaseFn>,
    pub expire: Option<ExpireFn>,
    pub default_move: Option<QueryFn>,
    pub time_out: Option<QueryFn>,
}

pub const EXTENSION_POSITIONS: &str = "parlor.positions/1";

pub const POSITIONS_PARTIAL: u32 = 1;
pub const POSITIONS_NONE: u32 = 2;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Positions {
    pub kind: u32,
}
