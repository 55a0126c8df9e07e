//! The three functions that make a queue, and their lists of properties.

use fixtures::arguments::handle;
use fixtures::features;
use fixtures::features::{V2_0, can_enqueue};
use harness::cl::arg::{Arg, Named, Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{
    self, Context, Device, Function, Queue, Version, create, create_found, named, trace,
};
use harness::{Requirement, Test};

features! {
    pub ONLY_HOST_QUEUES OnlyFor "a device without device queues"
        |d, v| Ok(!can_enqueue(d, v, Version(2, 0), CL_DEVICE_QUEUE_SUPPORTED)?);
}

pub const PRIORITIES: Requirement = Requirement::Extension("cl_khr_priority_hints");
pub const THROTTLES: Requirement = Requirement::Extension("cl_khr_throttle_hints");

/// The keys and values of a list of properties, without its closing zero.
pub type List = [Named<cl_queue_properties>];

/// A narrower constant as an entry of such a list.
macro_rules! entry {
    ($constant:ident) => {
        Named { value: $constant as cl_queue_properties, name: stringify!($constant) }
    };
}
pub(super) use entry;

pub const FLAGS: Named<cl_queue_properties> = entry!(CL_QUEUE_PROPERTIES);
pub const SIZE: Named<cl_queue_properties> = entry!(CL_QUEUE_SIZE);
pub const PRIORITY: Named<cl_queue_properties> = named!(CL_QUEUE_PRIORITY_KHR);
pub const THROTTLE: Named<cl_queue_properties> = named!(CL_QUEUE_THROTTLE_KHR);

pub const DEVICE_QUEUE: Named<cl_queue_properties> =
    named!(CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
pub const DEFAULT_QUEUE: Named<cl_queue_properties> = named!(
    CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
);

pub fn value_of(list: &List, key: Named<cl_queue_properties>) -> Option<Named<u64>> {
    list.chunks(2).find(|pair| pair[0].value == key.value).map(|pair| pair[1])
}

/// The list as the driver gets it.
pub fn closed(list: &List) -> Vec<cl_queue_properties> {
    list.iter().map(|entry| entry.value).chain([0]).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryPoint {
    Legacy,
    WithProperties,
    Khr,
}

impl EntryPoint {
    pub fn name(self) -> &'static str {
        match self {
            EntryPoint::Legacy => "legacy",
            EntryPoint::WithProperties => "with_properties",
            EntryPoint::Khr => "khr",
        }
    }

    pub fn function(self) -> &'static str {
        match self {
            EntryPoint::Legacy => "clCreateCommandQueue",
            EntryPoint::WithProperties => "clCreateCommandQueueWithProperties",
            EntryPoint::Khr => "clCreateCommandQueueWithPropertiesKHR",
        }
    }

    pub fn requirement(self) -> Option<Requirement> {
        match self {
            EntryPoint::Legacy => None,
            EntryPoint::WithProperties => Some(V2_0),
            EntryPoint::Khr => Some(Requirement::Extension("cl_khr_create_command_queue")),
        }
    }

    pub fn creator(self, t: &Test<'_>) -> cl::Result<Creator> {
        let name = self.function();
        Ok(match self {
            EntryPoint::Legacy => Creator::Legacy,
            EntryPoint::WithProperties => Creator::with_properties(),
            EntryPoint::Khr => {
                // SAFETY: the extension's function has the signature of the core one.
                Creator::WithProperties(unsafe { t.device.platform()?.function(name) }?)
            }
        })
    }
}

/// An entry point that has been looked up.
pub enum Creator {
    Legacy,
    WithProperties(Function<clCreateCommandQueueWithPropertiesKHR_fn>),
}

impl Creator {
    pub fn with_properties() -> Creator {
        let pointer = cl::table().clCreateCommandQueueWithProperties;
        Creator::WithProperties(Function { name: EntryPoint::WithProperties.function(), pointer })
    }

    pub fn create(&self, context: &Context, device: &Device, list: &List) -> cl::Result<Queue> {
        self.create_from(handle(context), handle(device), Some(list))
    }

    /// A `list` of `None` is null. The legacy call takes only the flags from it.
    pub fn create_from(
        &self,
        context: Pointer,
        device: Pointer,
        list: Option<&List>,
    ) -> cl::Result<Queue> {
        let Creator::WithProperties(function) = self else {
            let flags = list.and_then(|list| value_of(list, FLAGS)).unwrap_or(named!(0));
            // SAFETY: only handles and flags are passed.
            return unsafe { create!(clCreateCommandQueue(context, device, flags)) };
        };
        let values = list.map(closed).unwrap_or_default();
        let names =
            list.into_iter().flat_map(|list| list.iter().map(|entry| entry.name).chain(["0"]));
        let list = Spelled((&values[..]).raw(), trace::c_array("cl_queue_properties", names));
        // SAFETY: the list is null or closed.
        unsafe { create_found!(function, context, device, list) }
    }
}
