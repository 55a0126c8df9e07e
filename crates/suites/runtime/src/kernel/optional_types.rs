//! Scalar types, grouped by what a device needs to have them.

use harness::{Requirement, Result, Test};

pub struct TypeGroup {
    pub name: &'static str,
    /// Each with its size.
    pub scalars: &'static [(&'static str, usize)],
    /// Opens a part of a program that only a device with these types compiles.
    opening: &'static str,
}

pub const TYPE_GROUPS: [TypeGroup; 4] = [
    TypeGroup {
        name: "core",
        scalars: &[
            ("char", 1),
            ("uchar", 1),
            ("short", 2),
            ("ushort", 2),
            ("int", 4),
            ("uint", 4),
            ("float", 4),
        ],
        opening: "#if 1",
    },
    TypeGroup {
        name: "long",
        scalars: &[("long", 8), ("ulong", 8)],
        opening: "#if !defined(__EMBEDDED_PROFILE__) || defined(cles_khr_int64)",
    },
    TypeGroup {
        name: "half",
        scalars: &[("half", 2)],
        opening: "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable",
    },
    TypeGroup { name: "double", scalars: &[("double", 8)], opening: "#ifdef cl_khr_fp64" },
];

pub const WIDTHS: [usize; 6] = [1, 2, 3, 4, 8, 16];

pub fn type_name(scalar: &str, width: usize) -> String {
    if width == 1 { scalar.into() } else { format!("{scalar}{width}") }
}

impl TypeGroup {
    pub fn requirement(&self) -> Option<Requirement> {
        Requirement::of_type_named(self.name)
    }

    pub fn of_device(t: &Test<'_>) -> Result<Vec<&'static TypeGroup>> {
        let mut groups = Vec::new();
        for group in &TYPE_GROUPS {
            if group.requirement().map_or(Ok(true), |requirement| t.has(requirement))? {
                groups.push(group);
            }
        }
        Ok(groups)
    }

    /// Every scalar and vector type.
    pub fn types(&self) -> Vec<String> {
        self.scalars.iter().flat_map(|(name, _)| WIDTHS.map(|n| type_name(name, n))).collect()
    }

    pub fn guard(&self, text: &str) -> String {
        format!("{}\n{text}#endif\n", self.opening)
    }
}
