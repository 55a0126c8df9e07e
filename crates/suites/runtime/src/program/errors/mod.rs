//! Calls that must be refused. Each makes the valid call, and then spoils one argument.

mod absent;
mod rows;
mod spoil;
mod targets;

use std::any::Any;

use harness::cl::arg::Properties;
use harness::cl::sys::cl_int;
use harness::cl::{self, Context, Program};
use harness::{Case, Requirement, Result};

use super::call::{Call, List};
use super::pair::{Kind, Pair};
use super::{Declare, Site, only_warn, plain_case};

/// A valid call.
struct Attempt {
    call: Call,
    /// The program that it works on or with, which a refusal must leave as it was.
    subject: Option<Program>,
    /// What even this call returns, on a device that lacks the feature.
    lack: Option<cl_int>,
}

/// A function under test.
struct Target {
    /// In the names of its cases, before `_error`.
    segment: &'static str,
    function: &'static str,
    spec: &'static str,
    needs: &'static [Requirement],
    prepare: fn(&Site<'_>) -> Result<Attempt>,
    make: fn(&Call) -> cl::Result<Box<dyn Any>>,
    /// Checks the subject, after the valid call and the refused one.
    intact: fn(&Site<'_>, &Program) -> Result,
}

#[derive(Clone, Copy)]
enum Spoil {
    Change(fn(&Site<'_>, &mut Call) -> Result),
    /// The same, where the specification can be read as allowing the call.
    Doubtful(&'static str, fn(&Site<'_>, &mut Call) -> Result),
    /// The same, where only OpenCL 3.1 names the error.
    Late(fn(&Site<'_>, &mut Call) -> Result),
    /// Lists a device that is not in the context.
    Foreign(Kind),
}

/// A name, the spoiling, and the codes that it may cause, of which the first is aimed at.
type Row = (&'static str, Spoil, &'static [cl_int]);

pub fn cases() -> Vec<Case> {
    let of_target = |(target, rows): (&'static Target, Vec<Row>)| {
        rows.into_iter().map(move |(name, spoil, codes)| {
            error_case(target, name, codes[0], move |s| match spoil {
                Spoil::Change(change) => refuse(s, target, (name, codes), None, change),
                Spoil::Doubtful(why, change) => refuse(s, target, (name, codes), Some(why), change),
                Spoil::Late(change) => {
                    let is_early = s.t.version < cl::Version(3, 1);
                    let why = is_early.then_some("only OpenCL 3.1 names this error");
                    refuse(s, target, (name, codes), why, change)
                }
                Spoil::Foreign(kind) => foreign(s, target, kind, codes),
            })
            .requires(target.needs.iter().copied())
            .claiming(if target.segment.starts_with("kernel_") {
                "get_program_info_kernel_names"
            } else {
                ""
            })
            .requires(if let Spoil::Foreign(kind) = spoil {
                Some(kind.needs())
            } else {
                None
            })
        })
    };
    rows::all().into_iter().flat_map(of_target).chain(absent::cases()).collect()
}

fn error_case(
    target: &Target,
    name: &str,
    code: cl_int,
    body: impl Fn(&Site<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    let seconds = if target.needs.contains(&Requirement::Compiler) { 0.2 } else { 0.05 };
    // The queries differ only in their name.
    let family =
        if target.function == "clGetProgramInfo" { "kernel_query" } else { target.segment };
    plain_case(&format!("{}_error.{name}", target.segment), target.spec, body)
        .family(format!("program.{family}_error"))
        .provokes(target.function, code)
        .taking(seconds, seconds)
}

fn expect_refusal(
    s: &Site<'_>,
    target: &Target,
    name: &str,
    codes: &[cl_int],
    attempt: &Attempt,
) -> Result {
    let codes: Vec<cl_int> =
        codes.iter().copied().chain(attempt.lack.filter(|lack| !codes.contains(lack))).collect();
    let what = format!("{} with {}", target.function, name.replace('_', " "));
    s.t.expect_error(what, &codes, || (target.make)(&attempt.call))?;
    attempt.subject.iter().try_for_each(|subject| (target.intact)(s, subject))
}

/// `doubt` turns only what follows the spoiling into a warning.
fn refuse(
    s: &Site<'_>,
    target: &Target,
    (name, codes): (&str, &[cl_int]),
    doubt: Option<&str>,
    change: impl FnOnce(&Site<'_>, &mut Call) -> Result,
) -> Result {
    let mut attempt = (target.prepare)(s)?;
    if attempt.lack.is_none() {
        (target.make)(&attempt.call)?;
    }
    change(s, &mut attempt.call)?;
    let verdict = expect_refusal(s, target, name, codes, &attempt);
    match doubt {
        Some(why) => only_warn(why, verdict),
        None => verdict,
    }
}

fn foreign(s: &Site<'_>, target: &Target, kind: Kind, codes: &[cl_int]) -> Result {
    let pair = Pair::new(s, kind)?;
    let [inside, outside] = pair.both();
    let context = Context::new(inside, &Properties::default())?;
    refuse(
        &Site::new(s.t, &context, inside)?,
        target,
        ("a device from outside", codes),
        None,
        |_, call| {
            call.devices = List::of([outside]);
            Ok(())
        },
    )
}
