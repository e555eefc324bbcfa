#![no_main]

use linkproof::invariants::markdown_is_placed;

libfuzzer_sys::fuzz_target!(|text: &str| markdown_is_placed(text));
