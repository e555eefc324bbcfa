#![no_main]

use linkproof::invariants::config_is_placed;

libfuzzer_sys::fuzz_target!(|text: &str| config_is_placed(text));
