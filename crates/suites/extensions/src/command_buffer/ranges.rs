//! The range of a recorded launch, whose kernel requires a work-group size.

use std::ffi::CString;

use fixtures::Site;
use fixtures::command::Command;
use fixtures::command_buffer::Recording;
use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{Function, Host, Kernel, NdRange, call_found};
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Source, Stop, Test, Value};

use super::claims;

const RANGE: Rule = Rule {
    id: "command_buffer.range",
    text: "A recorded launch has the dimensions, offset and sizes that it was recorded with.",
    section: api("clCommandNDRangeKernelKHR"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const NULL_LOCAL_SIZE: Rule = Rule {
    id: "command_buffer.null_local_size",
    text: "A kernel with reqd_work_group_size can be recorded with a NULL local_work_size.",
    section: api("clEnqueueNDRangeKernel"),
    binds: Binds::Since(3, 1),
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

const SUGGESTED: Rule = Rule {
    id: "command_buffer.suggested_size",
    text: "The local size that is suggested for such a kernel is the one that it requires.",
    section: api("clGetKernelSuggestedLocalWorkSize"),
    binds: Binds::Never,
    harm: Harm::Detail,
    ..NULL_LOCAL_SIZE
};

const SOURCE: &str = "#define REPORT(X, Y, Z) \\
kernel __attribute__((reqd_work_group_size(X, Y, Z))) \\
void report_##X##_##Y##_##Z(global uint *out, uint width) { \\
    size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1); \\
    size_t z = get_global_id(2) - get_global_offset(2); \\
    global uint *own = out + 10 * ((z * get_global_size(1) + y) * width + x); \\
    own[9] = get_work_dim(); \\
    for (uint d = 0; d < 3; d++) { \\
        own[d] = get_global_id(d); \\
        own[3 + d] = get_global_size(d); \\
        own[6 + d] = get_local_size(d); \\
    } \\
}
REPORT(2, 1, 1)
REPORT(2, 3, 1)
REPORT(2, 3, 4)
";

struct Row {
    name: &'static str,
    dimensions: usize,
    group: [usize; 3],
    global: [usize; 3],
    offset: [usize; 3],
}

/// An offset of zeros is `NULL`.
#[rustfmt::skip]
const ROWS: [Row; 6] = [
    Row { name: "2d", dimensions: 2, group: [2, 3, 1], global: [4, 9, 1], offset: [7, 70_000, 0] },
    Row { name: "3d", dimensions: 3, group: [2, 3, 1], global: [6, 3, 2], offset: [1, 5, 300] },
    Row { name: "1d-2x1x1", dimensions: 1, group: [2, 1, 1], global: [64, 1, 1], offset: [0; 3] },
    Row { name: "2d-2x1x1", dimensions: 2, group: [2, 1, 1], global: [64, 96, 1], offset: [0; 3] },
    Row { name: "3d-2x1x1", dimensions: 3, group: [2, 1, 1], global: [8, 6, 4], offset: [0; 3] },
    Row { name: "3d-2x3x4", dimensions: 3, group: [2, 3, 4], global: [16, 12, 16], offset: [0; 3] },
];

pub fn cases() -> Vec<Case> {
    let cases = [
        Case::new("command_buffer.kernel.range", RANGE, |t| each(t, &ROWS[..2], true))
            .about("Records launches of two and three dimensions, with offsets and local sizes."),
        claims(
            Case::new("command_buffer.kernel.null_local_size", RANGE, |t| each(t, &ROWS, false))
                .about("Records kernels that require a work-group size, with no local size.")
                .also([NULL_LOCAL_SIZE, SUGGESTED]),
            "command_null_required_work_group_size",
        ),
    ];
    cases.map(|it| it.family("command_buffer.kernel").program(Source::new(SOURCE).apart())).into()
}

fn each(t: &Test<'_>, rows: &[Row], gives_local: bool) -> Result {
    rows.iter().try_for_each(|row| t.variant(row.name, || launch(t, row, gives_local)))
}

fn launch(t: &Test<'_>, row: &Row, gives_local: bool) -> Result {
    let Row { dimensions, group, global, offset, .. } = *row;
    let name = CString::new(format!("report_{}_{}_{}", group[0], group[1], group[2]));
    let kernel = t.program()?.kernel(&name.expect("it holds no NUL"))?;
    if t.work_group_size(&kernel)? < group.iter().product()
        || group.iter().zip(t.work_item_sizes()?).any(|(side, most)| *side > most)
    {
        return Err(Stop::Skip(format!("the device lacks work-groups of {group:?}")));
    }
    let items: usize = global.iter().product();
    let out = t.output::<u32>(10 * items)?;
    harness::set_arguments(&kernel, &[&out, &Value(global[0] as u32)])?;
    t.queue.finish()?;
    let used = |sizes: [usize; 3], is_given: bool| {
        if is_given { sizes[..dimensions].to_vec() } else { Vec::new() }
    };
    let range = NdRange {
        global: used(global, true),
        local: used(group, gives_local),
        offset: used(offset, offset != [0; 3]),
    };
    let recording = Recording::new(&Site::of(t)?)?;
    let command = Command::launch(&recording.site, &kernel, range.clone());
    let record = || Ok(recording.record(&command, &[])?);
    match (gives_local, t.is_bound_by(&NULL_LOCAL_SIZE)?) {
        (true, _) => record(),
        (false, true) => t.must_accept(&NULL_LOCAL_SIZE, record),
        // Earlier versions call it invalid, so that is what a crash comes in.
        (false, false) => {
            t.must_accept(&NULL_LOCAL_SIZE, || t.invalid_call(record, Result::is_err))
        }
    }?;
    recording.run()?;
    let own = |item: usize| {
        let place = [item % global[0], item / global[0] % global[1], item / global[0] / global[1]];
        let ids = [0, 1, 2].map(|d| offset[d] + place[d]);
        [&ids[..], &global, &group, &[dimensions]].concat()
    };
    let expected: Vec<u32> = (0..items).flat_map(own).map(|it| it as u32).collect();
    let what = "each work-item's global ID, global size, local size and dimensions";
    t.expect_equal(what, &t.read(&out)?, &expected)?;
    if !gives_local && t.has(Requirement::Extension("cl_khr_suggested_local_work_size"))? {
        t.must_accept(&SUGGESTED, || expect_suggested(t, &kernel, &range, &group[..dimensions]))?;
    }
    Ok(())
}

fn expect_suggested(t: &Test<'_>, kernel: &Kernel, range: &NdRange, group: &[usize]) -> Result {
    let mut suggested: Host<usize> = Host::new(group.len());
    let (dimensions, global) = (group.len() as cl_uint, &range.global[..]);
    // SAFETY: that is the signature of the extension, and both arrays have that many entries.
    unsafe {
        let suggest: Function<clGetKernelSuggestedLocalWorkSizeKHR_fn> =
            t.device.platform()?.function("clGetKernelSuggestedLocalWorkSizeKHR")?;
        call_found!(suggest, &t.queue, kernel, dimensions, Null, global, suggested.pointer())
    }?;
    t.expect_equal("the suggested local size", &suggested, group)
}
