//! What a recording becomes, where no driver is needed to see it.

use std::path::Path;

use cl::trace::{self, Fact};

fn program(folder: &Path) -> Result<String, String> {
    Ok(trace::read(folder).map_err(|error| error.to_string())?.statements.concat())
}

fn recording() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    trace::start(folder.path()).unwrap();
    folder
}

#[test]
fn a_crash_in_an_unrecorded_step_has_no_program() {
    let folder = recording();
    assert!(trace::paused(|| program(folder.path())).unwrap_err().contains("not recorded"));
    assert!(program(folder.path()).is_ok());
}

#[test]
fn a_program_cannot_end_at_a_check_that_only_warns() {
    for is_failure in [true, false] {
        let folder = recording();
        trace::conclude(|| "check();".into());
        trace::confirm(is_failure);
        // A warning that follows a failure changes nothing.
        trace::confirm(false);
        assert_eq!(program(folder.path()).is_ok(), is_failure);
    }
}

#[test]
fn only_the_deciding_fact_is_a_premise() {
    let folder = recording();
    let learn = |name: &str, answer| {
        trace::fact(|| Fact { what: name.into(), helpers: "", condition: format!("{name}()") });
        answer
    };
    learn("unasked", true);
    assert_eq!(
        trace::resting_on(|| Ok::<_, ()>(learn("first", false) || learn("second", true))),
        Ok(true)
    );
    let source = program(folder.path()).unwrap();
    assert!(source.contains("rest_on(\"second\", second());"));
    assert!(!source.contains("first()") && !source.contains("unasked()"));
}
