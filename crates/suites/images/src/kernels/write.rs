//! Writes: what they store, and that nothing else changes.

use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Result, Test, Value};
use pixels::sampler::Writes;
use pixels::sampler::contents::Palette;
use pixels::table::UNORM_INT8;
use pixels::{Channel, Colour, Encoding, Texels};

use super::programs::{kernel_for, range_for};
use super::setting::{Plan, SRGB_WRITES, Setting, Shape};
use super::subject::{Level, Subject};
use crate::judge::{expect_each, expect_part, expect_within};

pub const STORE: Rule = Rule {
    id: "image.store",
    text: "A kernel's write stores its colour at its coordinate, rounded and saturated as the \
        data type says, and changes no other texel.",
    section: opencl_c("conversion-rules"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// OpenCL C gives only a preferred method, and the SPIR-V environment leaves both to the driver.
const NOT_FINITE: Rule = Rule {
    id: "image.store_not_finite",
    text: "A NaN that is written to a normalized channel becomes 0, and an infinity saturates.",
    section: opencl_c("converting-floating-point-values-to-normalized-integer-channel-data-types"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const LISTED_SRGB: Rule = Rule {
    id: "image.store_listed_srgb",
    text: "A kernel can write to an sRGB format that is listed for writing, even without \
        cl_khr_srgb_image_writes.",
    binds: Binds::Never,
    khronos: Khronos::Only,
    ..STORE
};

/// Those that [`writes`] checks beside a case's first.
pub fn other_rules(plan: Plan) -> Vec<Rule> {
    let has_srgb = plan.setting == Setting::Plain && plan.data_type == UNORM_INT8;
    not_finite_rule(plan).into_iter().chain(has_srgb.then_some(LISTED_SRGB)).collect()
}

fn not_finite_rule(plan: Plan) -> Option<Rule> {
    let is_normalized = matches!(plan.data_type.encoding, Encoding::Unorm | Encoding::Snorm);
    (is_normalized && matches!(plan.setting, Setting::Extreme | Setting::Nan)).then_some(NOT_FINITE)
}

/// What a normalized channel must hold. The formula for sRGB covers every float.
fn required(channel: Channel, component: u32) -> Allowed<u32> {
    match f32::from_bits(component).is_finite() || channel.is_srgb {
        true => channel.written(component),
        false => Allowed::between(0, channel.mask()),
    }
}

pub fn writes(t: &Test<'_>, plan: Plan) -> Result {
    let palette = match plan.setting {
        Setting::Extreme => Palette::Extreme,
        Setting::Nan => Palette::Nan,
        Setting::Sweep => Palette::EveryValue,
        _ => Palette::Ordinary,
    };
    let write = |shape: Shape| -> Result {
        let (format, mut rng) = (shape.format, t.rng(0));
        let subject =
            Subject::new(t, plan, shape, |count| Texels::random(format, [count, 1, 1], &mut rng))?;
        let mut for_level =
            |level: &Level| palette.colours(format, level.period.count(), plan.is_half, &mut rng);
        let colours: Vec<Vec<Colour>> = subject.levels.iter().map(&mut for_level).collect();
        let kernel = kernel_for(t, format, "store")?;
        for (level, own) in subject.levels.iter().zip(&colours) {
            let (size, input) = (level.geometry.size, t.input(own)?);
            for writes_gaps in [false, true] {
                let job = [size[0], size[1], own.len(), writes_gaps.into(), level.number, 0, 0, 0];
                let (range, job) =
                    (range_for(t, &kernel, (plan, shape), size)?, Value(job.map(|n| n as u32)));
                t.launch(&kernel, &range, &[&subject.memory, &input, &job])?;
                expect_written(t, &subject, level, own, !writes_gaps)?;
            }
            for other in subject.levels.iter().filter(|other| other.number != level.number) {
                match other.number < level.number {
                    true => expect_written(t, &subject, other, &colours[other.number], false)?,
                    false => expect_untouched(t, &subject, other)?,
                }
            }
        }
        Ok(())
    };
    plan.each_shape(t, |shape| match shape.format.order.is_srgb && !t.has(SRGB_WRITES)? {
        true => t.must_accept(&LISTED_SRGB, || write(shape)),
        false => write(shape),
    })
}

fn described(subject: &Subject, level: &Level) -> String {
    let part =
        if subject.levels.len() > 1 { format!("level {} of ", level.number) } else { "".into() };
    format!("{part}the image after a kernel's writes")
}

fn expect_written(
    t: &Test<'_>,
    subject: &Subject,
    level: &Level,
    colours: &[Colour],
    keeps_gaps: bool,
) -> Result {
    let writes = Writes::new(&level.period, level.geometry.size, colours, keeps_gaps);
    level.strips().try_for_each(|strip| {
        // The buffer shows the first launch, and the image the second.
        let found = match subject.plan.setting {
            Setting::FromBuffer if !keeps_gaps => subject.read(t, level, strip)?,
            _ => subject.download(t, level, strip)?,
        };
        if writes.allows(strip, found.values()) {
            t.checked(strip.texels() as u64);
            return Ok(());
        }
        let (what, format) = (described(subject, level), level.period.format);
        let expected = |index: usize| writes.expected(strip, index);
        let preferred = || expect_each(t, &what, found.view(), format, strip, expected);
        let Some(rule) = not_finite_rule(subject.plan) else { return preferred() };
        expect_within(t, &what, found.view(), format, strip, required, expected)?;
        t.go_on(t.under(&rule, preferred))
    })
}

fn expect_untouched(t: &Test<'_>, subject: &Subject, level: &Level) -> Result {
    level.strips().try_for_each(|strip| {
        let found = subject.download(t, level, strip)?;
        expect_part(t, described(subject, level), found.view(), &level.strip(strip), strip.origin)
    })
}

#[cfg(test)]
mod tests {
    use pixels::Format;
    use pixels::table::{RGBA, UNORM_INT8};

    use super::*;

    #[test]
    fn only_a_finite_colour_has_a_required_result() {
        let channel = Format { order: RGBA, data_type: UNORM_INT8 }.channel(0);
        for (colour, is_free) in [(f32::NAN, true), (f32::INFINITY, true), (f32::MAX, false)] {
            assert_eq!(required(channel, colour.to_bits()).contains(100), is_free, "{colour}");
        }
    }
}
