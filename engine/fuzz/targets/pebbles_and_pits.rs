#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| parlor_fuzz::play::<
    parlor_pebbles_and_pits::PebblesAndPits,
>(input));
