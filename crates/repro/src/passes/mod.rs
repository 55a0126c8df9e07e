//! Ways to make a program smaller. Each keeps a valid program valid, and keeps its checks true on a
//! sound driver. Any of them may lose the fault.

mod buffers;
mod checks;
mod items;
mod kernels;
mod queues;
mod references;
mod slice;
mod spelling;
#[cfg(test)]
mod tests;

use crate::confirm::Ending;
use crate::program::{Program, Support};
use crate::statement::Statement;

pub use items::checked_place;
pub use kernels::kernels_to_choose_from;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    UsedHelpers,
    UsedHeaders,
    OneHandler,
    ShortNames,
    NoCasts,
    NoSpareDefinitions,
    UsedSource,
    Slice,
    NoReferences,
    NoEvents,
    NoIdleWaits,
    PlainBuffers,
    OneCheck,
    OneWriter,
    UsedParameters,
    FewerCommands,
    HostArrays,
    /// At most this many work-items.
    Items(usize),
    /// Of a program whose build is the fault, the kernel with this number.
    OnlyKernel(usize),
}

impl Pass {
    /// Those that seldom lose a fault come first.
    pub const ALL: [Pass; 21] = [
        Pass::UsedHelpers,
        Pass::UsedHeaders,
        Pass::OneHandler,
        Pass::ShortNames,
        Pass::NoCasts,
        Pass::NoSpareDefinitions,
        Pass::UsedSource,
        Pass::Slice,
        Pass::NoReferences,
        Pass::NoEvents,
        Pass::NoIdleWaits,
        Pass::PlainBuffers,
        Pass::OneCheck,
        Pass::FewerCommands,
        Pass::HostArrays,
        Pass::OneWriter,
        Pass::UsedParameters,
        Pass::Items(64),
        Pass::Items(16),
        Pass::Items(4),
        Pass::Items(1),
    ];

    /// Whether a kernel test can still be read from the program. It needs all that was expected.
    pub fn suits_kernel_tests(self) -> bool {
        use Pass::{FewerCommands, HostArrays, NoCasts, OneCheck, ShortNames};
        !matches!(self, OneCheck | FewerCommands | HostArrays | NoCasts | ShortNames)
    }
}

/// `whole` after those of the passes that are `chosen`. `fault` is how it ends.
pub fn apply(whole: &Program, chosen: &[Pass], fault: &Ending) -> Program {
    let mut program = whole.clone();
    let items = chosen.iter().filter_map(|pass| match pass {
        Pass::Items(most) => Some(*most),
        _ => None,
    });
    let only_kernel = chosen.iter().find_map(|pass| match pass {
        Pass::OnlyKernel(number) => Some(*number),
        _ => None,
    });
    let mut run = |pass: Pass, change: &dyn Fn(&mut Program)| {
        if chosen.contains(&pass) {
            change(&mut program);
        }
    };
    run(Pass::OneHandler, &|program| checks::keep_one_handler(program, fault));
    run(Pass::OneCheck, &|program| checks::keep_one_check(program, fault));
    // What one pass leaves out gives the others more to do.
    for _ in 0..3 {
        run(Pass::NoReferences, &references::drop_references);
        run(Pass::NoEvents, &queues::drop_events);
        run(Pass::Slice, &slice::slice);
        run(Pass::PlainBuffers, &buffers::simplify);
        run(Pass::NoIdleWaits, &queues::drop_idle_waits);
        run(Pass::OneWriter, &items::keep_one_writer);
        run(Pass::UsedSource, &|program| kernels::prune(program, None));
        run(Pass::UsedParameters, &kernels::drop_unused_parameters);
    }
    if let Some(most) = items.min() {
        run(Pass::Items(most), &|program| _ = items::keep_items(program, most));
    }
    if let Some(number) = only_kernel {
        run(Pass::OnlyKernel(number), &|program| kernels::prune(program, Some(number)));
    }
    run(Pass::FewerCommands, &|program| {
        buffers::copy_at_creation(program);
        queues::drop_idle_waits(program);
        queues::block_instead_of_finishing(program);
    });
    run(Pass::HostArrays, &spelling::use_arrays);
    run(Pass::NoSpareDefinitions, &spelling::drop_definitions);
    run(Pass::NoSpareDefinitions, &spelling::drop_lookups);
    run(Pass::NoCasts, &spelling::drop_casts);
    run(Pass::ShortNames, &spelling::shorten_names);
    run(Pass::UsedHelpers, &|program| program.support = Support::UsedHelpers);
    run(Pass::UsedHeaders, &|program| program.support = Support::UsedHelpersAndHeaders);
    program
}

/// `whole`, with the statements marked that must stay for it to end in `fault`.
pub fn pinned(whole: &Program, fault: &Ending) -> Program {
    let step = fault.step.map_or(whole.fault, |step| step.min(whole.fault));
    let culprit = culprit(whole, step).filter(|_| fault.is_crash_or_hang());
    Program { fault: step, culprit, ..whole.clone() }
}

/// The last statement up to `step` that gives the driver work. A crash on one of the driver's own
/// threads comes at no fixed time after it.
pub fn culprit(program: &Program, step: usize) -> Option<usize> {
    let only_waits = |it: &Statement| {
        let waits =
            ["clFinish", "clFlush", "clWaitForEvents", "clEnqueueReadBuffer", "clEnqueueMapBuffer"];
        it.succeeds() && (it.counts_reference() || it.is_query() || waits.contains(&&*it.function))
    };
    let earlier = program.statements.iter().rev().filter(|it| it.id <= step && it.is_opencl());
    earlier.filter(|it| !only_waits(it)).map(|it| it.id).next()
}
