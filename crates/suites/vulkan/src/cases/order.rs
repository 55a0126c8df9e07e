//! Data passes between the two APIs with only a semaphore between them.
//!
//! The writer is held back, so a reader whose wait ends early finds the data of the last round.

use std::time::Duration;

use fixtures::Site;
use fixtures::command::Submission;
use fixtures::exchange::{Bits, Exchange, READ_WRITE};
use fixtures::features::OUT_OF_ORDER;
use harness::cl::Event;
use harness::cl::sys::*;
use harness::patience::stretched;
use harness::rules::prelude::*;
use harness::{Case, Effort, Hold, Result, Stop, Test};

use super::{BUFFER, BUFFER_TESTS, IMAGE_TESTS, SEMAPHORES, claims};
use crate::import::Operation::{Acquire, Release};
use crate::import::{memory_handles, resource};
use crate::link::{Api, HANDLE, Link, Route};
use crate::shared::{Imports, Shared};

const SIGNAL: Rule = Rule {
    id: "vulkan.signal_order",
    text: "Vulkan's wait on a shared semaphore ends once OpenCL's signal is complete, and not before.",
    section: api("_importing_semaphore_external_handles"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const WAIT: Rule = Rule {
    id: "vulkan.wait_order",
    text: "OpenCL's wait on a shared semaphore holds later commands back until Vulkan has signaled it.",
    ..SIGNAL
};

/// A semaphore that stays signaled after a wait shows only in a later round.
const ROUNDS: usize = 3;

/// An enqueue, or Vulkan's submission, may block for all of it.
const HELD: Duration = Duration::from_millis(300);

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (name, rule, signaler, about) in [
        ("signal", SIGNAL, Api::OpenCl, "Signals behind a held write, while Vulkan waits to read"),
        ("wait", WAIT, Api::Vulkan, "Waits to read, while Vulkan signals behind a held write"),
    ] {
        for (how, exporter) in [("imported", Api::Vulkan), ("exported", Api::OpenCl)] {
            let effort = Effort { seconds: 1.0, ..Effort::SMALL };
            let case = Case::new(format!("vulkan.order.{name}.{how}"), rule, move |t| {
                run(t, signaler, exporter)
            })
            .about(format!("{about}, with a semaphore that OpenCL has {how}."))
            .also([HANDLE, SIGNAL])
            .family("vulkan.order")
            .requires(SEMAPHORES)
            .efforts(effort, effort);
            // In Khronos's tests, the API that signals is the one that exports.
            let tests = if signaler == exporter {
                format!("{BUFFER_TESTS} {IMAGE_TESTS}")
            } else {
                String::new()
            };
            cases.push(claims(case, &tests));
        }
    }
    cases
}

fn run(t: &Test<'_>, signaler: Api, exporter: Api) -> Result {
    let (by, mut routes) = (memory_handles(t)?[0], Route::all(t, signaler)?);
    routes.retain(|route| route.exporter == exporter);
    if routes.is_empty() {
        let verb = if exporter == Api::OpenCl { "exports" } else { "imports" };
        return Err(Stop::Skip(format!("the device {verb} no type of semaphore that Vulkan has")));
    }
    let mut queues = vec![("in_order", 0)];
    queues.extend(
        t.has(OUT_OF_ORDER)?.then_some(("out_of_order", CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)),
    );
    for (route, (word, properties)) in
        routes.iter().flat_map(|it| queues.iter().map(move |queue| (*it, *queue)))
    {
        t.variant(format!("{}-{word}", route.by.opencl.name), || {
            let exchange = Exchange::new(t, Site::of(t)?);
            let mut shared = Shared::new(t, vec![resource(t, BUFFER.layout(), by)?])?;
            let imports = shared.import(&exchange, READ_WRITE)?;
            let tested = Exchange::new(t, exchange.site.with_properties(properties)?);
            let link = Link::new(t, &exchange.site, route)?;
            shared.refill(Bits::ANY)?;
            shared.vulkan.finish()?;
            let passage =
                Passage { t, imports, link, shared, tested, has_wait_lists: properties != 0 };
            if signaler == Api::OpenCl {
                passage.pass_to_vulkan()
            } else {
                passage.pass_to_opencl()
            }
        })?;
    }
    Ok(())
}

struct Passage<'a> {
    t: &'a Test<'a>,
    /// Its queue is for all that is not tested.
    imports: Imports<'a>,
    link: Link<'a>,
    shared: Shared<'a>,
    tested: Exchange<'a>,
    /// If not, commands follow one another by the order of their queue.
    has_wait_lists: bool,
}

impl Passage<'_> {
    fn after<'e>(&self, event: &'e Event) -> Vec<&'e Event> {
        if self.has_wait_lists { vec![event] } else { Vec::new() }
    }

    fn pass_to_vulkan(mut self) -> Result {
        let (t, Imports { exchange, objects, .. }, site) =
            (self.t, &self.imports, &self.tested.site);
        let src = exchange.ordinary(objects[0].layout, READ_WRITE)?;
        for round in 0..ROUNDS {
            let contents = self.shared.noise(src.layout.rows.bytes(), Bits::ANY);
            exchange.write(&src, &contents)?;
            exchange.queue().finish()?;
            self.shared.models[0] = contents.values().to_vec();
            let acquired = Acquire.enqueue(site, objects, &[])?;
            let hold = Hold::at_most(t.context, stretched(HELD))?;
            let written = self.tested.copy(&src, &objects[0], &[&acquired, hold.event()])?;
            let released = Release.enqueue(site, objects, &self.after(&written))?;
            self.link.pass_to_vulkan(&Submission::after(site, &self.after(&released)))?;
            self.shared.start_reading()?;

            hold.pause();
            hold.release()?;
            site.queue().finish()?;
            self.shared.vulkan.finish_after_signal(t)?;
            self.shared
                .check_vulkan(exchange, &format!("after signal {round}, which was held back"))?;
        }
        Ok(())
    }

    /// Vulkan has no user events. Its write follows much other work, and where OpenCL can signal to
    /// it, a signal that is held.
    fn pass_to_opencl(mut self) -> Result {
        let (t, Imports { exchange, objects, .. }, site) =
            (self.t, &self.imports, &self.tested.site);
        let route = Route::all(t, Api::OpenCl)?.first().copied();
        let gate = route.map(|route| Link::new(t, &exchange.site, route)).transpose()?;
        let dst = exchange.ordinary(objects[0].layout, READ_WRITE)?;
        exchange.queue().finish()?;
        for round in 0..ROUNDS {
            let hold = Hold::at_most(t.context, stretched(HELD))?;
            if let Some(gate) = &gate {
                gate.pass_to_vulkan(&Submission::after(&exchange.site, &[hold.event()]))?;
            }
            self.shared.vulkan.backlog()?;
            self.shared.refill(Bits::ANY)?;
            let waited = self.link.pass_to_opencl(&Submission::new(site))?;
            let acquired = Acquire.enqueue(site, objects, &self.after(&waited))?;
            let read = self.tested.copy(&objects[0], &dst, &self.after(&acquired))?;
            Release.enqueue(site, objects, &self.after(&read))?;
            site.queue().flush()?;

            hold.pause();
            hold.release()?;
            exchange.queue().finish()?;
            match gate {
                Some(_) => t.under(&SIGNAL, || self.shared.vulkan.finish_after_signal(t))?,
                None => self.shared.vulkan.finish()?,
            }
            site.queue().finish()?;
            let what = format!("as OpenCL saw it after wait {round}, whose signal was held back");
            self.shared.compare(
                exchange,
                0,
                &what,
                &exchange.read(&dst)?,
                &self.shared.models[0],
            )?;
        }
        Ok(())
    }
}
