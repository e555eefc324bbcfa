#![no_main]

use libfuzzer_sys::Corpus;
use linkproof::invariants::script_is_read;

libfuzzer_sys::fuzz_target!(|text: &str| -> Corpus {
    if script_is_read(text) { Corpus::Keep } else { Corpus::Reject }
});
