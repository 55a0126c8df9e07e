//! One round trip: Direct3D writes, OpenCL acquires, reads and writes, and Direct3D reads.

use fixtures::exchange::{Layout, Way, while_acquired};
use harness::Result;
use harness::rules::prelude::*;

use crate::interop::Interop;
use crate::rule::{RuleOfEach, rule_of_each};
use crate::shared::Shared;

pub const RELEASED: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "data.released",
    text: "After a release, Direct3D sees every byte that OpenCL wrote, and the rest of the resource as it was.",
    section: api(extension.release),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
});

pub fn frame(interop: &Interop<'_>, shared: &mut Shared<'_>, number: usize, way: Way) -> Result {
    if !applies(way, interop, shared)? {
        return Ok(());
    }
    let (bits, when) =
        (way.bits(shared.objects[0].layout), format!("in frame {number}, of {}", way.words()));
    shared.begin_frame(number);
    shared.refill(bits)?;
    while_acquired(&interop.exchange, shared, way, bits, &when)?;
    interop.t.under(&RELEASED.of(interop.api), || shared.check_direct3d(when))
}

pub fn applies(way: Way, interop: &Interop<'_>, shared: &Shared<'_>) -> Result<bool> {
    let planes = shared.description().format.planes;
    let layouts = planes.iter().map(|&format| Layout { format, ..shared.objects[0].layout });
    layouts
        .map(|layout| interop.exchange.applies(way, layout))
        .try_fold(true, |all, it| Ok(all && it?))
}
