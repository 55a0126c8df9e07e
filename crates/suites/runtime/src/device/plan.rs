//! The ways in which a device can be partitioned.

use fixtures::constants::PROPERTIES;
use fixtures::devices::{Devices, can_partition, count_sub_devices, has_domain};
use harness::cl::sys::*;
use harness::cl::{self, Device, Host, Info, call, named, trace};
use harness::oracle::Allowed;
use harness::{Result, Stop, Test};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scheme {
    Equally,
    ByCounts,
    ByDomain(cl_device_affinity_domain),
}

pub const NEXT_DOMAIN: Scheme = Scheme::ByDomain(CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE);

fixtures::features! {
    pub EQUALLY "partition into equal parts" |d, _| can_partition(d, CL_DEVICE_PARTITION_EQUALLY);
    pub BY_COUNTS "partition by counts" |d, _| can_partition(d, CL_DEVICE_PARTITION_BY_COUNTS);
    // A device of one compute unit may list them too.
    pub LISTS_EQUALLY "partition into equal parts, even in name"
        |d, _| Ok(listed_schemes(d)?.contains(&CL_DEVICE_PARTITION_EQUALLY));
    pub LISTS_COUNTS "partition by counts, even in name"
        |d, _| Ok(listed_schemes(d)?.contains(&CL_DEVICE_PARTITION_BY_COUNTS));
}

pub fn listed_schemes(device: &Device) -> cl::Result<Vec<cl_device_partition_property>> {
    Ok(device.info_list(named!(CL_DEVICE_PARTITION_PROPERTIES))?.values().to_vec())
}

pub struct Plan {
    pub properties: Vec<cl_device_partition_property>,
    /// The compute units of each sub-device, where they follow from the properties.
    pub units: Option<Vec<usize>>,
}

pub fn units_of(device: &Device) -> cl::Result<usize> {
    Ok(device.get::<cl_uint>(named!(CL_DEVICE_MAX_COMPUTE_UNITS))? as usize)
}

pub fn most_sub_devices(device: &Device) -> cl::Result<usize> {
    Ok(device.get::<cl_uint>(named!(CL_DEVICE_PARTITION_MAX_SUB_DEVICES))? as usize)
}

pub fn equally(units: usize) -> Vec<cl_device_partition_property> {
    vec![CL_DEVICE_PARTITION_EQUALLY, units as isize, 0]
}

pub fn by_counts(counts: &[isize]) -> Vec<cl_device_partition_property> {
    [&[CL_DEVICE_PARTITION_BY_COUNTS], counts, &[CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0]]
        .concat()
}

impl Scheme {
    /// The one with the fewest sub-devices is first. There is none if the device lacks the scheme.
    pub fn plans(self, device: &Device) -> cl::Result<Vec<Plan>> {
        let (units, most) = (units_of(device)?, most_sub_devices(device)?);
        let equal =
            |size: usize| Plan { properties: equally(size), units: Some(vec![size; units / size]) };
        let counted = |sizes: [usize; 2]| Plan {
            properties: by_counts(&sizes.map(|size| size as isize)),
            units: Some(sizes.to_vec()),
        };
        let mut plans: Vec<Plan> = match self {
            _ if units < 2 => Vec::new(),
            Scheme::Equally if can_partition(device, CL_DEVICE_PARTITION_EQUALLY)? => {
                // The second leaves units over.
                let sizes = [units / 2, (units - 1) / 2, 1].into_iter();
                sizes.filter(|size| *size > 0 && units / size <= most).map(equal).collect()
            }
            Scheme::ByCounts if can_partition(device, CL_DEVICE_PARTITION_BY_COUNTS)? => {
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
    /// Skips if there is none.
    pub fn any(device: &Device) -> Result<Plan> {
        for scheme in [Scheme::Equally, Scheme::ByCounts, NEXT_DOMAIN] {
            let plans = trace::paused(|| scheme.plans(device))?;
            if let Some(plan) = plans.into_iter().find(|plan| plan.is_possible(device)) {
                return Ok(plan);
            }
        }
        Err(Stop::Skip("the device cannot be partitioned in two or more".into()))
    }

    /// A device may list an affinity domain, and yet lie within one such domain.
    pub fn is_possible(&self, device: &Device) -> bool {
        let count = || count_sub_devices(device, &self.properties);
        let failed = |error: cl::Error| error.code() == Some(CL_DEVICE_PARTITION_FAILED);
        self.units.is_some() || !trace::paused(count).is_err_and(failed)
    }

    /// Makes the sub-devices, and checks their number.
    pub fn partition(&self, t: &Test<'_>, device: &Device) -> Result<Devices> {
        let what = format!("the number of sub-devices for {}", PROPERTIES.list(&self.properties));
        let allowed = match &self.units {
            Some(units) => Allowed::exactly(units.len() as cl_uint),
            None => Allowed::between(1, most_sub_devices(device)? as cl_uint),
        };
        let counted = count_sub_devices(device, &self.properties)?;
        t.expect(&what, &counted, allowed)?;
        let count = counted.values()[0];
        let (mut listed, mut made) = (Host::<usize>::new(count as usize), Host::<cl_uint>::new(1));
        let (properties, room) = (&self.properties[..], listed.pointer());
        // SAFETY: there is room for `count` devices.
        unsafe { call!(clCreateSubDevices(device, properties, count, room, made.pointer())) }?;
        t.expect_equal(what, &made, &[count])?;
        t.check_host_guards(&listed)?;
        Ok(Devices::adopt(listed.view()))
    }
}
