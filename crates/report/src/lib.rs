//! The result format, and everything rendered from it. `docs/results.md` describes the files.

mod baseline;
pub mod causes;
pub mod csv;
pub mod deqp;
pub mod diff;
mod entry;
mod expectations;
mod facts;
mod folder;
pub mod html;
mod judging;
pub mod junit;
pub mod khronos;
pub mod lines;
mod merge;
mod patterns;
mod rerun;
mod result;
mod run;
pub mod summary;
pub mod text;
mod update;
mod way;

pub use baseline::{Baseline, Listed};
pub use expectations::Expectations;
pub use folder::Folder;
pub use judging::Extent;
pub use merge::{Merged, merge};
pub use patterns::Patterns;
pub use result::{
    Attempt, CaseResult, ComesBack, EXIT, PartResult, Picture, RangeError, Reach, Status, Verdict,
    WorstError,
};
pub use run::{Device, FORMAT, LeftOut, Manifest, Planned, Run, Settings, Stoppage};
pub use update::update;
