//! A context of a case's own, with one device or several, and a queue on each.

use harness::cl::arg::{Handles, Named, Null};
use harness::cl::sys::*;
use harness::cl::trace::{self, Variable};
use harness::cl::{self, Context, Created, Device, Host, Info, Made, Queue, call, create, named};
use harness::{Requirement, Result, Stop, Test};

use super::tracked::Site;

/// More devices would add time, and no new path.
const MOST_DEVICES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Members {
    Alone,
    SubDevices,
    AffinityDomains,
    /// The device, and others of its platform.
    Peers,
}

pub const MEMBERS: [(&str, Members); 4] = [
    ("one_device", Members::Alone),
    ("sub_devices", Members::SubDevices),
    ("affinity_domains", Members::AffinityDomains),
    ("several_devices", Members::Peers),
];

/// A reference to a sub-device.
struct Part(Device);

impl Drop for Part {
    fn drop(&mut self) {
        // SAFETY: this is the reference that partitioning gave.
        let _ = unsafe { call!(clReleaseDevice(&self.0)) };
    }
}

pub struct Team {
    /// One for each device, and two for a device that is alone.
    pub queues: Vec<Queue>,
    pub context: Context,
    pub devices: Vec<Device>,
    _parts: Vec<Part>,
}

impl Team {
    /// Skips unless there are such members that meet `needs`.
    pub fn of(t: &Test<'_>, members: Members, needs: &[Requirement]) -> Result<Team> {
        let parts = match members {
            Members::Alone | Members::Peers => Vec::new(),
            Members::SubDevices | Members::AffinityDomains => partition(t, members)?,
        };
        let mut devices: Vec<Device> = parts.iter().map(|part| part.0).collect();
        if parts.is_empty() {
            devices.push(*t.device);
        }
        if members == Members::Peers {
            let meets = |peer: &Device| needs.iter().all(|need| need.is_met_by(peer) == Ok(true));
            devices.extend(peers(t)?.into_iter().filter(|peer| trace::paused(|| meets(peer))));
            if devices.len() == 1 {
                return Err(Stop::Skip("the platform lacks a second such device".into()));
            }
        }
        devices.truncate(MOST_DEVICES);
        Ok(Team { _parts: parts, ..Team::with(devices)? })
    }

    pub fn with(devices: Vec<Device>) -> Result<Team> {
        let list = Handles::of(&devices.iter().collect::<Vec<&Device>>());
        // SAFETY: the count is that of the list, and there is no callback.
        let context: Context =
            unsafe { create!(clCreateContext(Null, list.count(), &list, Null, Null)) }?;
        let owners = devices.iter().cycle().take(devices.len().max(2));
        let queues = owners.map(|device| context.queue(device, named!(0)));
        let queues = queues.collect::<cl::Result<Vec<Queue>>>()?;
        Ok(Team { queues, context, devices, _parts: Vec::new() })
    }

    pub(super) fn site<'a>(&'a self, t: &'a Test<'a>, queue: usize) -> Site<'a> {
        Site { t, context: &self.context, queue: &self.queues[queue % self.queues.len()] }
    }

    /// A multiple of what each device asks of the origin of a sub-buffer.
    pub fn alignment(&self) -> Result<usize> {
        self.devices.iter().try_fold(1, |most, device| Ok(alignment_of(device)?.max(most)))
    }
}

/// What the origin of a sub-buffer must be a multiple of.
pub fn alignment_of(device: &Device) -> Result<usize> {
    let bits: cl_uint =
        trace::unless_at_fault(|| device.get(named!(CL_DEVICE_MEM_BASE_ADDR_ALIGN)))?;
    Ok(bits as usize / 8)
}

/// Gives each listed device a variable of its own in a recording.
fn adopt(listed: &Host<usize>) -> Vec<Device> {
    let device = |(index, raw): (usize, &usize)| {
        let (variable, place) = (Variable::new("member"), listed.view().place());
        trace::statement(|| {
            format!("cl_device_id {variable} = ((cl_device_id *)({place}))[{index}];")
        });
        // SAFETY: the driver listed it as a device.
        unsafe { Device::adopt(Made { raw: *raw as cl_device_id, variable }) }
    };
    listed.values().iter().enumerate().map(device).collect()
}

/// The other devices of the platform that are available and run OpenCL C.
pub fn peers(t: &Test<'_>) -> Result<Vec<Device>> {
    let platform: usize = trace::unless_at_fault(|| t.device.get(named!(CL_DEVICE_PLATFORM)))?;
    let platform = cl::arg::Spelled(platform as cl_platform_id, "platform".into());
    let (all, mut count) = (named!(CL_DEVICE_TYPE_ALL), Host::<cl_uint>::of(&[0]));
    // SAFETY: only the count is asked for.
    unsafe { call!(clGetDeviceIDs(platform.clone(), all, 0, Null, count.pointer())) }?;
    let count = cl::plausible::count("clGetDeviceIDs", &count)?;
    let mut listed: Host<usize> = Host::new(count as usize);
    // SAFETY: there is room for that many.
    unsafe { call!(clGetDeviceIDs(platform, all, count, listed.pointer(), Null)) }?;
    let is_available = |device: &Device| {
        trace::unless_at_fault(|| device.get::<cl_bool>(named!(CL_DEVICE_AVAILABLE))) == Ok(CL_TRUE)
    };
    Ok(adopt(&listed).into_iter().filter(|peer| peer != t.device && is_available(peer)).collect())
}

fn partition(t: &Test<'_>, members: Members) -> Result<Vec<Part>> {
    let get = |query: Named<cl_uint>| trace::unless_at_fault(|| t.device.get::<cl_uint>(query));
    let units = get(named!(CL_DEVICE_MAX_COMPUTE_UNITS))?;
    let most = get(named!(CL_DEVICE_PARTITION_MAX_SUB_DEVICES))?;
    let (scheme, value) = match members {
        Members::SubDevices => (named!(CL_DEVICE_PARTITION_EQUALLY), u64::from(units / 2)),
        _ => (
            named!(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN),
            CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE,
        ),
    };
    let lack = || Stop::Skip(format!("the device cannot be split by {}", scheme.name));
    let schemes =
        trace::paused(|| t.device.info_list::<isize>(named!(CL_DEVICE_PARTITION_PROPERTIES)))?;
    if most < 2 || units < 2 || !schemes.values().contains(&scheme.value) {
        return Err(lack());
    }
    let properties: &[isize] = &[scheme.value, value as isize, 0];
    let mut count = Host::<cl_uint>::of(&[0]);
    // SAFETY: only the count is asked for.
    match unsafe { call!(clCreateSubDevices(t.device, properties, 0, Null, count.pointer())) } {
        Err(error) if error.code() == Some(CL_DEVICE_PARTITION_FAILED) => return Err(lack()),
        other => other?,
    }
    let count = cl::plausible::count("clCreateSubDevices", &count)?;
    let mut listed: Host<usize> = Host::new(count as usize);
    // SAFETY: there is room for that many.
    unsafe { call!(clCreateSubDevices(t.device, properties, count, listed.pointer(), Null)) }?;
    Ok(adopt(&listed).into_iter().map(Part).collect())
}
