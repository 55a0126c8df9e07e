//! Two devices that can share a context.

use harness::cl::arg::{Handles, Null, Spelled};
use harness::cl::sys::*;
use harness::cl::trace::{self, Variable};
use harness::cl::{self, Context, Created, Device, Host, Info, Made, Version, call, create, named};
use harness::{Feature, Requirement, Result, Test};

pub const TWO_DEVICES: Feature = Feature {
    name: "a second device in its platform, or sub-devices",
    is_there: |device, _| Ok(sibling(device)?.is_some() || can_be_halved(device)?),
};

/// The index in its platform of another device that is fit for the cases, and how many there are.
fn sibling(device: &Device) -> cl::Result<Option<(usize, usize)>> {
    let all = device.platform()?.devices(CL_DEVICE_TYPE_ALL)?;
    for (index, other) in all.iter().enumerate() {
        if other != device
            && other.get::<cl_bool>(named!(CL_DEVICE_AVAILABLE))? != CL_FALSE
            && Requirement::Version(Version(1, 2)).is_met_by(other)?
            && Requirement::Compiler.is_met_by(other)?
        {
            return Ok(Some((index, all.len())));
        }
    }
    Ok(None)
}

fn can_be_halved(device: &Device) -> cl::Result<bool> {
    let ways = device.info_list::<isize>(named!(CL_DEVICE_PARTITION_PROPERTIES))?;
    Ok(ways.values().contains(&CL_DEVICE_PARTITION_BY_COUNTS)
        && device.get::<cl_uint>(named!(CL_DEVICE_PARTITION_MAX_SUB_DEVICES))? >= 2)
}

/// The device under test and a sibling, or else two of its sub-devices.
pub struct TwoDevices(pub [Device; 2]);

impl TwoDevices {
    pub fn find(t: &Test<'_>) -> Result<TwoDevices> {
        if let Some((index, count)) = trace::paused(|| sibling(t.device))? {
            let (platform, mut all) = (t.device.platform()?, Host::new(count));
            let (kind, room) = (named!(CL_DEVICE_TYPE_ALL), count as cl_uint);
            // SAFETY: the block has room for this many.
            unsafe { call!(clGetDeviceIDs(&platform, kind, room, all.pointer(), Null)) }?;
            return Ok(TwoDevices([*t.device, listed(&all, index)]));
        }
        let counts = [CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0];
        let spelling =
            "(cl_device_partition_property[]){CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0}";
        let (counts, mut parts) = (Spelled(counts.as_ptr(), spelling.into()), Host::new(2));
        // SAFETY: the list is closed, and the block has room for two.
        unsafe { call!(clCreateSubDevices(t.device, counts, 2, parts.pointer(), Null)) }?;
        Ok(TwoDevices([listed(&parts, 0), listed(&parts, 1)]))
    }

    pub fn context(&self) -> cl::Result<Context> {
        let both = Handles::of(&self.0.each_ref());
        // SAFETY: the list holds two devices, and there is no callback.
        unsafe { create!(clCreateContext(Null, 2, &both, Null, Null)) }
    }
}

impl Drop for TwoDevices {
    fn drop(&mut self) {
        for device in &self.0 {
            // SAFETY: a sub-device is ours, and for a root device this does nothing.
            let _ = unsafe { call!(clReleaseDevice(device)) };
        }
    }
}

fn listed(list: &Host<usize>, index: usize) -> Device {
    let (variable, place) = (Variable::new("device"), list.view().place());
    trace::statement(|| format!("cl_device_id {variable} = ((cl_device_id *)({place}))[{index}];"));
    // SAFETY: the driver has listed this device.
    unsafe { Device::adopt(Made { raw: list.values()[index] as cl_device_id, variable }) }
}
