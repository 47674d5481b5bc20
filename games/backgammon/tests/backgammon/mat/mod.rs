//! Jellyfish match files.

mod damaged;
mod dialects;
mod writing;

use parlor_backgammon::Backgammon;
use parlor_sdk::{Game, Result, Seat, Transcript};

/// Matches that GNU Backgammon played against itself.
const MATCHES: [(&str, &str); 4] = [
    ("m1-3pt.mat", include_str!("../../data/matches/m1-3pt.mat")),
    ("m2-5pt.mat", include_str!("../../data/matches/m2-5pt.mat")),
    ("m3-7pt.mat", include_str!("../../data/matches/m3-7pt.mat")),
    ("m4-7pt.mat", include_str!("../../data/matches/m4-7pt.mat")),
];

fn read(file: &str) -> Result<Transcript> {
    Backgammon::read_record("mat", file)
}

fn write(transcript: &Transcript) -> Result<String> {
    Backgammon::write_record("mat", transcript)
}

/// A file of one game, whose rows begin on line 4.
fn file(length: u32, rows: &str) -> String {
    format!("{length} point match\n Game 1\n Ann : 0                        Bob : 0\n{rows}\n")
}

/// The winner and the points of each finished game.
fn wins(transcript: &Transcript) -> Vec<(Seat, i32)> {
    let results = transcript.games.iter().filter_map(|game| game.result.as_ref());
    results.map(|result| (result.winners[0], result.points[result.winners[0]])).collect()
}

/// Every step, without its line.
fn steps(transcript: &Transcript) -> Vec<(Option<Seat>, &str)> {
    let steps = transcript.games.iter().flat_map(|game| &game.steps);
    steps.map(|step| (step.seat, step.text.as_str())).collect()
}

fn option<'a>(transcript: &'a Transcript, name: &str) -> &'a str {
    &transcript.options.iter().find(|(known, _)| known == name).unwrap().1
}
