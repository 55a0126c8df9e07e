//! Optional features. Lacking one is the only reason to skip a case.

use std::fmt;

use cl::arg::Named;
use cl::sys::*;
use cl::{Device, Info, Version, named};
use oracle::Scalar;

/// An optional feature that one group defines for itself.
#[derive(Debug)]
pub struct Feature {
    /// Completes "the device lacks", or in [`Requirement::OnlyFor`] "the case is only for".
    pub name: &'static str,
    /// Gets the device's version, and must ask only what that version can answer.
    pub is_there: fn(&Device, Version) -> cl::Result<bool>,
}

impl PartialEq for Feature {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Feature {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requirement {
    Version(Version),
    Extension(&'static str),
    /// A feature macro of OpenCL C 3.0, such as `__opencl_c_pipes`. A 2.x device has them all.
    LanguageFeature(&'static str),
    Feature(&'static Feature),
    /// Something other than a feature of the device, such as the lack of one, or a second device.
    OnlyFor(&'static Feature),
    /// That the device lists this version of SPIR-V.
    Spirv(Version),
    AddressBits(cl_uint),
    Compiler,
    Images,
    Int64,
    Fp64,
    /// Correctly rounded division and square root of floats, as a build option.
    RoundedDivideAndSqrt,
    /// Integer dot products of vectors, beside those of packed words.
    VectorDotProduct,
    WorkGroupCollectives,
    NonUniformWorkGroups,
    /// Of the host, not of the device.
    Windows,
}

impl Requirement {
    /// What a kernel needs to compute with `T`.
    pub fn of_type<T: Scalar>() -> Option<Requirement> {
        Requirement::of_type_named(T::NAME)
    }

    pub fn of_type_named(name: &str) -> Option<Requirement> {
        match name {
            "half" => Some(Requirement::Extension("cl_khr_fp16")),
            "double" => Some(Requirement::Fp64),
            "long" | "ulong" => Some(Requirement::Int64),
            _ => None,
        }
    }

    /// A query that the device's version has, and that fails, is an error rather than a "no".
    pub(crate) fn is_met(self, device: &Device, version: Version) -> cl::Result<bool> {
        let flag = |query: Named<cl_device_info>| device.is_nonzero::<cl_bool>(query);
        let optional_since_3_0 = |query: Named<cl_device_info>| match version {
            Version(..2, _) => Ok(false),
            Version(2, _) => Ok(true),
            Version(3.., _) => flag(query),
        };
        match self {
            Requirement::Version(least) => Ok(version >= least),
            Requirement::Extension(name) => device.has_extension(name),
            Requirement::LanguageFeature(name) => match version {
                Version(..3, _) => Ok(version >= Version(2, 0)),
                Version(3.., _) => has_language_feature(device, name),
            },
            Requirement::Feature(feature) | Requirement::OnlyFor(feature) => {
                (feature.is_there)(device, version)
            }
            Requirement::Spirv(wanted) => takes_spirv(device, version, wanted),
            Requirement::AddressBits(bits) => {
                Ok(device.get::<cl_uint>(named!(CL_DEVICE_ADDRESS_BITS))? == bits)
            }
            Requirement::Compiler => flag(named!(CL_DEVICE_COMPILER_AVAILABLE)),
            Requirement::Images => flag(named!(CL_DEVICE_IMAGE_SUPPORT)),
            Requirement::Int64 => {
                Ok(!is_embedded(device)? || device.has_extension("cles_khr_int64")?)
            }
            // A device with doubles must list the extension in every version.
            Requirement::Fp64 => device.has_extension("cl_khr_fp64"),
            Requirement::RoundedDivideAndSqrt => {
                let config: cl_device_fp_config = device.get(named!(CL_DEVICE_SINGLE_FP_CONFIG))?;
                Ok(config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0)
            }
            Requirement::VectorDotProduct => {
                let query = named!(CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR);
                Ok(device.has_extension("cl_khr_integer_dot_product")?
                    && device.get::<cl_bitfield>(query)?
                        & CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR
                        != 0)
            }
            Requirement::WorkGroupCollectives => {
                optional_since_3_0(named!(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT))
            }
            Requirement::NonUniformWorkGroups => {
                optional_since_3_0(named!(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT))
            }
            Requirement::Windows => Ok(cfg!(windows)),
        }
    }

    /// Like [`is_met`](Self::is_met) for a device outside any session.
    pub fn is_met_by(self, device: &Device) -> cl::Result<bool> {
        let version = Version::parse(&device.text(named!(CL_DEVICE_VERSION))?);
        version.map_or(Ok(false), |version| self.is_met(device, version))
    }

    /// Why a case that needs this is skipped.
    pub(crate) fn lack(self) -> String {
        match self {
            Requirement::Windows => "Direct3D exists only on Windows".into(),
            Requirement::OnlyFor(_) => format!("the case is only for {self}"),
            _ => format!("the device lacks {self}"),
        }
    }
}

fn takes_spirv(device: &Device, version: Version, wanted: Version) -> cl::Result<bool> {
    if version < Version(2, 1) && !device.has_extension("cl_khr_il_program")? {
        return Ok(false);
    }
    let (listed, wanted) = (device.text(named!(CL_DEVICE_IL_VERSION))?, format!("SPIR-V_{wanted}"));
    Ok(listed.split_whitespace().any(|name| name == wanted))
}

fn has_language_feature(device: &Device, name: &str) -> cl::Result<bool> {
    Ok(language_features(device)?.iter().any(|feature| feature == name))
}

/// Of a device of OpenCL 3.0 or later.
pub(crate) fn language_features(device: &Device) -> cl::Result<Vec<String>> {
    let listed = device.info_list::<u8>(named!(CL_DEVICE_OPENCL_C_FEATURES))?;
    Ok(cl::versioned_names(listed.values()).into_iter().map(|(name, _)| name).collect())
}

pub(crate) fn is_embedded(device: &Device) -> cl::Result<bool> {
    Ok(device.text(named!(CL_DEVICE_PROFILE))? == "EMBEDDED_PROFILE")
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Requirement::Version(version) => return write!(f, "OpenCL {version}"),
            Requirement::Extension(name) | Requirement::LanguageFeature(name) => name,
            Requirement::Feature(feature) | Requirement::OnlyFor(feature) => feature.name,
            Requirement::Spirv(version) => return write!(f, "SPIR-V {version}"),
            Requirement::AddressBits(bits) => return write!(f, "{bits}-bit addresses"),
            Requirement::Compiler => "a compiler",
            Requirement::Images => "images",
            Requirement::Int64 => "64-bit integers",
            Requirement::Fp64 => "cl_khr_fp64",
            Requirement::RoundedDivideAndSqrt => "correctly rounded divide and sqrt",
            Requirement::VectorDotProduct => "integer dot products of vectors",
            Requirement::WorkGroupCollectives => "work-group collective functions",
            Requirement::NonUniformWorkGroups => "non-uniform work-groups",
            Requirement::Windows => "Windows",
        })
    }
}
