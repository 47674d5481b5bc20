#![no_main]

use parlor_engine::record::Record;

libfuzzer_sys::fuzz_target!(|file: &[u8]| _ = Record::read(file));
