//! The plain objects that queries are asked of.

use std::any::Any;
use std::ffi::CStr;

use fixtures::arguments::handle;
use fixtures::devices::platform_property;
use fixtures::workload::{self, SOURCE};
use harness::cl::arg::{Named, Null, Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{
    Context, Host, ImageFormat, Info, Made, Mem, Program, Queue, create, named, trace,
};
use harness::{Result, Test};

use super::table::{Found, Query, Request, constant};

pub const BUFFER_BYTES: usize = 1001;
pub const IMAGE_SIZE: [usize; 3] = [13, 7, 1];
pub const IMAGE_FORMAT: ImageFormat =
    ImageFormat { order: named!(CL_RGBA), data_type: named!(CL_UNORM_INT16) };
pub const PIXEL_BYTES: usize = 8;
pub const PACKET_BYTES: cl_uint = 12;
pub const PACKETS: cl_uint = 7;
pub const OPTIONS: &CStr = c"-D UNUSED=1 -cl-mad-enable";

pub struct Object {
    pub handle: Pointer,
    pub device: Pointer,
    pub context: Pointer,
    /// An event's queue, or a kernel's program.
    pub parent: Pointer,
    /// Where a program's binary is asked into.
    pub binary: Option<Host<u8>>,
    pub found: Found,
    kept: Vec<Box<dyn Any>>,
}

impl Object {
    pub fn new(t: &Test<'_>, object: impl AsRef<Made> + 'static) -> Object {
        Object {
            handle: handle(&object),
            device: handle(t.device),
            context: handle(t.context),
            parent: Pointer::null(),
            binary: None,
            found: Found::default(),
            kept: vec![Box::new(object)],
        }
    }

    fn child_of(mut self, parent: impl AsRef<Made> + 'static) -> Object {
        self.parent = handle(&parent);
        self.kept.push(Box::new(parent));
        self
    }

    /// It is released after the object, and after what was kept before.
    pub fn keeping(mut self, other: impl Any) -> Object {
        self.kept.push(Box::new(other));
        self
    }

    /// The object itself, which must be a `T`.
    pub fn typed<T: Any>(&self) -> &T {
        self.kept[0].downcast_ref().expect("the row is for this kind of object")
    }

    /// Asks for nothing back.
    pub fn request(&self, name: Named<cl_uint>) -> Request {
        let (object, device) = (self.handle.clone(), self.device.clone());
        Request {
            object,
            device,
            found: self.found,
            name,
            size: constant(0),
            value: Pointer::null(),
            size_ret: Pointer::null().cast_mut(),
        }
    }

    /// Poisoned, but for the one query that reads its buffer.
    pub fn room(&self, query: &Query, bytes: usize) -> Host<u8> {
        let mut room = Host::new(bytes);
        if let (Some(binary), CL_PROGRAM_BINARIES) = (&self.binary, query.name.value) {
            let Spelled(start, spelling) = binary.const_pointer::<u8>();
            trace::paused(|| room.write(0, &(start as usize).to_ne_bytes()));
            trace::statement(|| format!("*(void **)({}) = {spelling};", room.view().place()));
        }
        room
    }
}

pub fn platform(t: &Test<'_>) -> Result<Object> {
    Ok(Object::new(t, t.device.platform()?))
}

pub fn device(t: &Test<'_>) -> Result<Object> {
    Ok(Object::new(t, *t.device))
}

pub fn context(t: &Test<'_>) -> Result<Object> {
    Ok(Object::new(t, Context::new(t.device, &platform_property(t)?)?))
}

pub fn queue(t: &Test<'_>) -> Result<Object> {
    Ok(Object::new(t, t.context.queue(t.device, named!(CL_QUEUE_PROFILING_ENABLE))?))
}

/// In a context where no other case has made a default device queue.
pub fn lone_queue(t: &Test<'_>) -> Result<Object> {
    let context = Context::plain(t.device)?;
    Ok(Object::new(t, context.queue(t.device, named!(0))?).child_of(context))
}

pub fn device_queue_bytes(t: &Test<'_>) -> Result<cl_uint> {
    Ok(t.device.get(named!(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE))?)
}

pub fn device_queue(t: &Test<'_>) -> Result<Object> {
    let context = Context::plain(t.device)?;
    let properties: &[cl_queue_properties] = &[
        CL_QUEUE_PROPERTIES.into(),
        CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
        CL_QUEUE_SIZE.into(),
        device_queue_bytes(t)?.into(),
        0,
    ];
    // SAFETY: the properties end in a zero.
    let queue: Queue =
        unsafe { create!(clCreateCommandQueueWithProperties(&context, t.device, properties)) }?;
    Ok(Object::new(t, queue).child_of(context))
}

pub fn buffer(t: &Test<'_>) -> Result<Object> {
    Ok(Object::new(t, t.context.buffer(named!(CL_MEM_READ_ONLY), BUFFER_BYTES)?))
}

pub fn image(t: &Test<'_>) -> Result<Object> {
    let (flags, kind) = (named!(CL_MEM_READ_ONLY), named!(CL_MEM_OBJECT_IMAGE2D));
    Ok(Object::new(t, t.context.image(flags, kind, IMAGE_FORMAT, IMAGE_SIZE)?))
}

pub fn pipe(t: &Test<'_>) -> Result<Object> {
    // SAFETY: there are no properties.
    let pipe: Mem = unsafe { create!(clCreatePipe(t.context, 0, PACKET_BYTES, PACKETS, Null)) }?;
    Ok(Object::new(t, pipe))
}

pub fn sampler(t: &Test<'_>) -> Result<Object> {
    let (addressing, filter) = (named!(CL_ADDRESS_MIRRORED_REPEAT), named!(CL_FILTER_LINEAR));
    Ok(Object::new(t, t.context.sampler(true, addressing, filter)?))
}

pub fn unbuilt_program(t: &Test<'_>) -> Result<Object> {
    Ok(Object::new(t, Program::from_source(t.context, SOURCE)?))
}

pub fn program(t: &Test<'_>) -> Result<Object> {
    Ok(Object::new(t, workload::build(t.context, OPTIONS)?))
}

pub fn program_with_room(t: &Test<'_>) -> Result<Object> {
    let program = workload::build(t.context, OPTIONS)?;
    let bytes: usize = program.get(named!(CL_PROGRAM_BINARY_SIZES))?;
    Ok(Object { binary: Some(Host::new(bytes)), ..Object::new(t, program) })
}

pub fn kernel(t: &Test<'_>) -> Result<Object> {
    let program = workload::build(t.context, OPTIONS)?;
    Ok(Object::new(t, program.kernel(c"scale")?).child_of(program))
}

/// Of a fill that is complete, on a queue that profiles.
pub fn event(t: &Test<'_>) -> Result<Object> {
    let queue = t.context.queue(t.device, named!(CL_QUEUE_PROFILING_ENABLE))?;
    let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), BUFFER_BYTES)?;
    let event = queue.fill(&buffer, &1u8, 0, BUFFER_BYTES, &[])?;
    event.wait()?;
    Ok(Object::new(t, event).child_of(queue))
}
