//! Settings and requests for the games of `service/party.c`.

pub use super::party_builds::{FOLDER, PARTY, PENALTY};
use super::{open_seats, pb, strings};

/// These settings, and the one with which an engine in the test's own process plays both games.
pub fn settings(more: &[(&'static str, &'static str)]) -> Vec<(&'static str, &'static str)> {
    [&[("plugins", FOLDER.as_str())], more].concat()
}

/// A public session for three, with options such as "wait=turns phase_ms=1000".
pub fn party(game: &str, options: &str) -> pb::CreateSessionRequest {
    let options: Vec<_> = options.split(' ').filter_map(|pair| pair.split_once('=')).collect();
    let request = open_seats(game, &[false; 3]);
    pb::CreateSessionRequest { options: strings(&options), public: true, ..request }
}
