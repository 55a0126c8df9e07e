//! The optional parts of floating point.

use cl::sys::*;
use cl::{Info, named, trace};
use oracle::model::{Arithmetic, Profile};
use oracle::{Scalar, f16};

use crate::{Requirement, Result, Stop, Test};

#[derive(Clone, Copy, Debug)]
pub struct FloatSupport {
    /// If not, the device may flush them to zero.
    pub subnormals: bool,
    pub infinities_and_nans: bool,
    /// If not, the default rounding is toward zero.
    pub rounds_to_nearest: bool,
}

impl Test<'_> {
    /// What the device promises for `T`. Nothing is missing from an integer type.
    pub fn float_support<T: Scalar>(&self) -> Result<FloatSupport> {
        let config: cl_device_fp_config = match T::NAME {
            "half" => self.device.get(named!(CL_DEVICE_HALF_FP_CONFIG))?,
            "float" => self.device.get(named!(CL_DEVICE_SINGLE_FP_CONFIG))?,
            "double" => self.device.get(named!(CL_DEVICE_DOUBLE_FP_CONFIG))?,
            _ => CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST,
        };
        Ok(FloatSupport {
            subnormals: config & CL_FP_DENORM != 0,
            infinities_and_nans: config & CL_FP_INF_NAN != 0,
            rounds_to_nearest: config & CL_FP_ROUND_TO_NEAREST != 0,
        })
    }

    /// What the models of numeric operations depend on. A device gets only the allowances that its
    /// profile has, whatever it says of itself.
    pub fn profile(&self) -> Result<Profile> {
        let arithmetic = |support: FloatSupport, may_lack: bool| Arithmetic {
            flushes: !support.subnormals,
            truncates: may_lack && !support.rounds_to_nearest,
            lacks_infinity_and_nan: may_lack && !support.infinities_and_nans,
        };
        let ask = || {
            let is_embedded = self.is_embedded()?;
            let half = match self.has(Requirement::Extension("cl_khr_fp16"))? {
                true => arithmetic(self.float_support::<f16>()?, true),
                false => Arithmetic::default(),
            };
            let float = arithmetic(self.float_support::<f32>()?, is_embedded);
            Ok(Profile { is_embedded, half, float, double: Arithmetic::default() })
        };
        // A query belongs in a reproducer only if it is the fault.
        trace::paused(ask).or_else(|_: Stop| ask())
    }
}
