#![no_main]

use parlor_backgammon::Backgammon;
use parlor_fuzz::unless_refused;
use parlor_sdk::{Game, Transcript, TranscriptGame};

libfuzzer_sys::fuzz_target!(|file: &str| {
    let Some(read) = unless_refused(Backgammon::read_record("mat", file)) else { return };
    read.to_string().parse::<Transcript>().expect("the host reads the transcript");
    let written = Backgammon::write_record("mat", &read).expect("an import can be exported");
    let again = Backgammon::read_record("mat", &written).expect("an export can be imported");
    assert_eq!(without_lines(again), without_lines(read), "{written}");
});

fn without_lines(mut transcript: Transcript) -> Vec<TranscriptGame> {
    let steps = transcript.games.iter_mut().flat_map(|game| &mut game.steps);
    steps.for_each(|step| step.line = 0);
    transcript.games
}
