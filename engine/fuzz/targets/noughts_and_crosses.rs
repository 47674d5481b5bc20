#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| parlor_fuzz::play::<
    parlor_noughts_and_crosses::NoughtsAndCrosses,
>(input));
