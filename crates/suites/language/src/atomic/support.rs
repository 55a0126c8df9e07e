//! The optional parts of atomics, as the host and a kernel each learn of them.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{self, Device, Info, Version, named, trace};
use harness::{Feature, Requirement, Result, Stop, Test};

use super::floats::FloatFunctions;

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

/// Something that a call needs, in a kernel whose other calls may not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// With the macro that is then defined.
    Has(Requirement, &'static str),
    Float {
        functions: FloatFunctions,
        is_local: bool,
    },
}

impl Need {
    fn condition(self) -> String {
        match self {
            Need::Has(_, name) => format!("defined({name})"),
            Need::Float { functions, is_local } => functions.condition(is_local),
        }
    }

    /// What the device lacks of it, if anything.
    fn lack(self, t: &Test<'_>) -> Result<Option<String>> {
        Ok(match self {
            Need::Has(requirement, _) => (!t.has(requirement)?).then(|| requirement.to_string()),
            Need::Float { functions, is_local } => {
                let is_there = trace::paused(|| functions.are_in(t.device, is_local))?;
                (!is_there).then(|| functions.feature(is_local))
            }
        })
    }
}

/// `text`, for a compiler that meets the needs.
pub fn guarded(needs: &[Need], text: &str) -> String {
    let conditions = needs.iter().map(|need| format!(" && {}", need.condition()));
    format!("#if 1{}\n{text}\n#endif\n", conditions.collect::<String>())
}

/// Those of `all` that the device can run, each with its index. With none, the case skips.
pub fn supported<T>(
    t: &Test<'_>,
    all: impl IntoIterator<Item = T>,
    needs: impl Fn(&T) -> Vec<Need>,
) -> Result<Vec<(u32, T)>> {
    let (mut kept, mut lacking) = (Vec::new(), None);
    for (index, each) in (0..).zip(all) {
        match needs(&each).into_iter().find_map(|need| need.lack(t).transpose()).transpose()? {
            Some(lack) => lacking = lacking.or(Some(lack)),
            None => kept.push((index, each)),
        }
    }
    match lacking.filter(|_| kept.is_empty()) {
        Some(lack) => Err(Stop::Skip(format!("the device lacks {lack}"))),
        None => Ok(kept),
    }
}
