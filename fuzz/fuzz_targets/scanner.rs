#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    linkproof::invariants::parsers_agree(text);
});
