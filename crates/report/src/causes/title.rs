//! The title of a failure's cause. Failures are grouped by what a driver's code is likely to share
//! between them, so a title says that and no more.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use rules::general::VALID_CALL;
use rules::{Failure, Harm, Symptom};

use super::chief;
use crate::{Attempt, EXIT};

const LAUNCH: &str = "clEnqueueNDRangeKernel";

/// Patterns, each with what is put in its place, in this order.
type Rewrites = LazyLock<Vec<(Regex, &'static str)>>;

fn compiled(rewrites: &[(&str, &'static str)]) -> Vec<(Regex, &'static str)> {
    let compile =
        |(pattern, text): &(&str, &'static str)| (Regex::new(pattern).expect("it is valid"), *text);
    rewrites.iter().map(compile).collect()
}

fn rewritten(text: &str, rewrites: &Rewrites) -> String {
    let rewrite = |text: String, (pattern, new): &(Regex, &str)| {
        pattern.replace_all(&text, *new).into_owned()
    };
    format!("{:.140}", rewrites.iter().fold(text.into(), rewrite).trim())
}

/// From a built-in to the routine that it is likely built on.
static ROUTINES: Rewrites = LazyLock::new(|| {
    compiled(&[
        (r"^half_|_(scalar|spaces|rt[enpz])$", ""),
        (r"^(sin|cos|tan|sincos)$", "sin, cos or tan"),
        (r"^(exp|exp2|exp10|expm1|sinh|cosh)$", "exp or a function built on it"),
        (r"^(log|log2|log10|log1p)$", "log or a function built on it"),
        (r"^(pow|pown|powr|rootn)$", "pow or a function built on it"),
        (r"^read_imageu?i$", "read_imagei or read_imageui"),
        // The rule tells these apart well enough.
        (r"^(cl[A-Z]|sub_group_|work_group_|atomic_|async_).*", ""),
    ])
});

/// Takes out the names and numbers of one program.
static BUILD_LOG: Rewrites = LazyLock::new(|| {
    compiled(&[
        (r"<[^>]*>|\S*[/\\]\S*", ""),
        (r"'[^']*'|`[^`]*`|\[.*|\b_\w+|\b[0-9]\w*|\b(symbol|function) \w+", "…"),
        (r"\s+", " "),
    ])
});

/// Takes out what differs between two runs into one assertion.
static ASSERTION: Rewrites = LazyLock::new(|| {
    compiled(&[
        (r"[^\s'`(]*[/\\]", ""),
        (r"\b_Z\w+", "…"),
        (r"\b0x[0-9a-fA-F]+|(^|[^:\w])[0-9]+\b", "$1…"),
    ])
});

/// For a run of the first release, which has only messages.
static MESSAGE: Rewrites = LazyLock::new(|| {
    compiled(&[
        (r"^in variant \S+( \([^)]*\))?: | with options .*", ""),
        (r"`[^`]*`?|\[[^\]]*\]|\b(u?(char|short|int|long)|half|float|double)[0-9]*\b", "…"),
        (r"-?\b[0-9][0-9a-fA-Fx.]*([pe][+-]?[0-9]+)?\b", "…"),
    ])
});

/// Of a failure or a warning.
pub fn title(case: &str, attempt: &Attempt) -> String {
    let area = case.split('.').next().unwrap_or_default();
    let Some(failure) = chief(attempt) else {
        let first = attempt.message.iter().flat_map(|message| message.lines()).next();
        return format!("{area}: {}", rewritten(first.unwrap_or("no message"), &MESSAGE));
    };
    let is_of_valid_call = failure.symptom == Symptom::Crash || failure.rule == VALID_CALL.id;
    match (failure.symptom, &failure.expected) {
        _ if !failure.binding => failure.text.clone(),
        (Symptom::Accepted, Some(code)) => format!("{area}: calls that must give {code} succeed"),
        (Symptom::WrongCode, _) => format!("{area}: invalid calls get the wrong error code"),
        (Symptom::Crash, _) if failure.harm == Harm::InvalidCall => {
            format!("{area}: invalid calls crash")
        }
        (Symptom::Hang, _) if failure.harm == Harm::InvalidCall => {
            format!("{area}: invalid calls hang")
        }
        (Symptom::Crash | Symptom::Hang, _) if is_of_valid_call => of_death(case, area, failure),
        (Symptom::Refused, _) if failure.call.is_some() => of_refusal(case, area, failure),
        _ => of_wrong_answer(case, area, failure),
    }
}

fn of_death(case: &str, area: &str, failure: &Failure) -> String {
    let verb = if failure.symptom == Symptom::Hang { "hangs" } else { "crashes" };
    let place = failure
        .frames
        .first()
        .and_then(|frame| Some((frame.split_once("+0x")?.0, frame.split_once(" in ")?.1)));
    let complaint = failure.complaint.as_deref().filter(|_| failure.symptom == Symptom::Crash);
    let is_of_heap = |text: &str| {
        text.contains("():") || text.contains("corrupt") || text.contains("double free")
    };
    match (complaint, failure.call.as_deref(), place) {
        _ if case == EXIT => format!("The driver {verb} as the process exits"),
        (Some(text), ..) if is_of_heap(text) => format!("{area}: the heap is overwritten"),
        (Some(text), ..) => format!("The driver aborts: {}", rewritten(text, &ASSERTION)),
        // Its frames lie in code that was made for this one kernel.
        (_, Some(LAUNCH), _) => format!("{area}: a valid kernel or its launch {verb}"),
        (_, _, Some((library, function))) => {
            format!("A valid call {verb} in {function} of {library}")
        }
        (_, Some("clBuildProgram"), _) => format!("{area}: the compiler {verb}"),
        (_, Some(call), _) => format!("A valid call of {call} {verb}"),
        (_, None, _) => format!("{area}: the driver {verb}"),
    }
}

fn of_refusal(case: &str, area: &str, failure: &Failure) -> String {
    let family = case.split('.').take(2).collect::<Vec<&str>>().join(".");
    let call = failure.call.as_deref().unwrap_or_default();
    match (&failure.complaint, failure.code.as_deref()) {
        (Some(text), _) => {
            format!("{area}: a valid program does not build: {}", rewritten(text, &BUILD_LOG))
        }
        (_, Some("CL_BUILD_PROGRAM_FAILURE")) => {
            format!("{family}: a valid program does not build")
        }
        (_, Some(code))
            if ["clEnqueueCopyImageToBuffer", "clEnqueueCopyBufferToImage"].contains(&call) =>
        {
            format!("A valid copy between a buffer and an image is refused with {code}")
        }
        (_, Some(code)) => format!("{call} refuses a valid call with {code}"),
        (_, None) => format!("{call} is missing, or gives nothing"),
    }
}

/// The values of one aspect among the inputs that show a failure.
fn values_of<'a>(failure: &'a Failure, aspect: &str) -> BTreeSet<&'a str> {
    let words = failure.inputs.iter().flat_map(|class| class.split(' '));
    words.filter_map(|word| word.strip_prefix(aspect)?.strip_prefix('=')).collect()
}

fn of_wrong_answer(case: &str, area: &str, failure: &Failure) -> String {
    let (rule, call) = (&failure.rule, failure.call.as_deref().unwrap_or_default());
    let (operands, routine) = (values_of(failure, "operands"), rewritten(call, &ROUTINES));
    if operands.contains("loaded") {
        return match failure.symptom {
            Symptom::SignOfZero => format!("Zeros of the wrong sign break the rule {rule}"),
            _ => format!("{area}: {routine} gives wrong results"),
        };
    }
    if operands.contains("constant") {
        // The compiler folds all built-ins alike.
        return match (values_of(failure, "values").contains("special"), failure.symptom) {
            (false, _) => format!("{area}: constant operands give wrong results"),
            (_, Symptom::NotWritten) => {
                format!("{area}: special values as constants leave results unwritten")
            }
            (_, Symptom::SignOfZero) => {
                format!("{area}: special values as constants give the wrong zero")
            }
            _ => format!("{area}: special values as constants give wrong results"),
        };
    }
    if area == "generated" {
        return format!(
            "Random kernels give wrong results when {}",
            case.rsplit('.').next().unwrap_or_default()
        );
    }
    let answers = if failure.harm == Harm::WrongResult { "results" } else { "answers" };
    of_texels(case, call, failure).unwrap_or_else(|| match routine.as_str() {
        _ if failure.symptom == Symptom::Hang => {
            format!("A wait that never ends breaks the rule {rule}")
        }
        "" => format!("Wrong {answers} break the rule {rule}"),
        _ => format!("Wrong {answers} of {routine} break the rule {rule}"),
    })
}

/// Drivers have code for each channel order, and apart for 1D image buffers, whatever the access.
fn of_texels(case: &str, call: &str, failure: &Failure) -> Option<String> {
    if failure.harm != Harm::WrongResult || failure.rule == "image.missing_alpha" {
        return None;
    }
    let Some((access @ ("read" | "write"), _)) = call.split_once("_image") else {
        return case
            .contains("1d_buffer")
            .then(|| "Commands on 1D image buffers give wrong results".into());
    };
    let variants = values_of(failure, "variant");
    let orders: BTreeSet<&str> =
        variants.iter().filter_map(|name| name.split('-').next()).collect();
    Some(match Vec::from_iter(orders)[..] {
        ["a" | "r"] | ["a", "r"] => {
            "Kernels get or store wrong texels in images of one channel".into()
        }
        [order] => format!("Kernels get or store wrong texels in images of the order {order}"),
        _ => format!("Kernels {access} wrong texels"),
    })
}

#[cfg(test)]
mod tests {
    use rules::general::GUARDS;

    use super::*;
    use crate::Status;

    fn failure(symptom: Symptom, call: &str) -> Failure {
        Failure { call: Some(call.into()), ..Failure::new(&GUARDS, true, symptom) }
    }

    fn of(case: &str, failure: Failure) -> String {
        title(case, &Attempt { failures: vec![failure], ..Attempt::new(Status::Fail, None) })
    }

    #[test]
    fn crashes_are_told_apart_by_function_and_by_assertion() {
        let at = |case, frame: &str| {
            of(case, Failure { frames: vec![frame.into()], ..failure(Symptom::Crash, "clX") })
        };
        assert_eq!(at("a.b", "lib.so+0x12 in f"), "A valid call crashes in f of lib.so");
        assert_eq!(at("a.b", "libc++.so+0x12 in f"), "A valid call crashes in f of libc++.so");
        assert_eq!(at("a.b", "lib.so+0x12 in f"), at("c.d", "lib.so+0x19 in f"));
        assert_ne!(at("a.b", "lib.so+0x12 in f"), at("a.b", "lib.so+0x92 in g"));
        let complaint = Some("Assertion `n < 17' failed at 0x7ffe10, /src/a.c:12".into());
        assert_eq!(
            of("a.b", Failure { complaint, ..failure(Symptom::Crash, LAUNCH) }),
            "The driver aborts: Assertion `n < …' failed at …, a.c:12"
        );
    }

    #[test]
    fn failed_builds_are_grouped_without_the_names_of_their_programs() {
        let build = |log: &str| {
            of("a.b", Failure { complaint: Some(log.into()), ..failure(Symptom::Refused, "clX") })
        };
        assert_eq!(build("error: /t/x1.cl:8:17 no 'half4'"), build("error: /t/y.cl:2:1 no 'half'"));
        assert_ne!(build("error: no 'half4'"), build("error: Symbols not found: [ _Z3absh ]"));
    }

    #[test]
    fn built_ins_are_grouped_by_routine_unless_only_constants_go_wrong() {
        let sweep = |call, class: &str| {
            of(
                "math.x",
                Failure { inputs: [class.into()].into(), ..failure(Symptom::WrongValue, call) },
            )
        };
        let (loaded, constant) = ("width=1 operands=loaded", "operands=constant values=special");
        assert_eq!(sweep("half_sin", loaded), sweep("sincos_spaces", loaded));
        assert_ne!(sweep("sin", loaded), sweep("asin", loaded));
        assert_eq!(sweep("sin", constant), sweep("ceil", constant));
    }

    #[test]
    fn a_result_without_records_is_titled_by_its_message() {
        let message =
            "in variant g5 (and 27 more): reduce on ulong2: 3 of 15 values are wrong\n[0]";
        let title = title("g.c", &Attempt::new(Status::Fail, Some(message.into())));
        assert_eq!(title, "g: reduce on …: … of … values are wrong");
    }
}
