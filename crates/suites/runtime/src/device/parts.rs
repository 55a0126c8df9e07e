//! Making sub-devices.

use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{self, Device, Host, Info, call, named, trace};
use harness::oracle::Allowed;
use harness::{Result, Stop, Test};

use super::check::devices_in;
use super::features::{can_split, has_domain};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scheme {
    Equally,
    ByCounts,
    ByDomain(cl_device_affinity_domain),
}

pub const NEXT_DOMAIN: Scheme = Scheme::ByDomain(CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE);

/// The properties of a partition, and the compute units of each part where they follow from them.
pub struct Plan {
    pub properties: Vec<cl_device_partition_property>,
    pub units: Option<Vec<usize>>,
}

pub fn units_of(device: &Device) -> cl::Result<usize> {
    Ok(device.get::<cl_uint>(named!(CL_DEVICE_MAX_COMPUTE_UNITS))? as usize)
}

pub fn most_parts(device: &Device) -> cl::Result<usize> {
    Ok(device.get::<cl_uint>(named!(CL_DEVICE_PARTITION_MAX_SUB_DEVICES))? as usize)
}

pub fn by_counts(counts: &[isize]) -> Vec<cl_device_partition_property> {
    [&[CL_DEVICE_PARTITION_BY_COUNTS], counts, &[CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0]]
        .concat()
}

impl Scheme {
    /// The ways to try, the one with the fewest parts first. None if the device lacks the scheme.
    pub fn plans(self, device: &Device) -> cl::Result<Vec<Plan>> {
        let (units, most) = (units_of(device)?, most_parts(device)?);
        let equal = |size: usize| Plan {
            properties: vec![CL_DEVICE_PARTITION_EQUALLY, size as isize, 0],
            units: Some(vec![size; units / size]),
        };
        let counted = |sizes: [usize; 2]| Plan {
            properties: by_counts(&sizes.map(|size| size as isize)),
            units: Some(sizes.to_vec()),
        };
        let mut plans: Vec<Plan> = match self {
            _ if units < 2 => Vec::new(),
            Scheme::Equally if can_split(device, CL_DEVICE_PARTITION_EQUALLY)? => {
                // The second leaves units over.
                let sizes = [units / 2, (units - 1) / 2, 1].into_iter();
                sizes.filter(|size| *size > 0 && units / size <= most).map(equal).collect()
            }
            Scheme::ByCounts if can_split(device, CL_DEVICE_PARTITION_BY_COUNTS)? => {
                [[units - 1, 1], [1, units - 1], [1, 1]].map(counted).into()
            }
            Scheme::ByDomain(domain) if has_domain(device, domain)? => {
                let properties = vec![CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, domain as isize, 0];
                vec![Plan { properties, units: None }]
            }
            _ => Vec::new(),
        };
        plans.dedup_by(|one, other| one.properties == other.properties);
        Ok(plans)
    }
}

impl Plan {
    /// Some way to split a device that has sub-devices.
    pub fn any(device: &Device) -> Result<Plan> {
        for scheme in [Scheme::Equally, Scheme::ByCounts, NEXT_DOMAIN] {
            let plans = trace::paused(|| scheme.plans(device))?;
            if let Some(plan) = plans.into_iter().find(|plan| plan.is_possible(device)) {
                return Ok(plan);
            }
        }
        Err(Stop::Skip("the device lacks two parts to split into".into()))
    }

    /// A device may know a domain, and yet lie within one of them.
    pub fn is_possible(&self, device: &Device) -> bool {
        let failed = |error: cl::Error| error.code() == Some(CL_DEVICE_PARTITION_FAILED);
        self.units.is_some() || !trace::paused(|| self.count(device)).is_err_and(failed)
    }

    pub fn count(&self, device: &Device) -> cl::Result<Host<cl_uint>> {
        let mut count: Host<cl_uint> = Host::new(1);
        // SAFETY: the properties end in a zero, and only the count is asked for.
        unsafe {
            call!(clCreateSubDevices(device, &self.properties[..], 0, Null, count.pointer()))
        }?;
        Ok(count)
    }

    pub fn split(&self, t: &Test<'_>, device: &Device) -> Result<Parts> {
        let what = format!("the number of sub-devices for {:x?}", self.properties);
        let allowed = match &self.units {
            Some(units) => Allowed::exactly(units.len() as cl_uint),
            None => Allowed::between(1, most_parts(device)? as cl_uint),
        };
        let counted = self.count(device)?;
        t.expect(&what, &counted, allowed)?;
        let count = counted.values()[0];
        let (mut slots, mut made) = (Host::<usize>::new(count as usize), Host::<cl_uint>::new(1));
        let (properties, room) = (&self.properties[..], slots.pointer());
        // SAFETY: there is room for `count` devices.
        unsafe { call!(clCreateSubDevices(device, properties, count, room, made.pointer())) }?;
        t.expect_equal(what, &made, &[count])?;
        t.check_host_guards(&slots)?;
        Ok(Parts(devices_in(slots.view())))
    }
}

/// Sub-devices, with one reference to each.
pub struct Parts(pub Vec<Device>);

impl Drop for Parts {
    fn drop(&mut self) {
        for device in &self.0 {
            // SAFETY: this is our own reference.
            let _ = unsafe { call!(clReleaseDevice(device)) };
        }
    }
}
