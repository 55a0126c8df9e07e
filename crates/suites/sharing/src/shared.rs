//! A wrapped resource, beside a model of what it should hold.

use std::fmt::Display;
use std::ops::{Deref, Range};

use fixtures::command::Submission;
use fixtures::constants::{self, expect_constant, expect_constants};
use fixtures::exchange::{self, Access, Bits, Modelled};
use harness::cl::arg::Out;
use harness::cl::sys::*;
use harness::cl::{Event, Host, ImageInfo, Info, Mem, named, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Result, Stop};

use crate::description::{Description, Kind, Part};
use crate::direct3d::Resource;
use crate::functions::Direction::{self, Acquire, Release};
use crate::interop::{Interop, UserSync};
use crate::memory::Object;
use crate::rule::{RuleOfEach, rule_of_each};
use crate::shapes::Shape;
use crate::wrapped::Wrapped;

/// A case that calls [`Shared::new`] lists it.
pub const SHAPE: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "object.shape",
    text: "A shared image has the size and the listed format of what it wraps, and a buffer has room for all of it.",
    section: api(extension.create[extension.create.len() - 1]),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
});

/// A case that calls [`Shared::begin_frame`] lists it.
pub const COMMAND_TYPE: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "event.command_type",
    text: "The event of an acquire, or of a release, has the extension's command type for it.",
    section: api(extension.acquire_command.name),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
});

pub struct Shared<'a> {
    interop: &'a Interop<'a>,
    pub wrapped: Wrapped,
    /// Every part, wrapped or not, packed in order.
    model: Vec<u8>,
    frame: Option<usize>,
}

impl Deref for Shared<'_> {
    type Target = Wrapped;

    fn deref(&self) -> &Wrapped {
        &self.wrapped
    }
}

impl<'a> Shared<'a> {
    /// Makes a resource, fills it and wraps the shape's parts. Skips before any check if Direct3D
    /// or the device lacks it. Without `access`, takes the widest that the device has.
    pub fn new(interop: &'a Interop<'a>, shape: &Shape, access: Option<Access>) -> Result<Self> {
        let wrapped = Wrapped {
            objects: Vec::new(),
            access: interop.access_for(&shape.description, access)?,
            resource: interop.create(shape.description)?,
            is_acquired: vec![false; shape.wrapped.len()],
            functions: interop.functions,
            site: interop.exchange.site.clone(),
        };
        let mut shared = Shared { interop, wrapped, model: Vec::new(), frame: None };
        shared.refill(Bits::ANY)?;
        let parts = shape.description.parts();
        for part in shape.wrapped.iter().map(|index| parts[*index]) {
            let wrapping = interop.wrapping(&shared.resource, part.index, shared.access);
            let memory = interop.functions.wrap(&wrapping)?;
            interop.t.under(&SHAPE.of(interop.api), || check_shape(interop, &memory, &part))?;
            shared.wrapped.objects.push(Object::new(memory, part));
        }
        Ok(shared)
    }

    pub fn description(&self) -> Description {
        self.resource.description()
    }

    /// What object number `object` should hold.
    pub fn expected(&self, object: usize) -> &[u8] {
        &self.model[self.objects[object].part.range()]
    }

    pub fn expected_mut(&mut self, object: usize) -> &mut [u8] {
        &mut self.model[self.wrapped.objects[object].part.range()]
    }

    /// Gives every part new contents through Direct3D.
    pub fn refill(&mut self, bits: Bits) -> Result {
        let contents = self.interop.noise(self.description().bytes(), bits);
        self.resource.write(&contents)?;
        self.now_holds(&contents);
        Ok(())
    }

    /// For when the case has had Direct3D give it these `contents`.
    pub fn now_holds(&mut self, contents: &Host<u8>) {
        self.model = contents.values().to_vec();
    }

    /// Has Direct3D copy from a resource that holds `contents`.
    pub fn refill_from(&mut self, source: &Resource, contents: &Host<u8>) -> Result {
        self.now_holds(contents);
        self.resource.copy_from(source)
    }

    /// In an even frame, the events of acquire and release are checked. In an odd one none is asked
    /// for, since the calls must synchronise without one too.
    pub fn begin_frame(&mut self, number: usize) {
        self.frame = Some(number);
    }

    /// Acquires or releases, and does what the context leaves to its user.
    fn synchronise(&mut self, direction: Direction, objects: Range<usize>) -> Result {
        let has_user_sync = self.interop.sync == UserSync::True;
        if objects.is_empty() {
            return Ok(());
        }
        if self.frame.is_some_and(|number| number % 2 == 1) && !has_user_sync {
            return Ok(self.wrapped.submit_plainly(direction, objects)?);
        }
        let event = self.enqueue(self.interop, direction, objects, &[])?;
        if has_user_sync && direction == Release {
            event.wait()?;
        }
        self.frame.map_or(Ok(()), |_| check_command_type(self.interop, direction, &event))
    }

    /// Acquires or releases on the queue of `interop`, and leaves the event to the caller.
    pub fn enqueue(
        &mut self,
        interop: &Interop<'_>,
        direction: Direction,
        objects: Range<usize>,
        after: &[&Event],
    ) -> Result<Event> {
        if interop.sync == UserSync::True && direction == Acquire {
            interop.direct3d.finish()?;
        }
        let (mut submission, event) = (Submission::new(&interop.exchange.site), Out::default());
        submission.wait_for(after);
        self.wrapped.submit(direction, objects, &submission, &event)?;
        Ok(event.take(interop.api.extension.enqueue_function(direction))?)
    }

    /// Reads every part through Direct3D, wrapped or not, and compares it with the model.
    pub fn check_direct3d(&self, when: impl Display) -> Result {
        let found = self.resource.read()?;
        for part in &self.description().parts() {
            let is_wrapped = self.objects.iter().any(|object| object.part.index == part.index);
            let note = if is_wrapped { "" } else { "which is not shared, " };
            let what = format_args!("{note}read through Direct3D {when}");
            let (found, expected) = (found.view().slice(part.range()), &self.model[part.range()]);
            self.interop.compare(what, part, found, expected).map_err(|stop| self.blame(stop))?;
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
        self.interop.compare(what, part, found.view(), expected).map_err(|stop| self.blame(stop))
    }

    /// Wrong data is the OpenCL driver's failure only if Direct3D alone keeps such data.
    fn blame(&self, failure: Stop) -> Stop {
        let description = self.description();
        let is_kept = trace::paused(|| -> Result<bool> {
            let (alone, written) = (self.interop.create(description)?, Host::of(&self.model));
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

impl Modelled for Shared<'_> {
    fn count(&self) -> usize {
        self.objects.len()
    }

    fn access(&self) -> Access {
        self.access
    }

    fn object_and_model(&mut self, index: usize) -> (&exchange::Object, &mut [u8]) {
        let object = &self.wrapped.objects[index];
        (object, &mut self.model[object.part.range()])
    }

    fn noise(&self, bytes: usize, bits: Bits) -> Host<u8> {
        self.interop.noise(bytes, bits)
    }

    fn acquire(&mut self, objects: Range<usize>) -> Result {
        self.synchronise(Acquire, objects)
    }

    fn release(&mut self, objects: Range<usize>) -> Result {
        self.synchronise(Release, objects)
    }

    fn compare_object(
        &self,
        index: usize,
        what: &str,
        found: &Host<u8>,
        expected: &[u8],
    ) -> Result {
        self.compare(what, &self.objects[index].part, found, expected)
    }
}

fn check_command_type(interop: &Interop<'_>, direction: Direction, event: &Event) -> Result {
    let (t, extension) = (interop.t, interop.api.extension);
    let expected =
        if direction == Acquire { extension.acquire_command } else { extension.release_command };
    let found = event.info(named!(CL_EVENT_COMMAND_TYPE))?;
    let allowed = Allowed::exactly(expected.value);
    let check =
        || expect_constant(t, "CL_EVENT_COMMAND_TYPE", constants::COMMAND_TYPE, &found, allowed);
    t.go_on(t.under(&COMMAND_TYPE.of(interop.api), check))
}

/// What has to be right before any command may touch the object.
fn check_shape(interop: &Interop<'_>, memory: &Mem, part: &Part) -> Result {
    let (t, image, [width, height, depth]) = (interop.t, ImageInfo(memory), part.rows.size);
    if part.kind == Kind::Buffer {
        // A size that is too large does no harm here. `query.mem_size` fails for it.
        let enough = Allowed::between(width, usize::MAX);
        return t.expect("CL_MEM_SIZE", &memory.info(named!(CL_MEM_SIZE))?, enough);
    }
    expect_constants(
        t,
        format_args!("CL_IMAGE_FORMAT of {part}"),
        constants::IMAGE_FORMAT,
        &image.info_list(named!(CL_IMAGE_FORMAT))?,
        &part.format.values(),
    )?;
    for (query, size) in [
        (named!(CL_IMAGE_ELEMENT_SIZE), part.rows.pixel_bytes),
        (named!(CL_IMAGE_WIDTH), width),
        (named!(CL_IMAGE_HEIGHT), height),
        (named!(CL_IMAGE_DEPTH), if part.kind == Kind::Texture3d { depth } else { 0 }),
    ] {
        t.expect(
            format_args!("{} of {part}", query.name),
            &image.info(query)?,
            Allowed::exactly(size),
        )?;
    }
    Ok(())
}
