//! A context of the device under test and another of its platform.

use harness::cl::arg::{Handles, Null};
use harness::cl::sys::*;
use harness::cl::trace::{self, Variable};
use harness::cl::{self, Context, Created, Device, Host, Made, call, create};
use harness::{Feature, Result, Stop, Test};

/// Whether another device, the second, is fit for a case on the first.
pub type Fit = fn(&Device, &Device) -> cl::Result<bool>;

pub const ANY: Fit = |_, _| Ok(true);

pub static SECOND_DEVICE: Feature = Feature {
    name: "a second device on its platform",
    is_there: |device, _| has_partner(device, ANY),
};

pub fn has_partner(device: &Device, fit: Fit) -> cl::Result<bool> {
    Ok(find_partner(device, fit)?.is_some())
}

/// Its place among the platform's devices.
fn find_partner(device: &Device, fit: Fit) -> cl::Result<Option<usize>> {
    for (index, other) in device.platform()?.devices(CL_DEVICE_TYPE_ALL)?.iter().enumerate() {
        if other != device && fit(device, other)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

pub struct Pair {
    pub context: Context,
    pub other: Device,
}

impl Pair {
    /// The case must require a feature that calls [`has_partner`] with the same `fit`.
    pub fn new(t: &Test<'_>, fit: Fit) -> Result<Pair> {
        let index = trace::paused(|| find_partner(t.device, fit))?
            .ok_or(Stop::Error("the case did not require its second device".into()))?;
        let (platform, mut listed) = (t.device.platform()?, Host::<usize>::new(index + 1));
        let (room, slots) = (index as cl_uint + 1, listed.pointer());
        // SAFETY: the block has room for this many devices.
        unsafe { call!(clGetDeviceIDs(&platform, CL_DEVICE_TYPE_ALL, room, slots, Null)) }?;
        let (variable, slot) = (Variable::new("device"), listed.address(index).1);
        trace::statement(|| format!("cl_device_id {variable} = *(cl_device_id *){slot};"));
        // SAFETY: the driver listed this device, and it has no reference count.
        let other = unsafe { Device::adopt(Made { raw: listed.values()[index] as _, variable }) };
        let devices = Handles::of(&[t.device, &other]);
        // SAFETY: the list holds two devices, and there is no callback.
        let context = unsafe { create!(clCreateContext(Null, 2, &devices, Null, Null)) }?;
        Ok(Pair { context, other })
    }
}
