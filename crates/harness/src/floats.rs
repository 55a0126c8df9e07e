//! The optional parts of floating point.

use cl::sys::*;
use cl::{Info, named};
use oracle::Scalar;

use crate::{Result, Test};

#[derive(Clone, Copy, Debug)]
pub struct FloatSupport {
    /// If not, the device may flush them to zero.
    pub subnormals: bool,
    pub infinities_and_nans: bool,
}

impl Test<'_> {
    /// What the device promises for `T`. Nothing is missing from an integer type.
    pub fn float_support<T: Scalar>(&self) -> Result<FloatSupport> {
        let config: cl_device_fp_config = match T::NAME {
            "half" => self.device.get(named!(CL_DEVICE_HALF_FP_CONFIG))?,
            "float" => self.device.get(named!(CL_DEVICE_SINGLE_FP_CONFIG))?,
            "double" => self.device.get(named!(CL_DEVICE_DOUBLE_FP_CONFIG))?,
            _ => CL_FP_DENORM | CL_FP_INF_NAN,
        };
        Ok(FloatSupport {
            subnormals: config & CL_FP_DENORM != 0,
            infinities_and_nans: config & CL_FP_INF_NAN != 0,
        })
    }
}
