//! Finding the device to test. These functions load the driver into the calling process.

use std::env;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cl::arg::Arg;
use cl::sys::*;
use cl::{Device, Info, Platform, named};
use serde::{Deserialize, Serialize};

use crate::named_drivers::{self, ADVICE};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Choice {
    /// Where the user has made none.
    First,
    Index(usize),
    /// Part of the name of the device or of its platform, in either case.
    Name(String),
    /// As the Khronos suite chooses: the `index`-th device of one type on one platform.
    OfPlatform {
        platform: usize,
        kind: cl_device_type,
        index: usize,
    },
    /// The device of an earlier run, wherever it is now listed and whatever its driver's version.
    Like(report::Device),
}

impl Choice {
    /// From the text of `--device`, else from the Khronos suite's variables, else the first device.
    pub fn new(option: Option<&str>) -> Result<Choice> {
        match option {
            Some(text) => {
                Ok(text.parse().map_or_else(|_| Choice::Name(text.into()), Choice::Index))
            }
            None => Choice::of_khronos(None, None, None),
        }
    }

    fn is_deliberate(&self) -> bool {
        !matches!(self, Choice::First)
    }

    /// What is not given comes from the Khronos suite's variables.
    pub fn of_khronos(
        platform: Option<usize>,
        kind: Option<cl_device_type>,
        index: Option<usize>,
    ) -> Result<Choice> {
        let variable = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
        let number = |name: &str| {
            variable(name)
                .map(|text| {
                    text.parse().with_context(|| format!("{name} is {text:?}, not an index"))
                })
                .transpose()
        };
        let kind =
            kind.or(variable("CL_DEVICE_TYPE").map(|text| device_type(&text)).transpose()?);
        let platform = platform.or(number("CL_PLATFORM_INDEX")?);
        Ok(match (platform, kind, index.or(number("CL_DEVICE_INDEX")?)) {
            (None, None, None) => Choice::First,
            (platform, kind, index) => Choice::OfPlatform {
                platform: platform.unwrap_or(0),
                kind: kind.unwrap_or(CL_DEVICE_TYPE_ALL),
                index: index.unwrap_or(0),
            },
        })
    }
}

pub const DEVICE_TYPES: [(&str, cl_device_type); 4] = [
    ("cpu", CL_DEVICE_TYPE_CPU),
    ("gpu", CL_DEVICE_TYPE_GPU),
    ("accelerator", CL_DEVICE_TYPE_ACCELERATOR),
    ("custom", CL_DEVICE_TYPE_CUSTOM),
];

/// From a word such as `gpu` or `CL_DEVICE_TYPE_GPU`.
pub fn device_type(text: &str) -> Result<cl_device_type> {
    let word = text.strip_prefix("CL_DEVICE_TYPE_").unwrap_or(text).to_lowercase();
    let mut known = DEVICE_TYPES
        .into_iter()
        .chain([("default", CL_DEVICE_TYPE_DEFAULT), ("all", CL_DEVICE_TYPE_ALL)]);
    let found = known.find(|(name, _)| *name == word).map(|(_, kind)| kind);
    found.ok_or_else(|| {
        anyhow!("CL_DEVICE_TYPE is {text:?}; use cpu, gpu, accelerator, custom or default")
    })
}

pub struct Found {
    pub device: Device,
    pub identity: report::Device,
    pub(crate) platform: cl_platform_id,
}

/// The devices of every platform, and a line for each platform that has none to give.
pub struct Listing {
    pub devices: Vec<Found>,
    pub empty_platforms: Vec<String>,
}

/// Loads `library`, or the system's ICD loader, and lists devices of every type. Fails if there is none.
pub fn list(library: Option<&Path>) -> Result<Listing> {
    let loaded = library.map_or_else(cl::load_system, |path| cl::load(path.as_os_str()));
    loaded.context(match library {
        Some(_) => "--opencl-library is of no use",
        None => "no OpenCL driver: install an ICD loader and a driver, or use --opencl-library",
    })?;
    let mut listing = Listing { devices: Vec::new(), empty_platforms: Vec::new() };
    for platform in Platform::all().context("cannot list the OpenCL platforms")? {
        let name =
            platform.text(named!(CL_PLATFORM_NAME)).unwrap_or_else(|error| error.to_string());
        match identify_all(&platform, &name, listing.devices.len()) {
            Ok(devices) if devices.is_empty() => {
                listing.empty_platforms.push(format!("platform {name} has no device"))
            }
            Ok(devices) => listing.devices.extend(devices),
            Err(error) => {
                listing.empty_platforms.push(format!("platform {name} cannot be used: {error}"))
            }
        }
    }
    if listing.devices.is_empty() {
        ensure!(
            !listing.empty_platforms.is_empty(),
            "no OpenCL driver: the library lists no platform; install one, or name one. {ADVICE}."
        );
        bail!("no OpenCL device: {}", listing.empty_platforms.join("; "));
    }
    Ok(listing)
}

fn identify_all(
    platform: &Platform,
    platform_name: &str,
    first_index: usize,
) -> cl::Result<Vec<Found>> {
    let mut devices = platform.devices(CL_DEVICE_TYPE_ALL)?;
    // "All" leaves custom devices out, and drivers before 1.2 do not know the type.
    for custom in platform.devices(CL_DEVICE_TYPE_CUSTOM).unwrap_or_default() {
        if !devices.contains(&custom) {
            devices.push(custom);
        }
    }
    // The cases of these queries then fail, and the others can still run.
    let label = |device: &Device, query| match device.text(query) {
        Err(absurd @ cl::Error::Absurd { .. }) => Ok(absurd.to_string()),
        other => other,
    };
    let identify = |(index, device): (usize, Device)| {
        let identity = report::Device {
            index,
            platform: platform_name.into(),
            name: label(&device, named!(CL_DEVICE_NAME))?,
            version: device.text(named!(CL_DEVICE_VERSION))?,
            driver: label(&device, named!(CL_DRIVER_VERSION))?,
        };
        Ok(Found { device, identity, platform: Arg::raw(&platform) })
    };
    (first_index..).zip(devices).map(identify).collect()
}

pub(crate) fn open(library: Option<&Path>, choice: &Choice) -> Result<Found> {
    let mut devices = list(library)?.devices;
    let matching = |test: &dyn Fn(&Found) -> bool| {
        (0..devices.len()).filter(|index| test(&devices[*index])).collect()
    };
    let (wanted, matches): (String, Vec<usize>) = match choice {
        Choice::First => ("index 0".into(), matching(&|found| found.identity.index == 0)),
        Choice::Index(index) => {
            (format!("index {index}"), matching(&|found| found.identity.index == *index))
        }
        Choice::Name(part) => {
            let holds = |name: &str| name.to_lowercase().contains(&part.to_lowercase());
            (
                format!("{part:?}"),
                matching(&|found| holds(&found.identity.name) || holds(&found.identity.platform)),
            )
        }
        Choice::OfPlatform { platform, kind, index } => {
            let listed = Platform::all()?
                .get(*platform)
                .map(|platform| platform.devices(*kind))
                .transpose()?;
            let device = listed.and_then(|listed| listed.get(*index).copied());
            let wanted = "CL_PLATFORM_INDEX, CL_DEVICE_TYPE and CL_DEVICE_INDEX".into();
            (wanted, matching(&|found| Some(found.device) == device))
        }
        Choice::Like(earlier) => {
            let alike: Vec<usize> = matching(&|found| {
                (&found.identity.platform, &found.identity.name)
                    == (&earlier.platform, &earlier.name)
            });
            (
                format!("{} of {}", earlier.name, earlier.platform),
                if alike.contains(&earlier.index) { vec![earlier.index] } else { alike },
            )
        }
    };
    if let [index] = matches[..] {
        named_drivers::check(library, &devices, &devices[index], choice.is_deliberate())?;
        return Ok(devices.swap_remove(index));
    }
    let listed: String = devices.iter().map(|found| format!("\n  {}", found.identity)).collect();
    let how_many =
        if matches.is_empty() { "no device matches" } else { "more than one device matches" };
    bail!("{how_many} {wanted}; choose with --device:{listed}")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A new worker, and a rerun command, name their device by its index.
    #[test]
    fn the_index_0_is_a_deliberate_choice() {
        assert!(Choice::new(Some("0")).unwrap().is_deliberate());
        assert!(!Choice::First.is_deliberate());
    }
}
