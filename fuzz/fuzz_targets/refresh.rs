#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    linkproof::invariants::refresh_is_read(text);
});
