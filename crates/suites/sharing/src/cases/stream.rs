//! A stream of video frames passes through a kernel, from one shared surface to another.

use fixtures::exchange::{
    Addend, Bits, Modelled, READ_WRITE, check_opencl, displaced, program_for_2d_and_3d,
};
use harness::rules::prelude::*;
use harness::{Case, Result};

use super::frame::RELEASED;
use super::{case, claim, effort, exchange, queries};
use crate::api::Api;
use crate::format::{Format, NV12, YV12};
use crate::interop::{Interop, each_interop};
use crate::shapes::{self, Shape};
use crate::shared::Shared;

const KERNEL: Rule = Rule {
    id: "dx9.data.kernel",
    text: "A kernel reads and writes each plane of a YUV surface as an ordinary image, frame after frame.",
    section: api("fourcc-image-formats-table"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// 0.2 and 0.4. A sum lies so near a step that any allowed rounding gives that step.
const ADDEND: Addend = [51, 102, 0, 0];

/// Frames take turns at 0 to 63 and 64 to 127, so that every byte of a stale one is wrong.
const RANGES: [Bits; 2] =
    [Bits { keep: 0x3F3F_3F3F, set: 0 }, Bits { keep: 0x3F3F_3F3F, set: 0x4040_4040 }];

pub fn cases(api: Api) -> Vec<Case> {
    let of = |format: Format| {
        let (frames, size) = shapes::stream(api, format);
        let shapes = [(2, shapes::padded_surface(format)), (frames, shapes::surface(format, size))];
        let each_shape = move |interop: &Interop<'_>| {
            let run = |(frames, shape): &(usize, Shape)| {
                interop.variant(shape, || stream(interop, shape, *frames))
            };
            shapes.iter().try_for_each(run)
        };
        let case = case(api, ("kernel", &format.name()), KERNEL, move |t| {
            each_interop(t, api, &each_shape)
        });
        claim(case, api, "kernel")
            .about(format!(
                "Passes {frames} frames of {} through a kernel, from one surface to another.",
                format.c_name
            ))
            .also(exchange::rules(api))
            .program(program_for_2d_and_3d())
            .efforts(effort(0.3, 64), effort(0.3, 64))
    };
    [NV12, YV12].into_iter().filter(|_| api.is_dx9()).map(of).collect()
}

fn stream(interop: &Interop<'_>, shape: &Shape, frames: usize) -> Result {
    let access = Some(READ_WRITE);
    let (mut src, mut dst) =
        (Shared::new(interop, shape, access)?, Shared::new(interop, shape, access)?);
    for number in 0..frames {
        src.begin_frame(number);
        dst.begin_frame(number);
        src.refill(RANGES[number % 2])?;
        src.acquire(src.all())?;
        dst.acquire(dst.all())?;
        for plane in src.all() {
            let object = &src.objects[plane];
            interop.exchange.displace(object, &dst.objects[plane], ADDEND)?;
            let expected = displaced(object.layout, src.expected(plane), ADDEND);
            dst.expected_mut(plane).copy_from_slice(&expected);
        }
        check_opencl(
            &interop.exchange,
            &mut dst,
            format_args!("after a kernel wrote frame {number}"),
        )?;
        src.release(src.all())?;
        dst.release(dst.all())?;
        interop.t.under(&RELEASED.of(interop.api), || {
            dst.check_direct3d(format_args!("after a kernel wrote frame {number}"))?;
            src.check_direct3d(format_args!("after a kernel read frame {number}"))
        })?;
    }
    queries::check(interop, &src)?;
    queries::check(interop, &dst)
}
