//! Leaves out the ways to fail that the program does not take.

use cl::trace::c_string;

use crate::confirm::Ending;
use crate::program::Program;
use crate::statement::Statement;

/// So many bytes round the first wrong one are still compared.
const COMPARED_BYTES: usize = 32;

pub fn keep_one_handler(program: &mut Program, fault: &Ending) {
    program.statements.retain(|statement| match (&*statement.function, statement.argument(0)) {
        ("catch_crashes", _) => fault.verdict == "the driver crashed",
        ("atexit", "exited") => fault.verdict == "the driver ended the process",
        ("spawn", "watch") => fault.verdict == "the driver hung",
        _ => true,
    });
    // Without the watch, a plain pause does.
    if fault.verdict != "the driver hung"
        && let Some(last) = program.statements.last_mut().filter(|last| last.is("await_crash"))
        && let Some(seconds) = last.number(0)
    {
        *last = Statement::parse(last.id, &format!("pause_ms({});", 1000 * seconds));
    }
}

/// Ends the program at the fault, and compares only a few bytes there.
pub fn keep_one_check(program: &mut Program, fault: &Ending) {
    let culprit = program.culprit.and_then(|id| program.statement(id));
    let may_come_later = culprit.is_some_and(|it| {
        it.function.starts_with("clEnqueue") && !it.is_invalid() || fault.step > Some(it.id)
    });
    if !may_come_later {
        let end = program.fault;
        program.statements.retain(|statement| statement.id <= end);
    }
    if let Some(wrong) = fault.wrong_byte() {
        narrow(program, wrong);
    }
}

fn narrow(program: &mut Program, wrong: usize) -> Option<()> {
    let mut check = program.statements.last().filter(|last| last.is("expect_bytes"))?.clone();
    let (what, expected) = (program.bytes(check.argument(0))?, program.bytes(check.argument(2))?);
    let ((found, offset), length) = (check.place(1)?, check.number(3)?);
    let start = wrong - wrong % COMPARED_BYTES;
    let expected = expected.get(start..length.min(start + COMPARED_BYTES))?;
    let from = if start > 0 { format!(", from byte {start} on") } else { String::new() };
    check.arguments = vec![
        c_string(&[&what, from.as_bytes()].concat()),
        format!("{found} + {}", offset + start),
        program.spell_bytes(expected),
        expected.len().to_string(),
    ];
    *program.statements.last_mut()? = check;
    Some(())
}
