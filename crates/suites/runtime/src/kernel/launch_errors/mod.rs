//! Launches that must be refused, through each of the three calls that take a kernel and a queue.

mod devices;
mod ranges;

use fixtures::Site;
use fixtures::arguments::{handle, kept, kept_block};
use fixtures::command::{Command, Kind, Submission};
use fixtures::errors::{
    Call, Enqueue, ValidCall, Variants, change, enqueue_rows, inherited_cases, kernel_rows, row,
    set, variants,
};
use fixtures::features::ONLY_BUFFER_SVM;
use fixtures::kernels::{CommonProgram, ReadyKernel, SvmPointer, kernel};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{self, Host, NdRange, trace};
use harness::{Argument, Case, Result, Stop, Test, set_arguments};

use super::common;
use super::suggested::{self, SUGGESTIONS, Suggester};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Function {
    NdRange,
    Task,
    SuggestedSize,
}

struct Launch {
    /// With a `suggester`, that gets these arguments and nothing is enqueued.
    command: Command,
    suggester: Option<Suggester>,
    suggested_local_work_size: Pointer,
    ready: ReadyKernel,
    other_codes: Vec<cl_int>,
}

type Row = fixtures::errors::Row<Launch>;

impl Launch {
    fn new(t: &Test<'_>, function: Function) -> Result<Launch> {
        let kind = if function == Function::Task { Kind::Task } else { Kind::NdRangeKernel };
        let (ready, mut command) = (ReadyKernel::new(t)?, Command::bare(kind, &Site::of(t)?));
        command.kernel = handle(&ready.kernel);
        let is_query = function == Function::SuggestedSize;
        let suggester = is_query.then(|| Suggester::new(t)).transpose()?;
        let suggested_local_work_size = sizes(t, 3);
        Ok(Launch { command, suggester, suggested_local_work_size, ready, other_codes: Vec::new() })
    }

    fn over(&mut self, range: NdRange) {
        (self.command.work_dim, self.command.range) = (range.global.len() as cl_uint, range);
    }
}

/// Room for a size in each of these dimensions, until the case ends.
fn sizes(t: &Test<'_>, dimensions: usize) -> Pointer {
    kept_block(t, Host::<usize>::new(dimensions))
}

impl Call for Launch {
    fn make(&mut self) -> cl::Result<()> {
        let Command { submission, kernel, work_dim, range, .. } = &self.command;
        let handles = [submission.queue.clone(), kernel.clone()];
        let result = self.suggested_local_work_size.clone();
        // SAFETY: each array is null or has at least one entry per dimension.
        unsafe {
            match &self.suggester {
                Some(suggester) => suggester.call(handles, *work_dim, range, result),
                None => self.command.enqueue().map(drop),
            }
        }
    }

    fn after_valid_call(self, t: &Test<'_>) -> Result<Option<Self>> {
        if self.suggester.is_none() {
            self.ready.expect_ran(t, "after a valid launch")?;
        }
        Ok(Some(self))
    }

    fn other_codes(&self) -> Vec<cl_int> {
        self.other_codes.clone()
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        self.command.submission.site.queue().finish()?;
        self.ready.expect_not_run(t)?;
        self.ready.expect_unchanged(t)
    }
}

impl Enqueue for Launch {
    fn submission(&mut self) -> &mut Submission {
        &mut self.command.submission
    }
}

fn cases_of(function: Function, rows: impl IntoIterator<Item = Row>) -> impl Iterator<Item = Case> {
    let (word, name, requirement) = match function {
        Function::NdRange => ("nd_range", "clEnqueueNDRangeKernel", None),
        Function::Task => ("task", "clEnqueueTask", None),
        Function::SuggestedSize => ("suggested_size", suggested::FUNCTION, Some(SUGGESTIONS)),
    };
    let valid = ValidCall::new(name, move |t| Launch::new(t, function));
    let rows = Vec::from_iter(rows);
    let inherited = if function == Function::NdRange { &rows[..] } else { &[] };
    let recorded = inherited_cases(Kind::NdRangeKernel, &valid, inherited);
    let own = valid.cases(&format!("kernel.launch_error.{word}"), rows).into_iter();
    let own = own.map(move |case| case.family("kernel.launch_error").requires(requirement));
    own.chain(recorded).map(|case| case.common_program(common()))
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let mut rows = vec![
        Row { name: "foreign_queue", when: "command_queue is of another context than kernel",
              codes: &[CL_INVALID_CONTEXT],
              change: change(|t, launch: &mut Launch| {
                  set(launch.submission(), Submission::new(&Site::apart(t)?))
              }), ..row() },
        Row { name: "unset_argument", when: "an argument of kernel has not been set",
              codes: &[CL_INVALID_KERNEL_ARGS], change: variants(unset_arguments), ..row() },
        Row { name: "system_pointer", codes: &[CL_INVALID_OPERATION], requires: &[ONLY_BUFFER_SVM],
              when: "an argument is a system pointer, and the device lacks fine-grained system SVM",
              change: change(system_pointer), ..row() },
    ];
    rows.extend(kernel_rows(|launch: &mut Launch| &mut launch.command.kernel));
    rows.extend(devices::rows());
    let mut of_query = vec![
        Row { name: "null_result", when: "suggested_local_work_size is NULL",
              codes: &[CL_INVALID_VALUE],
              change: change(|_, launch: &mut Launch| {
                  launch.suggested_local_work_size = Pointer::null()
              }), ..row() },
    ];
    let is_of_queue = |row: &Row| row.codes == [CL_INVALID_COMMAND_QUEUE];
    of_query.extend(enqueue_rows(&[]).into_iter().filter(is_of_queue));
    let with = |more: Vec<Row>| [rows.clone(), more].concat();
    cases_of(Function::NdRange, with(enqueue_rows(&[])))
        .chain(cases_of(Function::Task, with(enqueue_rows(&[]))))
        .chain(cases_of(Function::SuggestedSize, with(of_query)))
        .chain(ranges::cases())
        .collect()
}

/// Each of these kernels lacks its second argument.
fn unset_arguments(v: &Variants<'_, Launch>) -> Result {
    for (unset, name) in [("value", "store"), ("local", "ignore_local")] {
        v.refuses(unset, |launch| {
            let kernel = kernel(v.t, name)?;
            launch.ready.out.set(&kernel, 0)?;
            set(&mut launch.command.kernel, kept(v.t, kernel))
        })?;
    }
    v.refuses("buffer", |launch| {
        let (kernel, out) = (kernel(v.t, "find_nulls")?, v.t.output::<u32>(2)?);
        out.set(&kernel, 0)?;
        launch.ready.out.set(&kernel, 2)?;
        v.t.keep_alive(out);
        set(&mut launch.command.kernel, kept(v.t, kernel))
    })
}

/// The kernel never follows the pointer, so a driver that runs it comes to no harm.
fn system_pointer(t: &Test<'_>, launch: &mut Launch) -> Result {
    let (kernel, out) = (kernel(t, "find_nulls")?, t.output::<u32>(2)?);
    set_arguments(&kernel, &[&out, &launch.ready.out, &launch.ready.out])?;
    t.keep_alive(out);
    let pointer = SvmPointer(sizes(t, 1));
    match trace::expecting(&[CL_SUCCESS, CL_INVALID_ARG_VALUE], || pointer.set(&kernel, 1)) {
        Err(error) if error.code() == Some(CL_INVALID_ARG_VALUE) => Err(Stop::Warn(
            "a system pointer is refused when it is set, so no launch can be tried".into(),
        )),
        other => set(&mut launch.command.kernel, other.map(|()| kept(t, kernel))?),
    }
}
