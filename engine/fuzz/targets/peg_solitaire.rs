#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| parlor_fuzz::play::<parlor_peg_solitaire::PegSolitaire>(
    input
));
