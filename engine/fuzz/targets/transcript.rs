#![no_main]

use parlor_backgammon::Backgammon;
use parlor_sdk::{Game, Transcript};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(transcript) = text.parse::<Transcript>() else { return };
    assert_eq!(transcript.to_string().parse().as_ref(), Ok(&transcript));
    parlor_fuzz::unless_refused(Backgammon::write_record("mat", &transcript));
});
