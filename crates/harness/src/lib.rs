//! What a case is written with. `CONTRIBUTING.md` shows how.
//!
//! A [`Case`] is data and a body. The body gets a [`Test`], through which it makes buffers and
//! kernels and checks what comes back. A [`Session`] runs the cases of a [`Catalog`] on one device.

mod buffer;
mod callbacks;
mod case;
mod catalog;
mod check;
mod excuses;
mod floats;
mod gap;
mod gauge;
mod hold;
mod host_memory;
mod identity;
mod launch;
mod module;
mod modules;
mod offline;
mod outcome;
pub mod patience;
mod printed;
mod programs;
mod recipe;
mod requirement;
mod reuse;
mod rng;
mod session;
mod settings;
mod source;
mod tasks;
mod test;
mod verdict;

pub use buffer::Buffer;
pub use callbacks::Callbacks;
pub use case::{Case, Effort};
pub use catalog::Catalog;
pub use check::expect_guard;
pub use cl;
pub use excuses::Demand;
pub use floats::FloatSupport;
pub use gap::expect_gap;
pub use gauge::GAUGE_SET_UP;
pub use hold::Hold;
pub use host_memory::{ADDRESSABLE, free_on_host};
pub use identity::Listing;
pub use launch::{Argument, LARGEST_GROUP_TRIED, Local, Value, set_arguments};
pub use module::Module;
pub use oracle;
pub use outcome::{FailedCheck, Notice, Outcome, Picture, Result, Status, Stop, WorstError};
pub use printed::{ANY_TEXT, Forms, Printed};
pub use requirement::{Feature, Requirement};
pub use reuse::Reuse;
pub use rng::Rng;
pub use rules;
pub use session::{Assignment, Session};
pub use settings::{Compile, Depth, Settings};
pub use source::{Language, Source};
pub use test::Test;
pub use verdict::only_warns;

/// The revision of `KhronosGroup/OpenCL-Docs` that the cases are written from.
pub const SPECIFICATION: &str = "1fb076bc";
