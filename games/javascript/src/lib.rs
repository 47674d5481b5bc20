//! Plays a game that is written in JavaScript, as a library behind the C ABI.
//!
//! `parlor.d.ts` is the script's side of the contract, and `parlor_abi::script` is the engine's.
//! A call goes from `ffi` to the `script`, which lends it an `interpreter`. There the `game`
//! module calls the script's functions, checks what they return, and supplies the defaults.

mod error;
#[allow(unsafe_code)]
mod ffi;
mod field;
mod game;
mod interpreter;
mod json;
mod manifest;
mod member;
mod options;
mod script;
mod tester;
#[cfg(test)]
mod tests;
