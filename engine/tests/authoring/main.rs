//! Adding a game: the examples, the scaffold, the tutorial, and the stability of the ABI.

#[path = "../support/mod.rs"]
mod support;

mod chess;
mod compatibility;
mod connect_four;
mod examples;
mod hearts;
mod javascript_manual;
mod layout;
mod observer;
mod scaffold;
mod secrecy;
mod toolchain;
mod tutorial;
