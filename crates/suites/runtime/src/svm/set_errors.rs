//! Pointers and execution information that a kernel must not be given.

use fixtures::arguments::handle;
use fixtures::errors::{Call, ValidCall, Variants, change, kernel_rows, row, variants};
use fixtures::features::{NO_SVM, ONLY_BUFFER_SVM, SVM};
use fixtures::kernels::{CommonProgram, ReadyKernel};
use harness::cl::arg::{Named, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, Host, call, named};
use harness::rules::general::STATE_UNCHANGED;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::memory::{Grain, Shared};
use super::source;

#[derive(Clone, Copy)]
enum Function {
    ArgSvmPointer,
    ExecInfo,
}

/// Each function takes some of the arguments.
struct Set {
    function: Function,
    kernel: Pointer,
    arg_index: cl_uint,
    param_name: Named<cl_uint>,
    param_value_size: usize,
    param_value: Pointer,
    /// What `param_value` can point to.
    _pointer: Host<usize>,
    flag: Host<cl_bool>,
    ready: ReadyKernel,
    memory: Shared<u32>,
}

type Row = fixtures::errors::Row<Set>;

impl Set {
    fn new(t: &Test<'_>, function: Function, grain: Grain) -> Result<Set> {
        let (memory, ready) = (Shared::new(t, grain, &[0u32])?, ReadyKernel::new(t)?);
        let pointer = Host::of_pointer(memory.at(0));
        Ok(Set {
            function,
            kernel: handle(&ready.kernel),
            arg_index: 0,
            param_name: named!(CL_KERNEL_EXEC_INFO_SVM_PTRS),
            param_value_size: size_of::<usize>(),
            param_value: pointer.address(0),
            _pointer: pointer,
            flag: Host::of(&[CL_FALSE]),
            ready,
            memory,
        })
    }

    /// Gives `size` bytes of `CL_FALSE` as `CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM`.
    fn set_system_flag(&mut self, size: usize) {
        self.param_name = named!(CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM);
        (self.param_value_size, self.param_value) = (size, self.flag.address(0));
    }
}

impl Call for Set {
    #[rustfmt::skip]
    fn make(&mut self) -> cl::Result<()> {
        let kernel = self.kernel.clone();
        // SAFETY: the driver only keeps the pointer, and a value is null or has at least its size.
        unsafe {
            match self.function {
                Function::ArgSvmPointer => call!(clSetKernelArgSVMPointer(
                    kernel, self.arg_index, self.memory.at(0).cast())),
                Function::ExecInfo => call!(clSetKernelExecInfo(
                    kernel, self.param_name, self.param_value_size, self.param_value.cast())),
            }
        }
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        t.under(&STATE_UNCHANGED, || self.ready.expect_unchanged(t))
    }
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let pointer = vec![
        Row { name: "index", when: "arg_index is the number of arguments",
              codes: &[CL_INVALID_ARG_INDEX],
              change: change(|_, set: &mut Set| set.arg_index = 2), ..row() },
        // The specification forbids this, but is unclear about its error.
        Row { name: "for_a_value", when: "the argument is an integer",
              codes: &[CL_INVALID_ARG_VALUE, CL_INVALID_ARG_INDEX], binds: Binds::Never,
              change: change(|_, set: &mut Set| set.arg_index = 1), ..row() },
    ];
    let exec_info = vec![
        Row { name: "value", codes: &[CL_INVALID_VALUE],
              when: "param_name is unknown, param_value is NULL, or param_value_size is wrong",
              change: variants(|v: &Variants<'_, Set>| {
                  v.refuses("unknown_name", |set| set.param_name = named!(0x10FF))?;
                  v.refuses("null_value", |set| set.param_value = Pointer::null())?;
                  v.refuses("part_of_a_pointer", |set| set.param_value_size -= 1)?;
                  v.refuses("part_of_a_flag", |set| set.set_system_flag(1))
              }), ..row() },
        Row { name: "system", when: "system pointers are allowed on a device that lacks them",
              codes: &[CL_INVALID_OPERATION], requires: &[ONLY_BUFFER_SVM],
              change: change(allow_system_pointers), ..row() },
    ];
    cases_of("pointer", "clSetKernelArgSVMPointer", Function::ArgSvmPointer, pointer)
        .chain(cases_of("exec_info", "clSetKernelExecInfo", Function::ExecInfo, exec_info))
        .map(|case| case.family("svm.set_error").common_program(source()))
        .collect()
}

/// Adds to `rows` those that both functions have.
#[rustfmt::skip]
fn cases_of(
    word: &str,
    name: &'static str,
    function: Function,
    mut rows: Vec<Row>,
) -> impl Iterator<Item = Case> {
    rows.extend(kernel_rows(|set: &mut Set| &mut set.kernel));
    let unsupported =
        Row { name: "unsupported", when: "no device of the context has shared virtual memory",
              codes: &[CL_INVALID_OPERATION], requires: &[NO_SVM], khronos: Khronos::Also,
              has_valid_call: false, ..row() };
    let prefix = format!("svm.set_error.{word}");
    let valid = |grain: Grain| ValidCall::new(name, move |t| Set::new(t, function, grain));
    let cases = valid(Grain::Coarse).cases(&prefix, rows).into_iter();
    cases.map(|case| case.requires([SVM])).chain(valid(Grain::Host).cases(&prefix, [unsupported]))
}

fn allow_system_pointers(_: &Test<'_>, set: &mut Set) -> Result {
    set.set_system_flag(size_of::<cl_bool>());
    set.make()?;
    set.flag.write(0, &[CL_TRUE]);
    Ok(())
}
