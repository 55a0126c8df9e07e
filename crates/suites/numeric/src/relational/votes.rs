//! `any` and `all`, with every set of negative lanes.

use harness::cl::NdRange;
use harness::oracle::{Allowed, Scalar, Type, with_scalar};
use harness::rules::prelude::*;
use harness::{Case, Result, Source, Test};

use super::with_program;
use crate::sweep::{WIDTHS, suffix};

const VOTE: Rule = Rule {
    id: "relational.any_all",
    text: "any and all give 1 or 0, by the top bit of each lane alone.",
    section: opencl_c("relational-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LANES: usize = 16;
const MASKS: usize = 1 << LANES;
/// After every mask come more of those that decide: no lane, all, and one off either.
const VECTORS: usize = MASKS + 4096;

pub fn cases() -> Vec<Case> {
    let case = |name: &'static str, ty: Type| {
        let body = move |t: &Test<'_>| with_scalar!(ty, T => vote::<T>(t, name, ty));
        let case = Case::new(format!("relational.{name}.{}", ty.name()), VOTE, body)
            .about(format!(
                "Computes {name} of {} at each width, for every set of negative lanes.",
                ty.name()
            ))
            .call(name)
            .family("relational.vote")
            .khronos(format!("test_relationals:relational_{name}"));
        with_program(case, ty, Source::generated(move || program(name, ty.name())))
    };
    let signed = [Type::Char, Type::Short, Type::Int, Type::Long];
    ["any", "all"].into_iter().flat_map(|name| signed.map(|ty| case(name, ty))).collect()
}

fn program(name: &str, ty: &str) -> String {
    let kernel = |width: usize| {
        format!(
            "kernel void OWN(w{width})(global const {ty}{LANES} *in, global int *out) {{
    size_t i = get_global_id(0);
    out[i] = {name}(*(global const {ty}{} *)(in + i));
}}\n",
            suffix(width)
        )
    };
    WIDTHS.map(kernel).join("\n")
}

fn vote<T: Scalar>(t: &Test<'_>, name: &str, ty: Type) -> Result {
    let mut rng = t.rng(0);
    let mut masks: Vec<u16> = (0..=u16::MAX).collect();
    masks.resize_with(VECTORS, || {
        (u16::from(rng.bool()) << rng.usize(..LANES)) ^ [0, u16::MAX][rng.usize(..2)]
    });
    let mut values: Vec<T> = Vec::with_capacity(VECTORS * LANES);
    for mask in &masks {
        // The other bits must not count, be they clear, set or mixed.
        let (kept, set) = [(0, 0), (0, u64::MAX), (u64::MAX, 0)][rng.usize(..3)];
        values.extend((0..LANES).map(|lane| {
            let sign = u64::from(mask >> lane & 1) * ty.sign_bit();
            T::with_bits(ty.magnitude(rng.u64(..) & kept | set) | sign)
        }));
    }
    let input = t.input(&values)?;
    for width in WIDTHS.into_iter().filter(|width| t.takes_in("width", width)) {
        t.variant(format!("w{width}"), || {
            let output = t.output::<i32>(VECTORS)?;
            t.launch(
                &t.kernel(&format!("w{width}"))?,
                &NdRange::of(&[VECTORS]),
                &[&input, &output],
            )?;
            let expected = |i: usize| {
                let negative = (masks[i] << (LANES - width)).count_ones() as usize;
                let holds = i32::from(if name == "any" { negative > 0 } else { negative == width });
                Some(Allowed::exactly(holds))
            };
            let label = |i: usize| {
                let lanes: Vec<String> =
                    values[i * LANES..][..width].iter().map(|value| value.show()).collect();
                format!("{name}({})", lanes.join(", "))
            };
            t.expect_each(format!("{name} at width {width}"), &t.read(&output)?, expected, label)
        })?;
    }
    Ok(())
}
