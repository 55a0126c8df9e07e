//! OpenCL's calls that import memory, and that acquire and release it.

use std::ptr;

use fixtures::arguments::{List, handle, memory_flags};
use fixtures::command::Submission;
use fixtures::exchange::{Access, Exchange, Layout, Object, READ_WRITE};
use fixtures::properties::{Item, PropertyList, constant, number, object};
use fixtures::{Site, submit};
use harness::cl::arg::{Arg, Named, Null, Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{
    self, DescriptorArg, Event, ExternalMemoryFunctions, FormatArg, Mem, call, create, named,
};
use harness::{Result, Stop, Test};

use crate::calls::{Description, Resource, Vulkan};
use crate::handles::{LINEAR_IMAGES, MEMORY_HANDLES, MemoryHandle, is_listed};

/// The types that OpenCL imports and Vulkan has the extension for. Skips if there is none.
pub fn memory_handles(t: &Test<'_>) -> Result<Vec<MemoryHandle>> {
    let (vulkan, mut both) = (Vulkan::of(t)?, Vec::new());
    for by in MEMORY_HANDLES {
        both.extend(
            (vulkan.has_extension(by.vulkan_extension) && by.is_imported(t)?).then_some(by),
        );
    }
    match both.is_empty() {
        true => Err(Stop::Skip("OpenCL and Vulkan have no type of memory handle in common".into())),
        false => Ok(both),
    }
}

/// Something of Vulkan's for OpenCL to import, in memory that is local to the device.
pub fn resource(t: &Test<'_>, layout: Layout, by: MemoryHandle) -> Result<Resource> {
    resource_in(t, layout, by, 0)
}

/// Skips if either lacks such an object.
pub fn resource_in(
    t: &Test<'_>,
    layout: Layout,
    by: MemoryHandle,
    memory_type: usize,
) -> Result<Resource> {
    let is_linear = !layout.is_buffer() && is_listed(t, LINEAR_IMAGES, by.opencl);
    let description = Description { layout, by, is_linear, memory_type };
    let is_supported =
        cl::trace::unless_at_fault(|| Exchange::new(t, Site::of(t)?).supports(layout, READ_WRITE));
    match is_supported? {
        true => Resource::new(Vulkan::of(t)?, description),
        false => Err(Stop::Skip(format!("the device lacks {description}"))),
    }
}

pub fn device_list(devices: impl IntoIterator<Item = Pointer>) -> Vec<Item> {
    let name = constant(named!(CL_MEM_DEVICE_HANDLE_LIST_KHR));
    [name].into_iter().chain(devices.into_iter().map(object)).chain([number(0)]).collect()
}

/// The property that imports a new handle of the resource.
pub fn handle_of(resource: &Resource) -> Result<[Item; 2]> {
    Ok([constant(resource.description.by.opencl), resource.export()?])
}

/// The arguments of `clCreateBufferWithProperties` or of `clCreateImageWithProperties`.
pub struct Import {
    pub context: Pointer,
    pub properties: PropertyList,
    pub flags: cl_mem_flags,
    /// Only a buffer has one.
    pub size: Option<usize>,
    pub format: Option<FormatArg>,
    pub descriptor: Option<DescriptorArg>,
    pub host_ptr: Pointer,
}

impl Import {
    pub fn new(site: &Site, resource: &Resource, access: Access) -> Result<Import> {
        Ok(Import::with(PropertyList::of(handle_of(resource)?), site, resource, access))
    }

    pub fn with(
        properties: PropertyList,
        site: &Site,
        resource: &Resource,
        access: Access,
    ) -> Import {
        let layout = resource.description.layout;
        let [width, height, depth, layers] = layout.image_sizes().map(|(_, length)| length);
        let mut descriptor = DescriptorArg::new(layout.kind.value, [width, height, depth], None);
        let fields = &mut descriptor.fields;
        [fields.image_row_pitch, fields.image_slice_pitch] = resource.pitches();
        fields.image_array_size = layers;
        Import {
            context: handle(site.context()),
            properties,
            flags: access.value,
            size: layout.is_buffer().then_some(layout.rows.bytes()),
            format: Some(FormatArg::new(layout.format.order, layout.format.data_type)),
            descriptor: Some(descriptor),
            host_ptr: Pointer::null(),
        }
    }

    pub fn listing(self, site: &Site) -> Import {
        Import { properties: self.properties.and(device_list([handle(&site.device)])), ..self }
    }

    pub fn call(&self) -> cl::Result<Mem> {
        fn or_null<T>(given: Option<impl Arg<*const T>>) -> Spelled<*const T> {
            given.map_or(Spelled(ptr::null(), "NULL".into()), |it| Spelled(it.raw(), it.spell()))
        }
        let (context, list, flags) =
            (self.context.clone(), &self.properties, memory_flags(self.flags));
        let (format, descriptor) =
            (or_null(self.format.as_ref()), or_null(self.descriptor.as_ref()));
        let host_ptr = self.host_ptr.clone();
        // SAFETY: the list ends in a zero, and a host pointer has room for the object.
        unsafe {
            match self.size {
                Some(size) => {
                    create!(clCreateBufferWithProperties(context, list, flags, size, host_ptr))
                }
                None => create!(clCreateImageWithProperties(
                    context, list, flags, format, descriptor, host_ptr
                )),
            }
        }
    }

    /// A valid call, for the resource that the arguments were made of.
    pub fn object(&self, resource: &Resource) -> Result<Object> {
        match self.call() {
            Ok(memory) => Ok(Object { memory, layout: resource.description.layout }),
            Err(error) if error.code().is_some() && has_undefined_layout(resource) => {
                Err(undefined_layout(resource, &format!("the import is refused: {error}")))
            }
            Err(error) => Err(Stop::Refused { error, detail: format!(" for {resource}") }),
        }
    }
}

/// A driver may take such an image to lie in memory in any way.
pub fn has_undefined_layout(resource: &Resource) -> bool {
    !resource.description.layout.is_buffer() && !resource.description.is_linear
}

pub fn undefined_layout(resource: &Resource, seen: &str) -> Stop {
    Stop::Warn(format!(
        "{resource} cannot be shared, as is allowed for a handle type that is not in {}; {seen}",
        LINEAR_IMAGES.name
    ))
}

pub fn import(site: &Site, resource: &Resource) -> Result<Object> {
    Import::new(site, resource, READ_WRITE)?.object(resource)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Acquire,
    Release,
}

impl Operation {
    pub fn name(self) -> &'static str {
        if self == Operation::Acquire { "acquire" } else { "release" }
    }

    pub fn function(self) -> &'static str {
        match self {
            Operation::Acquire => "clEnqueueAcquireExternalMemObjectsKHR",
            Operation::Release => "clEnqueueReleaseExternalMemObjectsKHR",
        }
    }

    pub fn command_type(self) -> Named<cl_command_type> {
        match self {
            Operation::Acquire => named!(CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR),
            Operation::Release => named!(CL_COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR),
        }
    }

    pub fn enqueue_list(
        self,
        functions: &ExternalMemoryFunctions,
        submission: &Submission,
        objects: &List,
    ) -> cl::Result<Event> {
        let (count, array) = (objects.count, &objects.array());
        // SAFETY: the array is null or as long as its count at least, and outlives the call.
        unsafe {
            match self {
                Operation::Acquire => {
                    submit!(submission, functions => clEnqueueAcquireExternalMemObjectsKHR(count, array))
                }
                Operation::Release => {
                    submit!(submission, functions => clEnqueueReleaseExternalMemObjectsKHR(count, array))
                }
            }
        }
    }

    pub fn enqueue(self, site: &Site, objects: &[Object], after: &[&Event]) -> cl::Result<Event> {
        let list = List::of(objects.iter().map(|it| handle(&it.memory)));
        let functions = ExternalMemoryFunctions::of(&site.device)?;
        self.enqueue_list(&functions, &Submission::after(site, after), &list)
    }

    /// In the order of the queue, and with no event asked for.
    pub fn enqueue_plainly(self, site: &Site, objects: &[Object]) -> cl::Result<()> {
        let list = List::of(objects.iter().map(|it| handle(&it.memory)));
        let (functions, queue) = (ExternalMemoryFunctions::of(&site.device)?, site.queue());
        let (count, array) = (list.count, &list.array());
        // SAFETY: the array is as long as its count.
        unsafe {
            match self {
                Operation::Acquire => {
                    call!(functions => clEnqueueAcquireExternalMemObjectsKHR(queue, count, array, 0, Null, Null))
                }
                Operation::Release => {
                    call!(functions => clEnqueueReleaseExternalMemObjectsKHR(queue, count, array, 0, Null, Null))
                }
            }
        }
    }
}
