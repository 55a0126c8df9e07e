//! `clproof devices`.

use std::path::Path;

use anyhow::Result;
use cl::sys::*;
use cl::{Device, Info, named};
use harness::Requirement;
use report::text::{one_line, printable};
use runner::devices::{DEVICE_TYPES, Found, list};

const FEATURES: [Requirement; 12] = [
    Requirement::Compiler,
    Requirement::Images,
    Requirement::Int64,
    Requirement::Extension("cl_khr_fp16"),
    Requirement::Fp64,
    Requirement::WorkGroupCollectives,
    Requirement::NonUniformWorkGroups,
    Requirement::Extension("cl_khr_d3d11_sharing"),
    Requirement::Extension("cl_khr_d3d10_sharing"),
    Requirement::Extension("cl_nv_d3d11_sharing"),
    Requirement::Extension("cl_nv_d3d10_sharing"),
    Requirement::Extension("cl_khr_dx9_media_sharing"),
];

pub fn describe(library: Option<&Path>) -> Result<String> {
    let listing = list(library)?;
    let blocks: Vec<String> =
        listing.devices.iter().map(block).chain(listing.empty_platforms).collect();
    Ok(printable(&blocks.join("\n\n")))
}

/// A query that fails shows its error in place of its answer.
fn block(Found { device, identity, .. }: &Found) -> String {
    let or_error = |answer: cl::Result<String>| answer.unwrap_or_else(|error| format!("({error})"));
    let mut lists: [Vec<String>; 2] = Default::default();
    for feature in FEATURES {
        match feature.is_met_by(device) {
            Ok(is_met) => lists[usize::from(!is_met)].push(feature.to_string()),
            Err(error) => lists[1].push(format!("{feature} ({error})")),
        }
    }
    let extensions = device
        .text(named!(CL_DEVICE_EXTENSIONS))
        .map(|names| names.split_whitespace().collect::<Vec<&str>>().join(" "));
    let rows = [
        ("platform", identity.platform.clone()),
        ("type", or_error(types(device))),
        ("version", identity.version.clone()),
        ("driver", identity.driver.clone()),
        ("profile", or_error(device.text(named!(CL_DEVICE_PROFILE)))),
        ("has", lists[0].join(", ")),
        ("lacks", lists[1].join(", ")),
        ("extensions", or_error(extensions)),
    ];
    rows.iter()
        .fold(format!("{}: {}", identity.index, one_line(&identity.name)), |all, (label, value)| {
            format!("{all}\n  {label:<11}{}", one_line(value))
        })
}

fn types(device: &Device) -> cl::Result<String> {
    let bits: cl_device_type = device.get(named!(CL_DEVICE_TYPE))?;
    Ok(DEVICE_TYPES
        .iter()
        .filter(|(_, kind)| bits & kind != 0)
        .map(|(name, _)| *name)
        .collect::<Vec<&str>>()
        .join(", "))
}
