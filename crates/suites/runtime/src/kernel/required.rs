//! Kernels that require a size of work-group.

use harness::cl::sys::*;
use harness::cl::{Host, Info, NdRange, Version, named};
use harness::{Case, Feature, Requirement, Result, Source, Stop, Test};

use super::suggested::{SUGGESTIONS, Suggester};
use super::{EXECUTING, Sharing, kernel};

pub const SIZES: [[usize; 3]; 3] = [[2, 1, 1], [2, 3, 1], [4, 3, 2]];

pub static ROOM: Feature = Feature {
    name: "work-groups of 4 by 3 by 2",
    is_there: |device, _| {
        let sides = device.info_list::<usize>(named!(CL_DEVICE_MAX_WORK_ITEM_SIZES))?;
        let most: usize = device.get(named!(CL_DEVICE_MAX_WORK_GROUP_SIZE))?;
        Ok(most >= 24 && matches!(sides.values(), [(4..), (3..), (2..), ..]))
    },
};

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
    let case = |name: &str, local: Local, claim: &str| {
        let case =
            Case::new(format!("kernel.required_size.{name}"), EXECUTING, move |t| launch(t, local));
        let case = case.family("kernel.required_size").requires([Requirement::Feature(&ROOM)]);
        case.sharing(source()).claims(&[claim])
    };
    vec![
        case("given", Local::Given, "kernel_required_group_size"),
        case("absent", Local::Absent, "null_required_work_group_size"),
        case("suggested", Local::Suggested, "null_required_work_group_size")
            .requires([Requirement::Feature(&SUGGESTIONS)]),
    ]
}

fn launch(t: &Test<'_>, local: Local) -> Result {
    let suggester = (local == Local::Suggested).then(|| Suggester::new(t)).transpose()?;
    for (least, size) in (1..).zip(SIZES) {
        for dimensions in least..=3 {
            t.variant(format!("required{least}-in{dimensions}d"), || {
                let (kernel, out) = (kernel(t, &format!("required{least}"))?, t.output::<u32>(3)?);
                let stated: Host<[usize; 3]> =
                    (&kernel, t.device).info(named!(CL_KERNEL_COMPILE_WORK_GROUP_SIZE))?;
                t.expect_equal("CL_KERNEL_COMPILE_WORK_GROUP_SIZE", stated.view().cast(), &size)?;
                kernel.set_memory(0, &out.memory)?;
                let mut range = NdRange::of(&[48, 18, 10][..dimensions]);
                if let Some(suggester) = &suggester {
                    let suggested = suggester.suggest(&t.queue, &kernel, &range)?;
                    return t.expect_equal("the suggested size", &suggested, &size[..dimensions]);
                }
                if local == Local::Given {
                    range.local = size[..dimensions].to_vec();
                }
                match t.queue.launch(&kernel, &range, &[]) {
                    Err(error)
                        if local == Local::Absent
                            && t.version < Version(3, 1)
                            && error.code() == Some(CL_INVALID_WORK_GROUP_SIZE) =>
                    {
                        let why = "the required size must be passed too, as older revisions said";
                        return Err(Stop::Warn(why.into()));
                    }
                    other => other?,
                };
                t.expect_equal(
                    "the size of the groups",
                    &t.read(&out)?,
                    &size.map(|side| side as u32),
                )
            })?;
        }
    }
    Ok(())
}
