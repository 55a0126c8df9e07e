//! What a device must report before it is given a module.

use harness::cl::Version;
use harness::oracle::Type;
use harness::{Case, Requirement};

use crate::builder::{Builder, module};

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
        let version = Requirement::Spirv(Version(1, minor.into()));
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
