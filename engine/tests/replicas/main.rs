//! Several engines on one PostgreSQL keep the promises, whatever fails.

#[path = "../support/mod.rs"]
mod support;

mod checker;
mod clients;
mod rig;

mod doctored;
mod outages;
mod rounds;
mod sabotage;
mod sharing;
