//! The one body of every case whose operation works lane by lane.
//!
//! An [`Operation`] says what is computed, by which model, and on how many inputs. This module writes
//! its kernels, makes its inputs, runs every width and has the oracle judge the results.

mod aids;
mod blocks;
mod constants;
mod findings;
mod inputs;
mod judging;
mod kernels;
mod memory;
mod operation;
mod reuse;
mod rig;
mod run;
#[cfg(test)]
mod soundness;
pub mod specials;
mod symbol;
mod variant;

pub use inputs::mix;
pub use kernels::{Form, WIDTHS, suffix};
pub(crate) use operation::shared_aim;
pub use operation::{KHRONOS_DEMANDS, Operation};
