//! Where each fault is tried: on which driver, and against which cases.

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
}

const fn on(driver: Driver, faults: &'static str, args: &'static str) -> Trial {
    Trial { faults, host: Host::Linux(driver), args, must_say: "" }
}

impl Trial {
    const fn saying(self, must_say: &'static str) -> Trial {
        Trial { must_say, ..self }
    }

    pub fn filters(&self) -> Vec<&'static str> {
        self.args.split_whitespace().take_while(|word| !word.starts_with('-')).collect()
    }

    /// Whether it takes too long for `cargo xtask test`.
    pub fn is_long(&self) -> bool {
        self.args == WHOLE_SWEEP
    }
}

const VOTES: &str = "workgroups.work_group_all workgroups.work_group_any";
const BROADCASTS: &str =
    "workgroups.work_group_broadcast*.uint workgroups.work_group_broadcast*.float";
const REDUCTIONS: &str = "workgroups.work_group_reduce*";
const SCANS: &str = "workgroups.work_group_scan*";
const WHOLE_SWEEP: &str = "math.exp.f32 --depth full";
/// The inputs from 2.0 to 2^17.
const PART_OF_SWEEP: &str = "math.exp.f32 --depth full --shard 9/32";

pub const TRIALS: &[Trial] = &[
    on(Intel, "all_ignores_one_lane", VOTES),
    // Intel's runtime has this kind of fault already.
    on(Pocl7, "all_narrows_predicate", VOTES),
    on(Intel, "any_adds_predicates", VOTES),
    on(Intel, "true_is_not_one", VOTES),
    on(Intel, "broadcast_swaps_strides", BROADCASTS),
    on(Intel, "broadcast_narrows_id", BROADCASTS),
    on(Intel, "broadcast_loses_minus_zero", BROADCASTS),
    on(Intel, "reduce_max_starts_from_zero", REDUCTIONS),
    on(Intel, "reduce_min_compares_signed", REDUCTIONS),
    on(Intel, "reduce_add_double_in_float", REDUCTIONS),
    on(Intel, "reduce_add_nan_in_large_groups", REDUCTIONS),
    on(Intel, "reduce_add_half_drops_last", REDUCTIONS),
    on(Intel, "reduce_add_folds_constant_by_enqueued_size", REDUCTIONS)
        .saying("with a constant argument"),
    on(Intel, "max_prefers_minus_zero", REDUCTIONS),
    on(Intel, "partial_groups_dropped", REDUCTIONS),
    on(Intel, "large_groups_run_out:5000", REDUCTIONS),
    on(Intel, "small_groups_run_out", "math"),
    on(Intel, "scan_add_drops_carry", SCANS),
    on(Intel, "scan_min_identity_is_finite", SCANS),
    on(Intel, "scan_max_restarts_each_plane", SCANS),
    on(Intel, "scan_exclusive_by_subtraction", SCANS),
    on(Intel, "small_groups", "workgroups math"),
    on(Intel, "uniform_groups_only", "workgroups math"),
    on(Intel, "exp_one_input:0x40490fdb", WHOLE_SWEEP).saying("bits 0x40490fdb, at width 4"),
    on(Intel, "exp_last_lane", "math").saying("at width 3 in lane 2"),
    on(Intel, "exp_flushes_unannounced", "math"),
    on(Intel, "exp_overflows_early", "math"),
    on(Intel, "exp_minus_infinity_is_minus_zero", "math"),
    on(Intel, "exp_loses_nan", "math"),
    on(Intel, "vstore3_overruns", "math").saying("the guard bytes after a buffer"),
    on(Intel, "exp_at_the_bound", "math"),
    on(Intel, "flushes_subnormals", "math workgroups.*.float"),
    on(Intel, "calls_itself_a_gpu", PART_OF_SWEEP),
    on(Intel, "calls_itself_a_gpu,exp_widths_differ:0xfff", PART_OF_SWEEP),
    on(Intel, "calls_itself_a_gpu,exp_widths_differ:0x3", PART_OF_SWEEP),
    on(Intel, "calls_itself_a_gpu,exp_one_input:0x40490fdb", PART_OF_SWEEP)
        .saying("bits 0x40490fdb"),
    on(Intel, "calls_itself_a_gpu,atomic_inc_is_lost", PART_OF_SWEEP)
        .saying("lists where two buffers differ"),
    on(Intel, "calls_itself_a_gpu,atomic_inc_is_lost,exp_one_input:0x40490fdb", PART_OF_SWEEP)
        .saying("bits 0x40490fdb"),
    on(Intel, "unmap_drops_tail", "buffer"),
    on(Intel, "map_aligns_offset", "buffer"),
    on(Intel, "map_wrong_error", "buffer"),
    on(Intel, "wait_list_cut_at_two", "event"),
    on(Intel, "copy_reads_when_enqueued", "event"),
    on(Intel, "copy_drops_tail,enqueues_block", "event.wait_list.copy_buffer"),
    on(Intel, "enqueues_block", "event.wait_list.copy_buffer event.wait_list.read_buffer"),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bug_and_oddity_has_a_trial() {
        let tried: Vec<&str> = TRIALS
            .iter()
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
