//! Writes: what they store, and that nothing else changes.

use harness::{Result, Test, Value};
use pixels::sampler::Writes;
use pixels::sampler::contents::Palette;
use pixels::{Colour, Texels};

use super::programs::{kernel_for, range_for};
use super::setting::{Plan, Setting};
use super::subject::{Level, Subject};
use crate::judge::{expect_each, expect_part};

pub fn writes(t: &Test<'_>, plan: Plan) -> Result {
    let palette = match plan.setting {
        Setting::Extreme => Palette::Extreme,
        Setting::Nan => Palette::Nan,
        Setting::Sweep => Palette::EveryValue,
        _ => Palette::Ordinary,
    };
    plan.each_shape(t, |shape| {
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
        let found = subject.download(t, level, strip)?;
        if writes.allows(strip, found.values()) {
            t.checked(strip.texels() as u64);
            return Ok(());
        }
        let (what, format) = (described(subject, level), level.period.format);
        expect_each(t, what, found.view(), format, strip, |index| writes.expected(strip, index))
    })
}

fn expect_untouched(t: &Test<'_>, subject: &Subject, level: &Level) -> Result {
    level.strips().try_for_each(|strip| {
        let found = subject.download(t, level, strip)?;
        expect_part(t, described(subject, level), found.view(), &level.strip(strip), strip.origin)
    })
}
