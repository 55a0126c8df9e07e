//! Boils a failure down to a phrase that like failures share.

use std::sync::LazyLock;

use regex::Regex;

use crate::{Attempt, Status};

type Rules = LazyLock<Vec<(Regex, &'static str)>>;

fn compiled(rules: &[(&str, &'static str)]) -> Vec<(Regex, &'static str)> {
    rules.iter().map(|(pattern, text)| (Regex::new(pattern).expect("it is valid"), *text)).collect()
}

/// What tells like failures apart, and what is put in its place, in this order.
static PARTICULARS: Rules = LazyLock::new(|| {
    compiled(&[
        (r"^in variant \S+( \(and [0-9]+ more\))?: ", ""),
        (r"^wrong results of `.*", "wrong results"),
        (r"[0-9]+ of [0-9]+ values are wrong", "wrong values"),
        (r#" with options ".*"#, ""),
        (r"signal: [0-9]+ \((SIG[A-Z]+)\)", "$1"),
        (r"`[^`]*`|\[[^\]]*\]|\B/[^ :]+", "…"),
        (r"\b(u?(char|short|int|long)|half|float|double)[0-9]*\b", "…"),
        (r"-?\b[0-9][0-9a-fA-Fx.]*([pe][+-]?[0-9]+)?\b", "…"),
    ])
});

/// How a value is wrong. The first that matches counts.
static SYMPTOMS: Rules = LazyLock::new(|| {
    compiled(&[
        (r"which is the poison", "nothing was written"),
        (r"expected NaN, found", "a number in place of NaN"),
        (r"expected .*, found NaN", "NaN in place of a number"),
        (r"expected -?0\.0 \([^)]*\), found -?0\.0 ", "the wrong sign of zero"),
        (r"an error of .* ulp", "beyond the error bound"),
    ])
});

fn general(line: &str) -> String {
    let replace = |line: String, (pattern, text): &(Regex, &str)| {
        pattern.replace_all(&line, *text).into_owned()
    };
    format!("{:.160}", PARTICULARS.iter().fold(line.trim().to_owned(), replace))
}

/// The first line that complains, from its complaint on, since a file's name comes before that.
fn complaint(log: &str) -> Option<String> {
    static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\b(error|assertion|panicked|fatal)\b.*").expect("it is valid")
    });
    COMPLAINT.find(log).map(|found| general(found.as_str()))
}

/// `group` is the first segment of the case's name. Wrong values in two groups are seldom one bug;
/// a crash or a failed build often is.
pub fn of(group: &str, attempt: &Attempt) -> String {
    let message = attempt.message.as_deref().unwrap_or("no message");
    let (first, rest) = message.split_once('\n').unwrap_or((message, ""));
    let (place, detail) = match attempt.status {
        Status::Crash | Status::Timeout => (String::new(), complaint(&attempt.output)),
        _ if first.contains(" with options \"") => (String::new(), complaint(rest)),
        _ => (format!("{group}: "), symptom(message)),
    };
    let detail = detail.map(|detail| format!(": {detail}")).unwrap_or_default();
    format!("{place}{}{detail}", general(first))
}

/// Of the first wrong value.
fn symptom(message: &str) -> Option<String> {
    let line = message.lines().find(|line| line.contains(", found "))?;
    let known = SYMPTOMS.iter().find(|(pattern, _)| pattern.is_match(line));
    let constants = line.contains(" with constant ").then_some("with constant operands");
    let phrases: Vec<&str> = known.map(|(_, text)| *text).into_iter().chain(constants).collect();
    (!phrases.is_empty()).then(|| phrases.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cause(status: Status, message: &str, output: &str) -> String {
        of("g", &Attempt { output: output.into(), ..Attempt::new(status, Some(message.into())) })
    }

    #[test]
    fn particulars_go_and_the_kind_of_failure_stays() {
        for (message, phrase) in [
            (
                "in variant w1-sample0x0..0x180: wrong results of `r = sinpi(x);`: at least 69\n\
                 r for x = 1.0 (0x1.0p0), in lane 0: expected 0.0 (0x0.0p0), found -0.0 (-0x0.0p0)",
                "g: wrong results: the wrong sign of zero",
            ),
            (
                "wrong results of `{\nr = x;\n}`: 1\nat width 1 with constant x: expected NaN, found 1.0",
                "g: wrong results: a number in place of NaN, with constant operands",
            ),
            (
                "in variant global5-local1 (and 27 more): reduce on ulong2: 3 of 15 values are wrong\n\
                 [0]: expected 1 (0x1), found 0 (0x0)",
                "g: reduce on …: wrong values",
            ),
            (
                "mapping 0 bytes at -0x1.8p-3 of [1, 2]: expected CL_INVALID_VALUE, but d3d11 passed",
                "g: mapping … bytes at … of …: expected CL_INVALID_VALUE, but d3d11 passed",
            ),
            (
                "clBuildProgram failed with options \"-w\":\nstarted\n/t/x_Ab.cl:3:9: error: no 'half4'",
                "clBuildProgram failed: error: no '…'",
            ),
        ] {
            assert_eq!(cause(Status::Fail, message, ""), phrase);
        }
    }

    #[test]
    fn crashes_are_told_apart_by_signal_and_last_words() {
        let died = "in variant a1: the worker died (signal: 6 (SIGABRT))";
        assert_eq!(cause(Status::Crash, died, "2 warnings\n"), "the worker died (SIGABRT)");
        assert_eq!(
            cause(Status::Crash, died, "a.c:12: Assertion failed at 0x7ffe10 in /tmp/k1\n#0 main"),
            "the worker died (SIGABRT): Assertion failed at … in …"
        );
    }
}
