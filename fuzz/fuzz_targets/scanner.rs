#![no_main]

use libfuzzer_sys::Corpus;
use linkproof::invariants::parsers_agree;

libfuzzer_sys::fuzz_target!(
    // A scanner that declined every page would agree with anything.
    init: assert!(parsers_agree("<!doctype html><title>t</title><p id=a><a href=#a>a</a>")),
    |text: &str| -> Corpus {
        // Only pages that the scanner reads are worth changing further.
        if parsers_agree(text) { Corpus::Keep } else { Corpus::Reject }
    }
);
