//! Leaves out the calls that retain and release. An object that is never released stays valid.

use std::collections::HashSet;

use super::queues::simple_queues;
use crate::program::Program;
use crate::statement::{Statement, stem};

/// Whether the program can tell which objects exist.
pub fn watches_objects(program: &Program) -> bool {
    ["REFERENCE_COUNT", "DestructorCallback", "ReleaseCallback", "references"]
        .iter()
        .any(|sign| program.has_text(sign))
        || program.statements.iter().any(|statement| statement.is("leave"))
}

/// Whether a variable gets a handle from host memory, so that an object may have two names.
pub fn has_second_names(program: &Program) -> bool {
    program.statements.iter().any(|statement| match statement.declared().map(stem) {
        Some("host" | "mapped" | "shared" | "binary" | "device") => false,
        Some(_) => statement.function.is_empty() && statement.arguments[0].contains("host"),
        None => statement.counts_reference() && statement.argument(0).contains("host"),
    })
}

/// Whether the program of the kernel that is made at `index` is built again, which fails for as long
/// as the kernel exists.
pub fn is_rebuilt(program: &Program, index: usize) -> bool {
    program.statements[index..].iter().any(|later| {
        (later.is("clBuildProgram") || later.is("clCompileProgram"))
            && later.argument(0) == program.statements[index].argument(0)
    })
}

pub fn drop_references(program: &mut Program) {
    if watches_objects(program) || has_second_names(program) {
        return;
    }
    let (queues, frees_svm) = (simple_queues(program), program.has_text("SVMFree"));
    let may_stay = |index: usize, made: &Statement| match &*made.function {
        "clCreateContext" | "clCreateContextFromType" | "clCreateUserEvent" => true,
        "clCreateSampler" | "clCreateSamplerWithProperties" | "clLinkProgram" => true,
        "clCreateKernel" => !is_rebuilt(program, index),
        "clCreateCommandQueue" => made.declared().is_some_and(|queue| queues.contains(queue)),
        // Memory of the host's is not free for other uses until its object is gone.
        "clCreateBuffer" | "clCreateSubBuffer" | "clCreateImage" | "clCreatePipe" => {
            !frees_svm && made.variables().iter().all(|it| !matches!(stem(it), "host" | "shared"))
        }
        "" => made.declared().is_some_and(|name| stem(name) == "event"),
        function => function.starts_with("clCreateProgramWith"),
    };
    let made = program.statements.iter().enumerate().filter(|(index, made)| may_stay(*index, made));
    let mut objects: HashSet<String> =
        made.filter_map(|(_, made)| made.declared().map(String::from)).collect();
    for statement in program.statements.iter().filter(|statement| statement.counts_reference()) {
        if program.is_pinned(statement) || !statement.succeeds() {
            objects.remove(statement.argument(0));
        }
    }
    program.statements.retain_mut(|statement| {
        if !statement.counts_reference() || !objects.contains(statement.argument(0)) {
            return true;
        }
        let flushes = statement.is("clReleaseCommandQueue");
        if flushes {
            *statement = statement.replaced_by("clFlush", statement.argument(0));
        }
        flushes
    });
}
