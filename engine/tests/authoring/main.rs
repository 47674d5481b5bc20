//! Adding a game: the examples, the scaffold, the tutorial, and an ABI that stays put.

#[path = "../support/mod.rs"]
mod support;

mod compatibility;
mod connect_four;
mod examples;
mod layout;
mod scaffold;
mod secrecy;
mod tutorial;
mod witness;
mod workshop;
