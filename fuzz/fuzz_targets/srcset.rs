#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    linkproof::invariants::srcset_is_split(text);
});
