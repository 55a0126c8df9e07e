//! Vulkan's resources and their imports, beside a model of what they should hold.

use std::cell::Cell;
use std::ops::Range;

use fixtures::Site;
use fixtures::events::barrier;
use fixtures::exchange::{
    Access, Bits, Exchange, Layout, Modelled, NOTHING, Object, Way, noise, while_acquired,
};
use harness::cl::Host;
use harness::rules::prelude::*;
use harness::{Result, Test};

use crate::calls::{Resource, Vulkan};
use crate::import::Operation::{Acquire, Release};
use crate::import::{Import, has_undefined_layout, undefined_layout};

pub const ACQUIRED: Rule = Rule {
    id: "vulkan.data.acquired",
    text: "After an acquire, OpenCL sees every byte that was written to the imported memory, and \
           its commands act on that memory as on any other.",
    section: api("clEnqueueAcquireExternalMemObjectsKHR"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const RELEASED: Rule = Rule {
    id: "vulkan.data.released",
    text: "After a release, Vulkan sees every byte that OpenCL wrote, and the rest as it was.",
    section: api("clEnqueueReleaseExternalMemObjectsKHR"),
    ..ACQUIRED
};

pub struct Shared<'a> {
    t: &'a Test<'a>,
    pub vulkan: &'static Vulkan,
    pub resources: Vec<Resource>,
    pub models: Vec<Vec<u8>>,
    streams: Cell<u64>,
}

/// One import of each resource, in one context.
pub struct Imports<'a> {
    pub exchange: Exchange<'a>,
    pub objects: Vec<Object>,
    access: Access,
    /// With this, acquires and releases go to another queue than the commands between them.
    pub other_queue: Option<Site>,
    /// Every second release then goes to the queue of those commands after all.
    releases: Cell<usize>,
}

impl<'a> Shared<'a> {
    pub fn new(t: &'a Test<'a>, resources: Vec<Resource>) -> Result<Shared<'a>> {
        let models = vec![Vec::new(); resources.len()];
        Ok(Shared { t, vulkan: Vulkan::of(t)?, resources, models, streams: 0.into() })
    }

    pub fn layout(&self, index: usize) -> Layout {
        self.resources[index].description.layout
    }

    /// Contents that differ from all earlier ones.
    pub fn noise(&self, bytes: usize, bits: Bits) -> Host<u8> {
        noise(bytes, self.t.rng(self.streams.replace(self.streams.get() + 1)).u64(..), bits)
    }

    /// Has Vulkan submit new contents for every resource.
    pub fn refill(&mut self, bits: Bits) -> Result {
        for index in 0..self.resources.len() {
            let contents = self.noise(self.layout(index).rows.bytes(), bits);
            self.resources[index].write(&contents)?;
            self.models[index] = contents.values().to_vec();
        }
        Ok(())
    }

    /// Every second import lists its device.
    pub fn import(&self, exchange: &Exchange<'a>, access: Access) -> Result<Imports<'a>> {
        let (site, mut objects) = (&exchange.site, Vec::new());
        for (index, resource) in self.resources.iter().enumerate() {
            let import = Import::new(site, resource, access)?;
            objects
                .push(if index % 2 == 0 { import.listing(site) } else { import }.object(resource)?);
        }
        Ok(Imports {
            exchange: exchange.clone(),
            objects,
            access,
            other_queue: None,
            releases: 0.into(),
        })
    }

    /// Where the driver chooses the layout of images, warns unless that is Vulkan's. A driver that
    /// has once read them rightly is held to it. Gives the resources new contents.
    pub fn agree_on_layout(&mut self, imports: &Imports<'_>) -> Result {
        if !self.resources.iter().any(has_undefined_layout) {
            return Ok(());
        }
        let Imports { exchange, objects, .. } = imports;
        self.refill(Bits::ANY)?;
        self.vulkan.finish()?;
        Acquire.enqueue_plainly(&exchange.site, objects)?;
        let found: Vec<Host<u8>> =
            objects.iter().map(|it| exchange.read(it)).collect::<Result<_>>()?;
        Release.enqueue_plainly(&exchange.site, objects)?;
        exchange.queue().finish()?;
        for ((resource, found), model) in self.resources.iter().zip(found).zip(&self.models) {
            let differs = |at: &usize| found.values()[*at] != model[*at];
            if let Some(first) = (0..model.len()).find(differs) {
                let (wrong, all) = ((0..model.len()).filter(differs).count(), model.len());
                let first = resource.description.layout.locate(first);
                let seen =
                    format!("OpenCL reads {wrong} of {all} bytes otherwise, from {first} on");
                return Err(resource.blame(undefined_layout(resource, &seen), model));
            }
        }
        Ok(())
    }

    /// OpenCL acquires these imports, reads and writes them in this way, and releases them.
    pub fn take_turn(&mut self, imports: &Imports<'_>, way: Way, when: &str) -> Result {
        let bits = way.bits(self.layout(0));
        while_acquired(&imports.exchange, &mut Turn { shared: self, imports }, way, bits, when)
    }

    /// Runs a kernel from the first import to the last, which must have the same layout.
    pub fn displace_first_to_last(&mut self, imports: &Imports<'_>) -> Result {
        let (objects, last) = (&imports.objects, self.resources.len() - 1);
        self.models[last] = Way::Kernel.after(self.layout(0), &self.models[0]);
        let mut turn = Turn { shared: self, imports };
        turn.acquire(0..last + 1)?;
        imports.exchange.displace(&objects[0], &objects[last], NOTHING)?;
        turn.release(0..last + 1)
    }

    pub fn start_reading(&self) -> Result {
        self.resources.iter().try_for_each(Resource::start_reading)
    }

    /// Compares what Vulkan has finished reading with the models.
    pub fn check_vulkan(&self, exchange: &Exchange<'_>, when: &str) -> Result {
        (0..self.resources.len()).try_for_each(|index| {
            let (what, found) =
                (format!("read through Vulkan {when}"), self.resources[index].contents());
            self.compare(exchange, index, &what, &found, &self.models[index])
        })
    }

    pub fn compare(
        &self,
        exchange: &Exchange<'_>,
        index: usize,
        what: &str,
        found: &Host<u8>,
        expected: &[u8],
    ) -> Result {
        let resource = &self.resources[index];
        let compared = exchange.compare(
            format_args!("{resource}, {what}"),
            self.layout(index),
            found.view(),
            expected,
        );
        compared.map_err(|failure| resource.blame(failure, expected))
    }
}

impl Imports<'_> {
    /// Where acquires and releases go.
    pub fn site(&self) -> &Site {
        self.other_queue.as_ref().unwrap_or(&self.exchange.site)
    }
}

struct Turn<'s, 'a, 'i> {
    shared: &'s mut Shared<'a>,
    imports: &'s Imports<'i>,
}

impl Modelled for Turn<'_, '_, '_> {
    fn count(&self) -> usize {
        self.imports.objects.len()
    }

    fn access(&self) -> Access {
        self.imports.access
    }

    fn object_and_model(&mut self, index: usize) -> (&Object, &mut [u8]) {
        (&self.imports.objects[index], &mut self.shared.models[index])
    }

    fn noise(&self, bytes: usize, bits: Bits) -> Host<u8> {
        self.shared.noise(bytes, bits)
    }

    fn acquire(&mut self, objects: Range<usize>) -> Result {
        let (Imports { exchange, other_queue, .. }, objects) =
            (self.imports, &self.imports.objects[objects]);
        match other_queue {
            _ if objects.is_empty() => {}
            None => Acquire.enqueue_plainly(&exchange.site, objects)?,
            Some(site) => {
                let acquired = Acquire.enqueue(site, objects, &[])?;
                site.queue().flush()?;
                barrier(exchange.queue(), &[&acquired])?;
            }
        }
        Ok(())
    }

    fn release(&mut self, objects: Range<usize>) -> Result {
        let (Imports { exchange, other_queue, .. }, objects) =
            (self.imports, &self.imports.objects[objects]);
        match other_queue {
            _ if objects.is_empty() => {}
            None => Release.enqueue_plainly(&exchange.site, objects)?,
            Some(site)
                if self.imports.releases.replace(self.imports.releases.get() + 1) % 2 == 1 =>
            {
                let released = Release.enqueue(&exchange.site, objects, &[])?;
                exchange.queue().flush()?;
                barrier(site.queue(), &[&released])?;
                site.queue().flush()?;
            }
            Some(site) => {
                let written = exchange.queue().marker(&[])?;
                exchange.queue().flush()?;
                Release.enqueue(site, objects, &[&written])?;
            }
        }
        Ok(())
    }

    fn compare_object(
        &self,
        index: usize,
        what: &str,
        found: &Host<u8>,
        expected: &[u8],
    ) -> Result {
        self.shared.compare(&self.imports.exchange, index, what, found, expected)
    }
}
