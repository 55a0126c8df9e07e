//! A stream of video frames passes through a kernel, from one shared surface to another.

use harness::{Case, Result, Stop};

use super::{case, claim, effort, queries};
use crate::api::Api;
use crate::displace::{self, Addend, displace, displaced};
use crate::format::{NV12, YV12};
use crate::functions::Direction::{Acquire, Release};
use crate::noise::Bits;
use crate::rig::{READ_WRITE, Rig, rigs};
use crate::shapes::{self, Shape};
use crate::shared::Shared;

/// 0.2 and 0.4. A sum lies so near a step that any allowed rounding gives that step.
const ADDEND: Addend = [51, 102, 0, 0];

/// Frames take turns at 0 to 63 and 64 to 127, so that every byte of a stale one is wrong.
const RANGES: [Bits; 2] =
    [Bits { keep: 0x3F3F_3F3F, set: 0 }, Bits { keep: 0x3F3F_3F3F, set: 0x4040_4040 }];

pub fn cases(api: Api) -> Vec<Case> {
    let of = |format| {
        let (frames, size) = shapes::stream(api, format);
        let shapes = [(2, shapes::padded_surface(format)), (frames, shapes::surface(format, size))];
        let each_shape = move |rig: &Rig<'_>| {
            let run = |(frames, shape): &(usize, Shape)| {
                rig.variant(shape, || stream(rig, shape, *frames))
            };
            shapes.iter().try_for_each(run)
        };
        let case =
            case(api, ("kernel", &format.name()), "API 5.3.10", move |t| rigs(t, api, &each_shape));
        claim(case, api, "kernel")
            .program(displace::source())
            .efforts(effort(0.3, 64), effort(0.3, 64))
    };
    [NV12, YV12].into_iter().filter(|_| api.is_dx9()).map(of).collect()
}

fn stream(rig: &Rig<'_>, shape: &Shape, frames: usize) -> Result {
    if rig.t.is_embedded()? {
        return Err(Stop::Skip("the embedded profile may round conversions down".into()));
    }
    let access = Some(READ_WRITE);
    let (mut source, mut target) =
        (Shared::new(rig, shape, access)?, Shared::new(rig, shape, access)?);
    for number in 0..frames {
        target.wants_events = number % 2 == 0;
        source.wants_events = target.wants_events;
        source.refill(RANGES[number % 2])?;
        source.hand_over(Acquire, source.all())?;
        target.hand_over(Acquire, target.all())?;
        for plane in source.all() {
            let from = &source.objects[plane];
            displace(rig, from, &target.objects[plane], ADDEND)?;
            let expected = displaced(&from.part, source.expected(plane), ADDEND);
            target.expected_mut(plane).copy_from_slice(&expected);
        }
        target.check_opencl(format_args!("after a kernel wrote frame {number}"))?;
        source.hand_over(Release, source.all())?;
        target.hand_over(Release, target.all())?;
        target.check_direct3d(format_args!("after a kernel wrote frame {number}"))?;
        source.check_direct3d(format_args!("after a kernel read frame {number}"))?;
    }
    queries::check(rig, &source)?;
    queries::check(rig, &target)
}
