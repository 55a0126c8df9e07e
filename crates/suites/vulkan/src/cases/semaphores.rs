//! A semaphore that is imported from Vulkan, and that only OpenCL then signals and waits on.

use std::cell::RefCell;

use fixtures::Site;
use fixtures::command::Submission;
use fixtures::events::expect_complete;
use fixtures::semaphore::Operation::{Signal, Wait};
use fixtures::semaphore::relay::{RELAYS, Relay};
use harness::rules::prelude::*;
use harness::{Case, Result, Stop, Test};

use super::{SEMAPHORES, claims_of_semaphores};
use crate::calls::{Vulkan, VulkanSemaphore};
use crate::handles::SemaphoreHandle;
use crate::link::{Api, Route, import};

const AS_ANY_OTHER: Rule = Rule {
    id: "vulkan.imported_semaphore",
    text: "A wait on an imported semaphore ends after a signal that OpenCL itself has enqueued, on \
           that import or on another of the same payload.",
    section: api("_importing_semaphore_external_handles"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub fn cases() -> Vec<Case> {
    let of_relay = |relay: Relay| {
        let tests = match relay.name {
            "one_queue" => "cross_queues_io2",
            "two_queues" => "cross_queues_io",
            "one_out_of_order_queue" => "simple_1 reuse",
            "two_out_of_order_queues" => "cross_queues_ooo",
            "signal_list" => "multi_signal",
            _ => "multi_wait",
        };
        claims_of_semaphores(relay.case("vulkan.relay", AS_ANY_OTHER, relayed), tests)
    };
    let apart = Case::new("vulkan.relay.two_contexts", AS_ANY_OTHER, two_contexts)
        .about("Imports a semaphore into two contexts, and signals and waits in each pair of them.")
        .family("vulkan.relay");
    let all =
        RELAYS.map(of_relay).into_iter().chain([claims_of_semaphores(apart, "cross_queues_io2")]);
    all.map(|case| case.requires(SEMAPHORES)).collect()
}

/// The types whose imports OpenCL can signal. Skips if there is none.
fn handles(t: &Test<'_>) -> Result<Vec<SemaphoreHandle>> {
    let mut routes = Route::all(t, Api::OpenCl)?;
    routes.retain(|route| route.exporter == Api::Vulkan);
    match routes.is_empty() {
        true => Err(Stop::Skip("the device imports no opaque semaphore that Vulkan has".into())),
        false => Ok(routes.iter().map(|route| route.by).collect()),
    }
}

fn relayed(t: &Test<'_>, relay: Relay) -> Result {
    let exported = RefCell::new(Vec::new());
    handles(t)?.into_iter().try_for_each(|by| {
        relay.check(t, &format!("{}-", by.opencl.name), || {
            let semaphore = VulkanSemaphore::new(Vulkan::of(t)?, by, true)?;
            let imported = import(&Site::of(t)?, by, semaphore.export()?);
            exported.borrow_mut().push(semaphore);
            imported
        })
    })
}

fn two_contexts(t: &Test<'_>) -> Result {
    handles(t)?.into_iter().try_for_each(|by| {
        t.variant(by.opencl.name, || {
            let exported = VulkanSemaphore::new(Vulkan::of(t)?, by, true)?;
            let sites = [Site::of(t)?, Site::apart(t)?];
            // Only a file descriptor is taken over by its import, and so must be a new one.
            let first = exported.export()?;
            let second = if cfg!(windows) { first.clone() } else { exported.export()? };
            let imports = [import(&sites[0], by, first)?, import(&sites[1], by, second)?];
            for (from, to) in [(0, 0), (1, 1), (0, 1), (1, 0)] {
                let signal = Signal.enqueue(&Submission::new(&sites[from]), &[&imports[from]])?;
                let wait = Wait.enqueue(&Submission::new(&sites[to]), &[&imports[to]])?;
                sites.iter().try_for_each(|site| site.queue().finish())?;
                expect_complete(t, format_args!("a signal in context {from}"), &signal)?;
                expect_complete(t, format_args!("the wait for it in context {to}"), &wait)?;
            }
            Ok(())
        })
    })
}
