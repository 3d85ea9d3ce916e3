#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| promela_weave::fuzzing::description(bytes));
