//! Rules and failures as data.
//!
//! Every check belongs to a [`Rule`]. A check that does not hold leaves a [`Failure`], which is what
//! reports and stand-ins read; none of them parses a message.

mod failure;
pub mod general;
mod rule;
mod section;

pub use failure::{Failure, Symptom, complaint, merged};
pub use rule::{Binds, Harm, Khronos, Rule};
pub use section::{Section, api, opencl_c, spirv_env, vendor};

/// All that the declaration of a rule needs.
pub mod prelude {
    pub use crate::{Binds, Harm, Khronos, Rule, api, opencl_c, spirv_env};
}
