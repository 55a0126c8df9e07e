//! The three calls that make a queue.

use harness::cl::arg::{Arg, Named, Spelled};
use harness::cl::sys::*;
use harness::cl::{
    self, Context, Device, Function, Queue, Version, create, create_found, named, trace,
};
use harness::{Requirement, Test};

use super::bad_handles::{Handle, handle};

/// The keys and values of a list of properties, without its closing zero.
pub type List = [Named<cl_queue_properties>];

/// A narrower constant as an entry of such a list.
macro_rules! entry {
    ($constant:ident) => {
        Named { value: $constant as cl_queue_properties, name: stringify!($constant) }
    };
}
pub(crate) use entry;

pub const FLAGS: Named<cl_queue_properties> = entry!(CL_QUEUE_PROPERTIES);
pub const SIZE: Named<cl_queue_properties> = entry!(CL_QUEUE_SIZE);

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
pub enum Way {
    Legacy,
    WithProperties,
    Khr,
}

impl Way {
    pub fn name(self) -> &'static str {
        match self {
            Way::Legacy => "legacy",
            Way::WithProperties => "with_properties",
            Way::Khr => "khr",
        }
    }

    pub fn function(self) -> &'static str {
        match self {
            Way::Legacy => "clCreateCommandQueue",
            Way::WithProperties => "clCreateCommandQueueWithProperties",
            Way::Khr => "clCreateCommandQueueWithPropertiesKHR",
        }
    }

    pub fn requirement(self) -> Option<Requirement> {
        match self {
            Way::Legacy => None,
            Way::WithProperties => Some(Requirement::Version(Version(2, 0))),
            Way::Khr => Some(Requirement::Extension("cl_khr_create_command_queue")),
        }
    }

    /// Ask once in a case.
    pub fn maker(self, t: &Test<'_>) -> cl::Result<Maker> {
        let name = self.function();
        Ok(match self {
            Way::Legacy => Maker::Legacy,
            Way::WithProperties => Maker::with_properties(),
            // SAFETY: the extension's function has the signature of the core one.
            Way::Khr => Maker::Listed(unsafe { t.device.platform()?.function(name) }?),
        })
    }
}

pub enum Maker {
    Legacy,
    Listed(Function<clCreateCommandQueueWithPropertiesKHR_fn>),
}

impl Maker {
    pub fn with_properties() -> Maker {
        let pointer = cl::table().clCreateCommandQueueWithProperties;
        Maker::Listed(Function { name: Way::WithProperties.function(), pointer })
    }

    pub fn make(&self, context: &Context, device: &Device, list: &List) -> cl::Result<Queue> {
        self.make_of(handle(context), handle(device), Some(list))
    }

    /// A `list` of `None` is null. The legacy call takes only the flags from it.
    pub fn make_of(
        &self,
        context: Handle,
        device: Handle,
        list: Option<&List>,
    ) -> cl::Result<Queue> {
        let Maker::Listed(function) = self else {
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
