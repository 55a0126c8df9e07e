//! Memory lasts for as long as either API has it.

use fixtures::Site;
use fixtures::exchange::{Bits, Exchange, READ_WRITE, Way};
use harness::rules::prelude::*;
use harness::{Case, Result, Stop, Test};

use super::{BUFFER, IMAGE2D, Kind};
use crate::handles::MemoryHandle;
use crate::import::{memory_handles, resource};
use crate::shared::Shared;

const HOLDS_REFERENCE: Rule = Rule {
    id: "vulkan.import_holds_reference",
    text: "An imported memory object holds a reference to its payload: one of its own, and no more.",
    section: api("external-memory-handle-types"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

type Body = fn(&Test<'_>, Kind, MemoryHandle) -> Result;

pub fn cases() -> Vec<Case> {
    let rows: [(&str, &str, Body); 2] = [
        ("freed", "Uses two imports of a resource that Vulkan has destroyed and freed.", freed),
        (
            "released",
            "Releases one import for good, and goes on with Vulkan and the others.",
            released,
        ),
    ];
    let case = |kind: Kind, (name, about, body): (&str, &'static str, Body)| {
        let each = move |t: &Test<'_>| {
            memory_handles(t)?
                .into_iter()
                .try_for_each(|by| t.variant(by.name, || body(t, kind, by)))
        };
        Case::new(format!("vulkan.lifetime.{name}.{}", kind.name), HOLDS_REFERENCE, each)
            .about(about)
            .family("vulkan.lifetime")
            .requires(kind.requirement())
    };
    [BUFFER, IMAGE2D].into_iter().flat_map(|kind| rows.map(|row| case(kind, row))).collect()
}

fn freed(t: &Test<'_>, kind: Kind, by: MemoryHandle) -> Result {
    if !by.holds_reference() {
        return Err(Stop::Skip(format!("a handle of the type {} holds no reference", by.name)));
    }
    let exchange = Exchange::new(t, Site::of(t)?);
    let mut shared = Shared::new(t, vec![resource(t, kind.layout(), by)?])?;
    let imports = [shared.import(&exchange, READ_WRITE)?, shared.import(&exchange, READ_WRITE)?];
    shared.agree_on_layout(&imports[0])?;
    shared.refill(Bits::ANY)?;
    shared.vulkan.finish()?;
    shared.resources.remove(0).destroy();
    // Memory that was truly freed is likely to be given to this one.
    let successor = resource(t, kind.layout(), by)?;
    successor.write(&shared.noise(kind.layout().rows.bytes(), Bits::ANY))?;
    shared.vulkan.finish()?;
    shared.resources.push(successor);
    for (index, imports) in imports.iter().enumerate() {
        shared.take_turn(
            imports,
            Way::Transfer,
            &format!("in import {index}, after Vulkan freed it"),
        )?;
    }
    Ok(exchange.queue().finish()?)
}

fn released(t: &Test<'_>, kind: Kind, by: MemoryHandle) -> Result {
    let exchange = Exchange::new(t, Site::of(t)?);
    let mut shared = Shared::new(t, vec![resource(t, kind.layout(), by)?])?;
    let (first, earlier) =
        (shared.import(&exchange, READ_WRITE)?, shared.import(&exchange, READ_WRITE)?);
    shared.agree_on_layout(&first)?;
    shared.refill(Bits::ANY)?;
    shared.vulkan.finish()?;
    shared.take_turn(&first, Way::Transfer, "in the first import")?;
    exchange.queue().finish()?;
    first.objects.into_iter().try_for_each(|object| object.memory.release())?;
    shared.start_reading()?;
    shared.vulkan.finish()?;
    shared.check_vulkan(&exchange, "after its first import was deleted")?;
    shared.take_turn(&earlier, Way::Transfer, "in an import that outlives the first")?;
    exchange.queue().finish()?;
    let later = shared.import(&exchange, READ_WRITE)?;
    shared.take_turn(&later, Way::Transfer, "in an import that is made after that")?;
    Ok(exchange.queue().finish()?)
}
