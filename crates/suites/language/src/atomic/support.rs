//! The optional parts of atomics, as the host and a kernel each learn of them.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{self, Device, Info, Version, named, trace};
use harness::oracle::Type;
use harness::{Feature, Requirement, Result, Stop, Test};

/// Before 3.0 there is no query, and a device has every order and scope.
fn is_capable(
    (device, version): (&Device, Version),
    query: Named<cl_device_info>,
    capability: cl_bitfield,
    feature: &'static str,
) -> cl::Result<bool> {
    Ok(Requirement::LanguageFeature(feature).is_met_by(device)?
        && (version < Version(3, 0) || device.get::<cl_bitfield>(query)? & capability != 0))
}

macro_rules! capabilities {
    ($($constant:ident: $name:literal, $query:ident, $capability:ident, $feature:literal;)*) => {$(
        pub const $constant: Requirement = Requirement::Feature(&Feature {
            name: $name,
            is_there: |device, version| {
                is_capable((device, version), named!($query), $capability, $feature)
            },
        });
    )*};
}

capabilities! {
    ACQ_REL: "atomics that acquire and release", CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES,
        CL_DEVICE_ATOMIC_ORDER_ACQ_REL, "__opencl_c_atomic_order_acq_rel";
    SEQ_CST: "sequentially consistent atomics", CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES,
        CL_DEVICE_ATOMIC_ORDER_SEQ_CST, "__opencl_c_atomic_order_seq_cst";
    DEVICE: "atomics of device scope", CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES,
        CL_DEVICE_ATOMIC_SCOPE_DEVICE, "__opencl_c_atomic_scope_device";
    ALL_DEVICES: "atomics whose scope is all devices", CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES,
        CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES, "__opencl_c_atomic_scope_all_devices";
    SEQ_CST_FENCES: "sequentially consistent fences", CL_DEVICE_ATOMIC_FENCE_CAPABILITIES,
        CL_DEVICE_ATOMIC_ORDER_SEQ_CST, "__opencl_c_atomic_order_seq_cst";
    DEVICE_FENCES: "fences of device scope", CL_DEVICE_ATOMIC_FENCE_CAPABILITIES,
        CL_DEVICE_ATOMIC_SCOPE_DEVICE, "__opencl_c_atomic_scope_device";
    ALL_DEVICES_FENCES: "fences whose scope is all devices", CL_DEVICE_ATOMIC_FENCE_CAPABILITIES,
        CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES, "__opencl_c_atomic_scope_all_devices";
}

pub const SUB_GROUPS: Requirement = Requirement::Feature(&Feature {
    name: "sub-groups in OpenCL C",
    is_there: |device, version| {
        Ok(device.has_extension("cl_khr_subgroups")?
            || version >= Version(3, 0)
                && Requirement::LanguageFeature("__opencl_c_subgroups").is_met_by(device)?)
    },
});

pub const GENERIC: Requirement = Requirement::LanguageFeature("__opencl_c_generic_address_space");
pub const VARIABLES: Requirement =
    Requirement::LanguageFeature("__opencl_c_program_scope_global_variables");

/// The kinds of function in `cl_ext_float_atomics`, in the order of their bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatKind {
    LoadStore,
    Add,
    MinMax,
}

/// Something that a call needs, in a kernel whose other calls may not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// With the macro that is then defined.
    Has(Requirement, &'static str),
    Float {
        ty: Type,
        kind: FloatKind,
        is_local: bool,
    },
}

impl Need {
    fn macro_name(self) -> String {
        match self {
            Need::Has(_, name) => name.into(),
            Need::Float { ty, kind, is_local } => {
                let space = if is_local { "local" } else { "global" };
                let kind = ["load_store", "add", "min_max"][kind as usize];
                format!("__opencl_c_ext_fp{}_{space}_atomic_{kind}", ty.bits())
            }
        }
    }

    fn is_met(self, t: &Test<'_>) -> Result<bool> {
        match self {
            Need::Has(requirement, _) => t.has(requirement),
            Need::Float { ty, kind, is_local } => {
                // CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT and its kin, which headers may lack.
                let query = match ty {
                    Type::Float => named!(0x4231),
                    Type::Double => named!(0x4232),
                    _ => named!(0x4233),
                };
                let ask = || t.device.get::<cl_bitfield>(query);
                let bit = kind as u32 + if is_local { 16 } else { 0 };
                Ok(trace::paused(ask).or_else(|_| ask())? & (1 << bit) != 0)
            }
        }
    }
}

/// `text`, for a compiler that meets the needs.
pub fn guarded(needs: &[Need], text: &str) -> String {
    let tests = needs.iter().map(|need| format!(" && defined({})", need.macro_name()));
    format!("#if 1{}\n{text}\n#endif\n", tests.collect::<String>())
}

/// Those of `all` that the device can run, each with its index. With none, the case skips.
pub fn supported<T>(
    t: &Test<'_>,
    all: impl IntoIterator<Item = T>,
    needs: impl Fn(&T) -> Vec<Need>,
) -> Result<Vec<(u32, T)>> {
    let (mut kept, mut lacking) = (Vec::new(), None);
    'all: for (index, each) in (0..).zip(all) {
        for need in needs(&each) {
            if !need.is_met(t)? {
                lacking.get_or_insert(need);
                continue 'all;
            }
        }
        kept.push((index, each));
    }
    match lacking.filter(|_| kept.is_empty()) {
        Some(Need::Has(requirement, _)) => {
            Err(Stop::Skip(format!("the device lacks {requirement}")))
        }
        Some(float) => Err(Stop::Skip(format!("the device lacks {}", float.macro_name()))),
        None => Ok(kept),
    }
}
