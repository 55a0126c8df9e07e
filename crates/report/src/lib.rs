//! The result format, and everything rendered from it. `docs/results.md` describes the files.

pub mod csv;
pub mod deqp;
pub mod diff;
mod entry;
mod expectations;
mod facts;
mod folder;
pub mod html;
pub mod junit;
pub mod lines;
mod merge;
mod result;
mod run;
pub mod text;

pub use expectations::{Baseline, Expectations, Listed, Patterns};
pub use folder::Folder;
pub use merge::merge;
pub use result::{
    Attempt, CaseResult, PartResult, Picture, RangeError, Status, Verdict, WorstError,
};
pub use run::{Device, FORMAT, Manifest, Planned, Run, Settings};
