//! Kernels that require a size of work-group.

use fixtures::features;
use fixtures::kernels::{CommonProgram, kernel};
use harness::cl::sys::*;
use harness::cl::{Host, Info, NdRange, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Source, Test};

use super::suggested::{SUGGESTIONS, Suggester};

const REQUIRED_SIZE: Rule = Rule {
    id: "kernel.required_size.holds",
    text: "A kernel with reqd_work_group_size reports that size, is suggested it, and runs in \
           work-groups of it.",
    section: api("CL_KERNEL_COMPILE_WORK_GROUP_SIZE"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const NULL_LOCAL_SIZE: Rule = Rule {
    id: "kernel.required_size.null_local_size",
    text: "A kernel with reqd_work_group_size can be launched with a NULL local_work_size.",
    section: api("clEnqueueNDRangeKernel"),
    binds: Binds::Since(3, 1),
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

const SIZES: [[usize; 3]; 3] = [[2, 1, 1], [2, 3, 1], [4, 3, 2]];

features! {
    pub GROUPS_4X3X2 "work-groups of 4 by 3 by 2" |device, _| {
        let sides = device.info_list::<usize>(named!(CL_DEVICE_MAX_WORK_ITEM_SIZES))?;
        let most: usize = device.get(named!(CL_DEVICE_MAX_WORK_GROUP_SIZE))?;
        Ok(most >= 24 && matches!(sides.values(), [(4..), (3..), (2..), ..]))
    };
}

/// The kernel `required{n}` needs `n` dimensions, and writes the size of its groups.
pub fn source() -> Source {
    let text = |(dimensions, [x, y, z]): (usize, [usize; 3])| {
        format!(
            "__attribute__((reqd_work_group_size({x}, {y}, {z})))
kernel void required{dimensions}(global uint *out) {{
    if (get_global_id(0) + get_global_id(1) + get_global_id(2) == 0)
        for (uint d = 0; d < 3; d++) out[d] = get_local_size(d);
}}
"
        )
    };
    Source::new((1..).zip(SIZES).map(text).collect::<String>())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Local {
    Given,
    Absent,
    Suggested,
}

pub fn cases() -> Vec<Case> {
    let cases = [
        Case::new("kernel.required_size.given", REQUIRED_SIZE, |t| launch(t, Local::Given))
            .about("Launches kernels with the local size that they require.")
            .khronos("test_api:kernel_required_group_size"),
        Case::new("kernel.required_size.absent", REQUIRED_SIZE, |t| launch(t, Local::Absent))
            .also([NULL_LOCAL_SIZE])
            .about("Launches kernels that require a local size, and passes none.")
            .khronos("test_api:null_required_work_group_size"),
        Case::new("kernel.required_size.suggested", REQUIRED_SIZE, |t| launch(t, Local::Suggested))
            .about("Asks for the suggested local size of kernels that require one.")
            .requires([SUGGESTIONS])
            .khronos("test_api:null_required_work_group_size"),
    ];
    let finish = |case: Case| case.family("kernel.required_size").requires([GROUPS_4X3X2]);
    cases.map(|case| finish(case).common_program(source())).into()
}

fn launch(t: &Test<'_>, local: Local) -> Result {
    let suggester = (local == Local::Suggested).then(|| Suggester::new(t)).transpose()?;
    for (least, size) in (1..).zip(SIZES) {
        for dimensions in least..=3 {
            t.variant(format!("required{least}-in{dimensions}d"), || {
                let (kernel, out) = (kernel(t, &format!("required{least}"))?, t.output::<u32>(3)?);
                let query = named!(CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
                let stated: Host<[usize; 3]> = (&kernel, t.device).info(query)?;
                t.go_on(t.expect_equal(query.name, stated.view().cast(), &size))?;
                kernel.set_memory(0, &out.memory)?;
                let mut range = NdRange::of(&[48, 18, 10][..dimensions]);
                if let Some(suggester) = &suggester {
                    let suggested = suggester.suggest(&t.queue, &kernel, &range)?;
                    return t.expect_equal(
                        "the suggested local size",
                        &suggested,
                        &size[..dimensions],
                    );
                }
                if local == Local::Given {
                    range.local = size[..dimensions].to_vec();
                }
                let launched = t.queue.launch(&kernel, &range, &[]);
                let code = launched.as_ref().err().and_then(|error| error.code());
                // OpenCL 1.2 and 2.0 even demand this error.
                let wants_size = local == Local::Absent && code == Some(CL_INVALID_WORK_GROUP_SIZE);
                match wants_size {
                    true => t.must_accept(&NULL_LOCAL_SIZE, || Ok(launched?))?,
                    false => launched?,
                };
                let expected = size.map(|side| side as u32);
                t.expect_equal("the local size that the kernel saw", &t.read(&out)?, &expected)
            })?;
        }
    }
    Ok(())
}
