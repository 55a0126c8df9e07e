//! Cases for the numeric built-ins.

mod common;
mod contraction;
mod convert;
mod geometric;
mod half;
mod integer;
mod math;
mod operator_rules;
mod relational;
pub mod sweep;
mod table;

pub fn cases() -> Vec<harness::Case> {
    let mut groups = [
        math::cases(),
        convert::cases(),
        half::cases(),
        integer::cases(),
        common::cases(),
        math::common_cases(),
        geometric::cases(),
        relational::cases(),
        contraction::cases(),
    ];
    let configs = math::fp_config_cases(groups.iter().flatten());
    groups[0].extend(configs);
    groups.into_iter().flatten().collect()
}

/// Has the examples of that page compiled.
#[cfg(doctest)]
#[doc = include_str!("../../../../CONTRIBUTING.md")]
struct Contributing;
