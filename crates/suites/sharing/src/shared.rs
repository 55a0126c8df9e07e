//! A Direct3D resource, the OpenCL objects that wrap it, and a model of what it should hold.

use std::fmt::Display;
use std::ops::Range;

use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{Event, Host, ImageInfo, Info, Mem, named, trace};
use harness::oracle::Allowed;
use harness::{Result, Stop};

use crate::description::{Description, Kind, Part};
use crate::direct3d::Resource;
use crate::functions::Direction;
use crate::memory::Object;
use crate::noise::Bits;
use crate::rig::{Access, Rig, UserSync};
use crate::shapes::Shape;

pub struct Shared<'a> {
    rig: &'a Rig<'a>,
    pub objects: Vec<Object>,
    pub resource: Resource,
    pub access: Access,
    /// Whether [`hand_over`](Self::hand_over) asks for an event. It must synchronise without one too.
    pub wants_events: bool,
    /// Every part, wrapped or not, packed in order.
    model: Vec<u8>,
    acquired: Vec<bool>,
}

impl<'a> Shared<'a> {
    /// Makes a resource, fills it and wraps the shape's parts. Skips before any check if Direct3D
    /// or the device lacks it. Without `access`, takes the widest that the device has.
    pub fn new(rig: &'a Rig<'a>, shape: &Shape, access: Option<Access>) -> Result<Self> {
        let access = rig.access_for(&shape.description, access)?;
        let resource = rig.create(shape.description)?;
        let acquired = vec![false; shape.wrapped.len()];
        let mut shared = Shared {
            rig,
            objects: Vec::new(),
            resource,
            access,
            wants_events: true,
            model: Vec::new(),
            acquired,
        };
        shared.refill(Bits::ANY)?;
        let parts = shape.description.parts();
        for part in shape.wrapped.iter().map(|index| parts[*index]) {
            let memory = rig.functions.wrap(&rig.wrapping(&shared.resource, part.index, access))?;
            check_size(rig, &memory, &part)?;
            shared.objects.push(Object { memory, part });
        }
        Ok(shared)
    }

    pub fn description(&self) -> Description {
        self.resource.description()
    }

    pub fn all(&self) -> Range<usize> {
        0..self.objects.len()
    }

    /// What object number `object` should hold.
    pub fn expected(&self, object: usize) -> &[u8] {
        &self.model[self.objects[object].part.range()]
    }

    pub fn expected_mut(&mut self, object: usize) -> &mut [u8] {
        &mut self.model[self.objects[object].part.range()]
    }

    /// Gives every part new contents through Direct3D.
    pub fn refill(&mut self, bits: Bits) -> Result {
        let contents = self.rig.noise(self.description().bytes(), bits);
        self.resource.write(&contents)?;
        self.model = contents.values().to_vec();
        Ok(())
    }

    /// Has Direct3D copy from a resource that holds `contents`.
    pub fn refill_from(&mut self, source: &Resource, contents: &Host<u8>) -> Result {
        self.model = contents.values().to_vec();
        self.resource.copy_from(source)
    }

    /// Acquires or releases, and does what the context leaves to its user.
    pub fn hand_over(&mut self, direction: Direction, objects: Range<usize>) -> Result {
        if objects.is_empty() {
            return Ok(());
        }
        if !self.wants_events && self.rig.sync != UserSync::On {
            let listed: Vec<&Mem> =
                self.objects[objects.clone()].iter().map(|o| &o.memory).collect();
            self.rig.functions.hand_over(direction, &self.rig.handover(&listed, &[]), Null)?;
            self.acquired[objects].fill(direction == Direction::Acquire);
            return Ok(());
        }
        let event = self.enqueue(self.rig, direction, objects, &[])?;
        if self.rig.sync == UserSync::On && direction == Direction::Release {
            event.wait()?;
        }
        self.rig.check_command_type(direction, &event)
    }

    /// Like [`hand_over`](Self::hand_over) on the queue of `rig`, but leaves the event to the caller.
    pub fn enqueue(
        &mut self,
        rig: &Rig<'_>,
        direction: Direction,
        objects: Range<usize>,
        after: &[&Event],
    ) -> Result<Event> {
        if rig.sync == UserSync::On && direction == Direction::Acquire {
            rig.direct3d.finish()?;
        }
        let listed: Vec<&Mem> = self.objects[objects.clone()].iter().map(|o| &o.memory).collect();
        let event = rig.enqueue(direction, &listed, after)?;
        self.acquired[objects].fill(direction == Direction::Acquire);
        Ok(event)
    }

    /// Reads every object through OpenCL, and compares it with the model.
    pub fn check_opencl(&self, when: impl Display) -> Result {
        for (index, object) in self.objects.iter().enumerate() {
            let (what, found) = (format!("read through OpenCL {when}"), self.rig.read(object)?);
            self.compare(what, &object.part, &found, self.expected(index))?;
        }
        Ok(())
    }

    /// Reads every part through Direct3D, wrapped or not, and compares it with the model.
    pub fn check_direct3d(&self, when: impl Display) -> Result {
        let found = self.resource.read()?;
        for part in &self.description().parts() {
            let is_wrapped = self.objects.iter().any(|object| object.part.index == part.index);
            let note = if is_wrapped { "" } else { "which is not shared, " };
            let what = format_args!("{note}read through Direct3D {when}");
            let (found, expected) = (found.view().slice(part.range()), &self.model[part.range()]);
            self.rig.compare(what, part, found, expected).map_err(|stop| self.blame(stop))?;
        }
        Ok(())
    }

    /// Compares what came from this resource.
    pub fn compare(
        &self,
        what: impl Display,
        part: &Part,
        found: &Host<u8>,
        expected: &[u8],
    ) -> Result {
        self.rig.compare(what, part, found.view(), expected).map_err(|stop| self.blame(stop))
    }

    /// Wrong data is the OpenCL driver's failure only if Direct3D alone keeps such data.
    fn blame(&self, failure: Stop) -> Stop {
        let description = self.description();
        let is_kept = trace::paused(|| -> Result<bool> {
            let (alone, written) = (self.rig.create(description)?, Host::of(&self.model));
            alone.write(&written)?;
            let read = alone.read()?;
            let part = description.parts()[0];
            let mut pairs = read.values().iter().zip(&self.model).enumerate();
            Ok(pairs.all(|(at, (read, written))| read == written || !part.is_significant(at)))
        });
        match is_kept {
            Ok(false) => Stop::Error(format!("Direct3D alone changes the data of {description}")),
            Ok(true) | Err(_) => failure,
        }
    }
}

/// After a failed check, leaves the context fit for the next case.
impl Drop for Shared<'_> {
    fn drop(&mut self) {
        let rig = self.rig;
        for (object, _) in self.objects.iter().zip(&self.acquired).filter(|(_, held)| **held) {
            let handover = rig.handover(&[&object.memory], &[]);
            let _ = rig.functions.hand_over(Direction::Release, &handover, Null);
        }
        let _ = rig.queue.finish();
    }
}

/// What has to be right before any command may touch the object.
fn check_size(rig: &Rig<'_>, memory: &Mem, part: &Part) -> Result {
    let (t, image, [width, height, depth]) = (rig.t, ImageInfo(memory), part.rows.size);
    let exactly = |size: usize| Allowed::exactly(size as u64);
    if part.kind == Kind::Buffer {
        return t.expect("CL_MEM_SIZE", &memory.info(named!(CL_MEM_SIZE))?, exactly(width));
    }
    let (order, data_type) = (part.format.order.name, part.format.data_type.name);
    t.expect_equal(
        format_args!("CL_IMAGE_FORMAT of {part}, which should be {order}, {data_type}"),
        &image.info_list(named!(CL_IMAGE_FORMAT))?,
        &part.format.values(),
    )?;
    for (query, size) in [
        (named!(CL_IMAGE_ELEMENT_SIZE), part.rows.pixel_bytes),
        (named!(CL_IMAGE_WIDTH), width),
        (named!(CL_IMAGE_HEIGHT), height),
        (named!(CL_IMAGE_DEPTH), if part.kind == Kind::Texture3d { depth } else { 0 }),
    ] {
        t.expect(format_args!("{} of {part}", query.name), &image.info(query)?, exactly(size))?;
    }
    Ok(())
}
