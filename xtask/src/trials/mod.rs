//! Where each fault is tried: on which driver, and against which cases.

mod atomic;
mod buffer;
mod common;
mod convert;
mod device;
mod enqueue;
mod event;
mod generated;
mod images;
mod integer;
mod kernel;
mod lang;
mod math;
mod pipe;
mod printf;
mod program;
mod sampling;
mod spirv;
mod subgroup;
mod vector;

use crate::drivers::Driver::{self, Intel, Pocl7};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Host {
    Linux(Driver),
    /// With the bridge.
    Wine(Driver),
}

pub struct Trial {
    /// What `CLPROOF_FAULT` is set to. It is a bug if any of these is.
    pub faults: &'static str,
    pub host: Host,
    /// Filters, and then options.
    pub args: &'static str,
    /// Text that the message of some failure must hold.
    pub must_say: &'static str,
    /// The oddity of the run to compare with, where the cases would skip on the plain driver.
    pub control: &'static str,
    /// Whether `cargo xtask test` has time for it.
    pub is_short: bool,
}

const fn on(driver: Driver, faults: &'static str, args: &'static str) -> Trial {
    Trial { faults, host: Host::Linux(driver), args, must_say: "", control: "", is_short: false }
}

const fn wine(faults: &'static str, args: &'static str) -> Trial {
    Trial { host: Host::Wine(Pocl7), ..on(Pocl7, faults, args) }
}

impl Trial {
    const fn saying(self, must_say: &'static str) -> Trial {
        Trial { must_say, ..self }
    }

    const fn against(self, control: &'static str) -> Trial {
        Trial { control, ..self }
    }

    const fn short(self) -> Trial {
        Trial { is_short: true, ..self }
    }

    pub fn filters(&self) -> Vec<&'static str> {
        self.args.split_whitespace().take_while(|word| !word.starts_with('-')).collect()
    }
}

const VOTES: &str = "workgroups.work_group_all workgroups.work_group_any";
const BROADCASTS: &str =
    "workgroups.work_group_broadcast*.uint workgroups.work_group_broadcast*.float";
const REDUCTIONS: &str = "workgroups.work_group_reduce*";
const SCANS: &str = "workgroups.work_group_scan*";

const SHARED_DATA: &str = "d3d1*.texture*d.r8_unorm d3d1*.texture2d.b8g8r8a8_unorm d3d1*.buffer.vertex \
    dx9.surface.d3d9ex.nv12 dx9.surface.d3d9ex.yv12 dx9.surface.dxva.a8r8g8b8 dx9.kernel.d3d9";
const SHARED_ACCESS: &str = "d3d11.access.buffer d3d10.access.texture2d dx9.access.d3d9.nv12";
const SHARED_ORDER: &str = "d3d11.sync d3d10.wait_list dx9.sync.d3d9ex dx9.wait_list.dxva";
/// A leak is waited for until the time limit, for which cases would otherwise take turns.
const SHARED_LIFETIMES: &str = "d3d1*.references dx9.references --timeout 30";
const SHARED_CALLS: &str = "d3d1*.*_error d3d1*.extension d3d1*.devices dx9.extension \
    dx9.*_error.d3d9ex dx9.devices.d3d9ex dx9.unacquired.d3d9ex";
const SHARED_CONTEXTS: &str = "d3d1*.context dx9.context.d3d9";

pub fn all() -> impl Iterator<Item = &'static Trial> {
    [
        TRIALS,
        math::TRIALS,
        convert::TRIALS,
        integer::TRIALS,
        common::TRIALS,
        buffer::TRIALS,
        device::TRIALS,
        event::TRIALS,
        kernel::TRIALS,
        program::TRIALS,
        images::TRIALS,
        generated::TRIALS,
        lang::TRIALS,
        printf::TRIALS,
        spirv::TRIALS,
        sampling::TRIALS,
        vector::TRIALS,
        atomic::TRIALS,
        enqueue::TRIALS,
        pipe::TRIALS,
        subgroup::TRIALS,
    ]
    .into_iter()
    .flatten()
}

const TRIALS: &[Trial] = &[
    on(Intel, "all_ignores_one_lane", VOTES).short(),
    // Intel's runtime has this kind of fault already.
    on(Pocl7, "all_narrows_predicate", VOTES),
    on(Intel, "any_adds_predicates", VOTES),
    on(Intel, "true_is_not_one", VOTES),
    on(Intel, "broadcast_swaps_strides", BROADCASTS).short(),
    on(Intel, "broadcast_narrows_id", BROADCASTS).short(),
    on(Intel, "broadcast_loses_minus_zero", BROADCASTS).short(),
    on(Intel, "reduce_max_starts_from_zero", REDUCTIONS),
    on(Intel, "reduce_min_compares_signed", REDUCTIONS).short(),
    on(Intel, "reduce_add_double_in_float", REDUCTIONS),
    on(Intel, "reduce_add_nan_in_large_groups", REDUCTIONS),
    on(Intel, "reduce_add_half_drops_last", REDUCTIONS),
    on(Intel, "reduce_add_folds_constant_by_enqueued_size", REDUCTIONS)
        .saying("with a constant argument"),
    on(Intel, "max_prefers_minus_zero", REDUCTIONS).short(),
    on(Intel, "partial_groups_dropped", REDUCTIONS),
    on(Intel, "large_groups_run_out:5000", REDUCTIONS),
    on(Intel, "scan_add_drops_carry", SCANS).short(),
    on(Intel, "scan_min_identity_is_finite", SCANS),
    on(Intel, "scan_max_restarts_each_plane", SCANS),
    on(Intel, "scan_exclusive_by_subtraction", SCANS),
    on(Intel, "small_groups", "workgroups math.exp.f32"),
    on(Intel, "uniform_groups_only", "workgroups math.exp.f32"),
    on(Intel, "unmap_drops_tail", "buffer"),
    on(Intel, "map_aligns_offset", "buffer"),
    on(Intel, "map_wrong_error", "buffer"),
    wine("acquire_ignores_row_pitch", SHARED_DATA),
    wine("release_drops_odd_row", SHARED_DATA),
    wine("release_drops_buffer_tail", SHARED_DATA),
    wine("acquire_repeats_middle_slice", SHARED_DATA),
    wine("release_loses_one_inner_byte", SHARED_DATA),
    wine("bgra_shared_as_rgba", SHARED_DATA),
    wine("second_acquire_is_stale", SHARED_DATA),
    wine("yv12_planes_swapped", SHARED_DATA),
    wine("handovers_block", SHARED_DATA),
    wine("write_only_is_not_copied_in", SHARED_ACCESS),
    wine("subresource_wraps_at_1152", "d3d11.texture2d.shape.256x256*"),
    wine("acquire_ignores_wait_list", SHARED_ORDER),
    wine("release_waits_for_first_event_only", SHARED_ORDER),
    wine("release_overtakes_its_queue", SHARED_ORDER),
    wine("release_does_not_hold_direct3d", SHARED_ORDER),
    wine("context_leaks_device", SHARED_LIFETIMES),
    wine("image_does_not_hold_texture", SHARED_LIFETIMES),
    wine("image_leaks_resource", SHARED_LIFETIMES),
    wine("second_acquire_succeeds", SHARED_CALLS),
    wine("release_unacquired_wrong_error", SHARED_CALLS),
    wine("unacquired_use_wrong_error", SHARED_CALLS),
    wine("creation_ignores_bad_flags", SHARED_CALLS),
    wine("bad_device_wrong_error", SHARED_CALLS),
    wine("ordinary_object_query_wrong_error", SHARED_CALLS),
    wine("enumeration_lists_the_platform", SHARED_CALLS),
    wine("enumeration_accepts_any_set", SHARED_CALLS),
    wine("platform_omits_extensions", SHARED_CALLS),
    wine("release_event_is_an_acquire", SHARED_CONTEXTS),
    wine("context_forgets_user_sync", SHARED_CONTEXTS),
    wine("shares_with_no_adapter", "d*.extension d*.devices"),
    wine("prefers_the_other_resources", SHARED_CONTEXTS),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bug_and_oddity_has_a_trial() {
        let tried: Vec<&str> = all()
            .flat_map(|trial| trial.faults.split(','))
            .map(|request| faults::find(request).expect(request).0.name)
            .collect();
        for fault in faults::all() {
            assert_eq!(
                tried.contains(&fault.name),
                fault.kind != faults::Kind::Mishap,
                "{}",
                fault.name
            );
        }
    }
}
