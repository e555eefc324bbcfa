//! Recognises a report or a cache that linkproof wrote, by the first bytes of the file.

use crate::Rule;
use crate::model::is_own_report;
use crate::report::ReportFormat;

/// How the reports for programs begin, with all white space taken out.
const REPORT_OPENINGS: [&str; 3] = [
    r#"{"version":1,"root""#,
    r#"[{"check_name""#,
    r#"{"$schema":"https://json.schemastore.org/sarif"#,
];
const CACHE_OPENING: &str = r#"{"version":1,"urls""#;

/// How a text report begins when it shows no finding first.
const VERDICTS: [&str; 2] = ["Passed. ", "Failed. "];

/// `format` is that of the report which is about to replace the file. A report with no findings can
/// be empty or `[]`, and so can anyone's file, so those count only for a format that writes them.
pub(super) fn is_report(start: &[u8], format: ReportFormat, quiet: bool) -> bool {
    let text = String::from_utf8_lossy(start);
    let packed = without_white_space(&text);
    match packed.as_str() {
        "" => format == ReportFormat::Concise || (quiet && format.is_styled()),
        "[]" => format == ReportFormat::Gitlab,
        _ => {
            is_own_report(text.replace('\r', "").as_bytes())
                || REPORT_OPENINGS.iter().any(|opening| packed.starts_with(opening))
                || (packed.starts_with('<') && packed.contains(r#"<testsuitesname="linkproof""#))
                || text.lines().next().is_some_and(opens_report_for_people)
        }
    }
}

pub(super) fn is_cache(start: &[u8]) -> bool {
    without_white_space(&String::from_utf8_lossy(start)).starts_with(CACHE_OPENING)
}

/// A formatter may have been run over a file that is committed.
fn without_white_space(text: &str) -> String {
    text.split_whitespace().collect()
}

/// The first line of the `text`, `concise` or `github` format.
fn opens_report_for_people(line: &str) -> bool {
    let is_verdict = VERDICTS.iter().any(|verdict| line.starts_with(verdict))
        && line.contains(" page")
        && line.contains(" link");
    let is_annotation = ["::error ", "::warning "].iter().any(|mark| line.starts_with(mark));
    is_verdict || is_annotation || line.split(": ").take(2).any(starts_with_rule_label)
}

/// As `error[missing-target]` does.
fn starts_with_rule_label(text: &str) -> bool {
    let Some((state, rest)) = text.split_once('[') else { return false };
    let Some((rule, _)) = rest.split_once(']') else { return false };
    matches!(state, "error" | "warning" | "fixed") && Rule::from_name(rule).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_report_is_known_by_its_first_line() {
        for line in [
            "Passed. 1 page, 0 links",
            "error[missing-target]: `/a` does not exist",
            "a.html:1:9: warning[backslash]: …",
            "fixed[case-mismatch] a.html:1:9: A -> a",
        ] {
            assert!(is_report(line.as_bytes(), ReportFormat::Text, false), "{line}");
        }
        for line in ["Passed. Now what?", "error[E0308]: mismatched types", "# Notes"] {
            assert!(!is_report(line.as_bytes(), ReportFormat::Text, false), "{line}");
        }
    }

    #[test]
    fn an_empty_file_or_list_is_a_report_only_in_a_format_that_writes_one() {
        assert!(is_report(b"", ReportFormat::Concise, false));
        assert!(is_report(b"[]\n", ReportFormat::Gitlab, false));
        assert!(!is_report(b"", ReportFormat::Json, true));
        assert!(!is_report(b"[]\n", ReportFormat::Json, false));
    }

    #[test]
    fn a_cache_is_no_report() {
        let cache = b"{\r\n\t\"version\": 1,\r\n\t\"urls\": {}\r\n}";
        assert!(is_cache(cache));
        assert!(!is_report(cache, ReportFormat::Json, false));
    }
}
