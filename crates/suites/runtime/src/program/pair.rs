//! Two devices that can share a context.

use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{
    self, Context, Device, Host, Info, Platform, Version, call, create, named, trace,
};
use harness::oracle::Allowed;
use harness::{Requirement, Result};

use super::Site;
use super::call::{List, adopt_listed};
use super::needs::{has_linker, optional};

#[derive(Clone, Copy)]
pub enum Kind {
    Roots,
    SubDevices,
}

impl Kind {
    pub fn needs(self) -> Requirement {
        match self {
            Kind::Roots => {
                optional!("a second device like it", |device, _| Ok(partner(device)?.is_some()))
            }
            Kind::SubDevices => {
                optional!("sub-devices", |device, _| Ok(partition(device)?.is_some()))
            }
        }
    }
}

/// The index and the count of the platform's devices, for another that has the same version and can
/// build.
fn partner(device: &Device) -> cl::Result<Option<(usize, usize)>> {
    let version =
        |device: &Device| device.text(named!(CL_DEVICE_VERSION)).map(|text| Version::parse(&text));
    for platform in Platform::all()? {
        let all = platform.devices(CL_DEVICE_TYPE_ALL)?;
        for (index, other) in all.iter().enumerate().filter(|_| all.contains(device)) {
            if other != device
                && version(other)? == version(device)?
                && other.get::<cl_bool>(named!(CL_DEVICE_AVAILABLE))? != CL_FALSE
                && Requirement::Compiler.is_met_by(other)?
                && has_linker(other)?
            {
                return Ok(Some((index, all.len())));
            }
        }
    }
    Ok(None)
}

/// Properties that make at least two sub-devices.
fn partition(device: &Device) -> cl::Result<Option<Vec<cl_device_partition_property>>> {
    let most: cl_uint = device.get(named!(CL_DEVICE_PARTITION_MAX_SUB_DEVICES))?;
    let units: cl_uint = device.get(named!(CL_DEVICE_MAX_COMPUTE_UNITS))?;
    if most < 2 || units < 2 {
        return Ok(None);
    }
    let ways =
        device.info_list::<cl_device_partition_property>(named!(CL_DEVICE_PARTITION_PROPERTIES))?;
    let candidates = [
        vec![CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0],
        vec![CL_DEVICE_PARTITION_EQUALLY, units as isize / 2, 0],
    ];
    Ok(candidates.into_iter().find(|properties| ways.values().contains(&properties[0])))
}

pub struct Pair {
    /// The first two are the pair; halving an odd number of units may give a third.
    devices: Vec<Device>,
}

impl Pair {
    pub fn new(s: &Site<'_>, kind: Kind) -> Result<Pair> {
        const REQUIRED: &str = "the case requires it";
        let devices = match kind {
            Kind::Roots => {
                let (index, count) = trace::paused(|| partner(s.device))?.expect(REQUIRED);
                let (mut list, all) = (Host::new(count), named!(CL_DEVICE_TYPE_ALL));
                // SAFETY: the list has this room, and the driver fills it with devices.
                unsafe {
                    call!(clGetDeviceIDs(
                        s.platform()?,
                        all,
                        count as cl_uint,
                        list.pointer(),
                        Null
                    ))?;
                    vec![*s.device, adopt_listed(&list, index)]
                }
            }
            Kind::SubDevices => {
                let properties = trace::paused(|| partition(s.device))?.expect(REQUIRED);
                let (mut list, mut count) = (Host::new(3), Host::<cl_uint>::of(&[0]));
                // SAFETY: as above.
                unsafe {
                    call!(clCreateSubDevices(
                        s.device,
                        &properties[..],
                        3,
                        list.pointer(),
                        count.pointer()
                    ))
                }?;
                s.t.expect("the number of sub-devices", &count, Allowed::between(2, 3))?;
                // SAFETY: the driver has made this many.
                (0..count.values()[0] as usize)
                    .map(|index| unsafe { adopt_listed(&list, index) })
                    .collect()
            }
        };
        Ok(Pair { devices })
    }

    pub fn both(&self) -> [&Device; 2] {
        [&self.devices[0], &self.devices[1]]
    }

    pub fn context(&self) -> Result<Context> {
        let devices = List::of(self.both());
        // SAFETY: the list holds two devices, and there is no callback.
        Ok(unsafe { create!(clCreateContext(Null, 2, devices.as_const(), Null, Null)) }?)
    }
}

impl Drop for Pair {
    fn drop(&mut self) {
        for device in &self.devices {
            // SAFETY: the reference is the pair's own; for a root device the call does nothing.
            let _ = unsafe { call!(clReleaseDevice(device)) };
        }
    }
}
