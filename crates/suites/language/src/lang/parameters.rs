//! Values of every type and width as the parameters of one kernel, with single bytes between them.

use harness::cl::arg::Bytes;
use harness::cl::sys::*;
use harness::cl::{self, Info, Kernel, NdRange, call, named};
use harness::oracle::{Allowed, Scalar, Type};
use harness::rules::prelude::*;
use harness::{Argument, Case, Feature, Requirement, Result, Source, Test};

use super::{movable, needs, with_type};
use crate::common::text::{WIDTHS, for_each_width, room, typed};

const BY_VALUE: Rule = Rule {
    id: "lang.parameters",
    text: "A scalar or vector that is passed by value reaches the kernel unchanged, whatever the \
           sizes of the arguments beside it.",
    section: api("setting-kernel-arguments"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ROOMY: Requirement = Requirement::Feature(&Feature {
    name: "1,024 bytes of parameters",
    is_there: |device, _| Ok(device.get::<usize>(named!(CL_DEVICE_MAX_PARAMETER_SIZE))? >= 1024),
});

struct Lanes<T>(Vec<T>);

impl<T: Scalar> Argument for Lanes<T> {
    fn set(&self, kernel: &Kernel, index: cl_uint) -> cl::Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(&self.0);
        // SAFETY: the size is that of the bytes.
        unsafe { call!(clSetKernelArg(kernel, index, bytes.len(), Bytes(bytes))) }
    }
}

pub fn cases() -> Vec<Case> {
    let case = |ty: Type| {
        let source =
            Source::generated(move || for_each_width(&typed(include_str!("parameters.cl"), ty)));
        let body = move |t: &Test<'_>| harness::oracle::with_scalar!(ty, T => run::<T>(t, ty));
        Case::new(format!("lang.parameters.{}", ty.name()), BY_VALUE, body)
            .about(format!(
                "Passes {} of every width to one kernel, with single bytes between.",
                ty.name()
            ))
            .family("lang.parameters")
            .requires(needs(ty))
            .requires((ty.bytes() > 2).then_some(ROOMY))
            .khronos("test_basic:parameter_types")
            .khronos("test_basic:vector_swizzle")
            .program(with_type(source, "T", ty))
    };
    Type::all().map(case).collect()
}

fn run<T: Scalar>(t: &Test<'_>, ty: Type) -> Result {
    let kernel = t.kernel("echo")?;
    for variant in ["small", "random"] {
        t.variant(variant, || {
            let mut rng = t.rng(0);
            // A small value is exact as a float, which shows whether it was widened with its sign.
            let least = if ty.is_float() || ty.is_signed_integer() { -128 } else { 0 };
            let mut draw = |_| match variant {
                "small" => {
                    let value = least + rng.i64(0..256);
                    (T::from_integer(value), Some(value as f32))
                }
                _ => (T::with_bits(movable(ty, rng.u64(..))), None),
            };
            let drawn =
                WIDTHS.map(|(_, lanes)| (0..room(lanes)).map(&mut draw).collect::<Vec<_>>());
            let vectors =
                drawn.each_ref().map(|lanes| Lanes(lanes.iter().map(|lane| lane.0).collect()));
            let bytes: [u8; 6] = [0x81, 2, 0xf3, 4, 0x95, 6];
            let byte_arguments = bytes.map(|byte| Lanes(vec![byte]));
            let used = drawn.iter().zip(WIDTHS).flat_map(|(lanes, (_, count))| &lanes[..count]);
            let (values, floats): (Vec<T>, Vec<Option<f32>>) = used.copied().unzip();
            let (echoed, widened) = (t.output::<T>(values.len())?, t.output::<f32>(values.len())?);
            let echoed_bytes = t.output::<u8>(bytes.len())?;
            let mut arguments: Vec<&dyn Argument> = vec![&echoed, &widened, &echoed_bytes];
            for (byte, vector) in byte_arguments.iter().zip(&vectors) {
                arguments.extend([byte as &dyn Argument, vector]);
            }
            t.launch(&kernel, &NdRange::of(&[1]), &arguments)?;
            t.expect_equal("the lanes of widths 1, 2, 3, 4, 8 and 16", &t.read(&echoed)?, &values)?;
            t.expect_equal("the bytes between the vectors", &t.read(&echoed_bytes)?, &bytes)?;
            t.expect_each(
                "the lanes as floats",
                &t.read(&widened)?,
                |lane| floats[lane].map(Allowed::exactly),
                |lane| {
                    format!(
                        "lane {lane}, counted across all widths, which was passed as {}",
                        values[lane].show()
                    )
                },
            )
        })?;
    }
    Ok(())
}
