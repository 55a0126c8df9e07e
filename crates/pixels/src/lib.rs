//! What the right answer is for images: pixel formats and sampling.
//!
//! Positions and sizes have three entries, in the order of the API's origins and regions: the
//! layer of a 1D array is the second, and that of a 2D array the third.

mod channel;
mod format;
mod pattern;
mod region;
pub mod sampler;
pub mod table;
mod texels;

pub use channel::{Channel, Encoding, Role, linear_to_srgb, srgb_to_linear};
pub use format::{Colour, Expected, Format, Stored};
pub use pattern::Pattern;
pub use region::Region;
pub use table::{DataType, Order};
pub use texels::Texels;
