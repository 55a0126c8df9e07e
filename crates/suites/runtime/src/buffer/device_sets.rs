//! The sets of devices that share a buffer.

use fixtures::Site;
use fixtures::devices::{ANY, Devices, Fit, can_partition};
use harness::cl::sys::*;
use harness::cl::{Info, named, trace};
use harness::rules::prelude::*;
use harness::{Result, Stop, Test};

pub const DIVISIBLE: Rule = Rule {
    id: "buffer.migrate.listed_domain",
    text: "A device can be split by each affinity domain that it lists.",
    section: api("CL_DEVICE_PARTITION_AFFINITY_DOMAIN"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DeviceSet {
    One,
    SubDevices,
    AffinityDomains,
    /// The device, and others of its platform.
    Several,
}

impl DeviceSet {
    /// Its word in names, and its words in a sentence.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            DeviceSet::One => ("one_device", "two queues of the device"),
            DeviceSet::SubDevices => ("sub_devices", "sub-devices"),
            DeviceSet::AffinityDomains => ("affinity_domains", "sub-devices by affinity domain"),
            DeviceSet::Several => ("several_devices", "several devices of the platform"),
        }
    }

    /// At least two queues, in a new context. Skips if there are no such devices.
    pub fn sites(self, t: &Test<'_>, fit: Fit) -> Result<Vec<Site>> {
        let devices = match self {
            DeviceSet::One => None,
            DeviceSet::SubDevices => Some(Devices::sub_devices(t)?),
            DeviceSet::AffinityDomains => Some(affinity_domains(t)?),
            DeviceSet::Several => Some(Devices::with_peers(t, fit)?),
        };
        let mut sites = match &devices {
            Some(devices) => devices.sites()?,
            None => vec![Site::apart(t)?],
        };
        t.keep_alive(devices);
        if let [only] = &sites[..] {
            sites.push(only.on(&only.device)?);
        }
        Ok(sites)
    }
}

/// The sites of each affinity domain that the device lists, with the word for that domain.
pub fn each_domain(t: &Test<'_>, body: impl Fn(&str, &[Site]) -> Result) -> Result {
    let domains = [
        ("numa-", CL_DEVICE_AFFINITY_DOMAIN_NUMA),
        ("l4-", CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE),
        ("l3-", CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE),
        ("l2-", CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE),
        ("l1-", CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE),
    ];
    let listed: cl_device_affinity_domain =
        t.device.get(named!(CL_DEVICE_PARTITION_AFFINITY_DOMAIN))?;
    if domains.iter().all(|(_, domain)| listed & domain == 0) {
        return body("", &DeviceSet::AffinityDomains.sites(t, ANY)?);
    }
    for (word, domain) in domains.into_iter().filter(|(_, domain)| listed & domain != 0) {
        let properties = [CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, domain as isize, 0];
        match t.must_accept(&DIVISIBLE, || Ok(Devices::partition(t.device, &properties)?)) {
            Ok(devices) if devices.is_empty() => t.broke(&DIVISIBLE, "there are no sub-devices"),
            Ok(devices) => {
                let sites = devices.sites()?;
                t.keep_alive(devices);
                body(word, &sites)?;
            }
            Err(stop) => t.go_on(Err(stop))?,
        }
    }
    Ok(())
}

fn affinity_domains(t: &Test<'_>) -> Result<Devices> {
    let scheme = CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN;
    let lack = || Stop::Skip("the device cannot be split by affinity domain".into());
    if !trace::unless_at_fault(|| can_partition(t.device, scheme))? {
        return Err(lack());
    }
    let properties = [scheme, CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE as isize, 0];
    Devices::partition(t.device, &properties).map_err(|error| match error.code() {
        Some(CL_DEVICE_PARTITION_FAILED) => lack(),
        _ => error.into(),
    })
}
