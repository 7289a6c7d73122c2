#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(tallygram_fuzz::foreign(bytes)));
