//! A read without a sampler gives just what a read with the plainest sampler does.

use harness::oracle::Allowed;
use harness::rules::Rule;
use harness::{Argument, Result, Stop, Test, Value};
use pixels::sampler::Sampler;
use pixels::{Region, Texels};

use super::programs::{covering, kernel_for};
use super::read::{FETCH, new_sampler};
use super::setting::{Plan, Shape};
use super::subject::Subject;
use crate::formats::{READ_ONLY, all_listed};
use crate::image::Image;
use crate::kind::Kind::{Buffer1d, Image1d};

pub const AS_SAMPLED: Rule = Rule {
    id: "image.fetch_as_sampled",
    text: "A read without a sampler gives the same as one at the same integer coordinates with an \
        unnormalized nearest sampler without addressing.",
    ..FETCH
};

pub fn compares(t: &Test<'_>, plan: Plan) -> Result {
    plan.each_shape(t, |shape| {
        let (format, mut rng) = (shape.format, t.rng(0));
        let mut size = shape.size;
        if plan.kind == Buffer1d {
            if !all_listed(t, READ_ONLY, Image1d)?.contains(&format) {
                return Err(Stop::Skip(format!("the device lists no 1D image of {format}")));
            }
            size[0] = size[0].min(Image1d.max_size(t)?[0]);
        }
        let contents = |count| Texels::random(format, [count, 1, 1], &mut rng);
        let subject = Subject::new(t, plan, Shape { size, ..shape }, contents)?;
        let whole = Region::whole(size);
        let twin = (plan.kind == Buffer1d)
            .then(|| Image::holding(t, READ_ONLY, Image1d, subject.levels[0].strip(whole)))
            .transpose()?;
        let (kernel, sampler) =
            (kernel_for(t, format, "compare")?, new_sampler(t, Sampler::ABSENT)?);
        let (sides, differs) =
            (Value([size[0] as i32, size[1] as i32]), t.output::<u8>(whole.texels())?);
        let mut arguments: Vec<&dyn Argument> = vec![&subject.memory, &sampler, &sides, &differs];
        arguments.extend(twin.iter().map(|twin| &twin.memory as &dyn Argument));
        t.launch(&kernel, &covering(t, &kernel, size)?, &arguments)?;
        t.expect_each(
            format_args!("whether reads of {format} with a sampler and without differ"),
            &t.read(&differs)?,
            |_| Some(Allowed::exactly(0)),
            |index| format!("texel {:?}", whole.position(index)),
        )
    })
}
