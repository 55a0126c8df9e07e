//! What a device has of `cl_ext_float_atomics`.

use harness::cl::sys::cl_bitfield;
use harness::cl::{self, Device, Info, named};
use harness::oracle::Type;
use harness::{Feature, Requirement};

/// In the order of their bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    LoadStore,
    Add,
    MinMax,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatFunctions(pub Type, pub Kind);

impl FloatFunctions {
    /// Whether the device has them in local memory, or else in global memory.
    pub fn are_in(self, device: &Device, is_local: bool) -> cl::Result<bool> {
        // CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT and its kin, which headers may lack.
        let query = match self.0 {
            Type::Float => named!(0x4231),
            Type::Double => named!(0x4232),
            _ => named!(0x4233),
        };
        let bit = self.1 as u32 + if is_local { 16 } else { 0 };
        Ok(device.has_extension("cl_ext_float_atomics")?
            && device.get::<cl_bitfield>(query)? & (1 << bit) != 0)
    }

    /// That the device has them in either memory.
    pub fn requirement(self) -> Requirement {
        macro_rules! features {
            ($($ty:ident $kind:ident $name:literal;)*) => {
                match self {
                    $(FloatFunctions(Type::$ty, Kind::$kind) => &Feature {
                        name: $name,
                        is_there: |device, _| {
                            let functions = FloatFunctions(Type::$ty, Kind::$kind);
                            Ok(functions.are_in(device, false)? || functions.are_in(device, true)?)
                        },
                    },)*
                    _ => unreachable!("{self:?} are not of the extension"),
                }
            };
        }
        Requirement::Feature(features! {
            Half LoadStore "atomic load and store on half";
            Half Add "atomic add on half";
            Float Add "atomic add on float";
            Double Add "atomic add on double";
            Half MinMax "atomic min and max on half";
            Float MinMax "atomic min and max on float";
            Double MinMax "atomic min and max on double";
        })
    }

    pub fn feature(self, is_local: bool) -> String {
        let space = if is_local { "local" } else { "global" };
        let kind = ["load_store", "add", "min_max"][self.1 as usize];
        format!("__opencl_c_ext_fp{}_{space}_atomic_{kind}", self.0.bits())
    }

    /// For `#if`. The extension does not tie its macros to the device's answers, so a compiler that
    /// defines neither is taken to have both.
    pub fn condition(self, is_local: bool) -> String {
        format!("(defined({}) || !defined({}))", self.feature(is_local), self.feature(!is_local))
    }
}
