//! The result format, and everything rendered from it. `docs/results.md` describes the files.

pub mod csv;
pub mod diff;
mod entry;
mod expectations;
mod facts;
mod folder;
pub mod html;
pub mod junit;
mod lines;
mod result;
mod run;
pub mod text;

pub use expectations::{Baseline, Expectations, Listed, Patterns};
pub use folder::Folder;
pub use result::{
    Attempt, CaseResult, PartResult, Picture, RangeError, Status, Verdict, WorstError,
};
pub use run::{Device, FORMAT, Manifest, Planned, Run, Settings};
