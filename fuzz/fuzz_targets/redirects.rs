#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    linkproof::invariants::rules_are_read(text);
});
