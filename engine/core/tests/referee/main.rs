//! Property tests of the referee. Each plays random commands at a table of a small game, and checks
//! something that must hold after every one of them.
//!
//! They are seeded, so every run is the same. `PROPTEST_RNG_SEED` and `PROPTEST_CASES` change that.

mod council;
mod game;
mod scenario;
mod sitting;

mod clocks;
mod log;
mod matches;
mod moderation;
mod offers;
mod phases;
mod teams;
mod turns;
