//! What a device must report before it is given a module.

use harness::cl::sys::*;
use harness::cl::{self, Device, Info, Version, named};
use harness::oracle::Type;
use harness::{Case, Feature, Requirement};

use crate::builder::{Builder, module};

macro_rules! versions {
    ($($minor:literal)*) => {
        [$(Feature {
            name: concat!("SPIR-V 1.", $minor),
            is_there: |device, version| takes(device, version, concat!("SPIR-V_1.", $minor)),
        }),*]
    };
}

static VERSIONS: [Feature; 7] = versions!(0 1 2 3 4 5 6);

fn takes(device: &Device, version: Version, language: &str) -> cl::Result<bool> {
    if version < Version(2, 1) && !device.has_extension("cl_khr_il_program")? {
        return Ok(false);
    }
    Ok(device.text(named!(CL_DEVICE_IL_VERSION))?.split_whitespace().any(|name| name == language))
}

pub fn of_types(types: impl IntoIterator<Item = Type>) -> impl Iterator<Item = Requirement> {
    types.into_iter().filter_map(|ty| Requirement::of_type_named(ty.name()))
}

pub trait Needs {
    /// Adds a module of SPIR-V 1.`minor`, and requires that version.
    fn written(self, minor: u8, write: impl Fn(&Builder) + Send + Sync + 'static) -> Case;

    /// Requires each of these once.
    fn needing(self, requirements: impl IntoIterator<Item = Requirement>) -> Case;
}

impl Needs for Case {
    fn written(self, minor: u8, write: impl Fn(&Builder) + Send + Sync + 'static) -> Case {
        let version = Requirement::Feature(&VERSIONS[usize::from(minor)]);
        self.needing([version]).module(module(minor, write))
    }

    fn needing(mut self, requirements: impl IntoIterator<Item = Requirement>) -> Case {
        for requirement in requirements {
            if !self.requires.contains(&requirement) {
                self.requires.push(requirement);
            }
        }
        self
    }
}
