//! Sub-buffers and their parent are views of the same bytes, on every device of their context.

use std::ops::Range;

use fixtures::Site;
use fixtures::devices::{ANY, alignment_of};
use fixtures::memory::{Memory, random_bytes, sub_buffer};
use harness::cl::sys::*;
use harness::cl::{Host, Kernel, Mem, NdRange, named};
use harness::rules::prelude::*;
use harness::{Case, Depth, Effort, Requirement, Result, Rng, Test, Value};

use super::device_sets::DeviceSet::{self, *};
use super::kernels::{MIX, mix, mix_model};
use super::kinds::{COPY_HOST_PTR, PLAIN, USE_HOST_PTR};

const SAME_BYTES: Rule = Rule {
    id: "buffer.sub_buffer.same_bytes",
    text: "What a finished command has stored through a sub-buffer or its parent shows in every \
           other that covers those bytes, on every device of the context.",
    section: api("CL_BUFFER_CREATE_TYPE_REGION"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// Where each sub-buffer lies, in units of alignment. Each ends a few bytes early.
type Regions = [Range<usize>; 4];

pub fn cases() -> Vec<Case> {
    let of_set = |set: DeviceSet| {
        [
            case("disjoint", set, [0..1, 1..4, 4..5, 6..9], "sub_buffers_read_write"),
            case("overlapping", set, [0..9, 1..4, 3..7, 3..7], "sub_buffers_overlapping"),
        ]
    };
    [One, SubDevices, Several].into_iter().flat_map(of_set).collect()
}

#[track_caller]
fn case(layout: &str, set: DeviceSet, regions: Regions, test: &str) -> Case {
    let (effort, (name, words)) = (Effort { seconds: 0.3, ..Effort::SMALL }, set.words());
    let test = if set == Several { "sub_buffers_read_write_dual_devices" } else { test };
    let body = move |t: &Test<'_>| views(t, set, &regions);
    Case::new(format!("buffer.sub_buffer.{layout}.{name}"), SAME_BYTES, body)
        .about(format!("Changes a buffer and four {layout} sub-buffers in turn, on {words}."))
        .family("buffer.sub_buffer")
        .requires([Requirement::Compiler])
        .khronos(format!("test_buffers:{test}"))
        .efforts(effort, effort)
}

fn views(t: &Test<'_>, set: DeviceSet, regions: &Regions) -> Result {
    let sites = set.sites(t, ANY)?;
    let kernel = t.program_for_all(sites[0].context(), MIX)?.kernel(c"mix_in")?;
    let unit =
        sites.iter().try_fold(1, |most, it| alignment_of(&it.device).map(|it| it.max(most)))?;
    let steps = if t.depth < Depth::Full { 40 } else { 1000 };
    // The last has origins past 20 bits, and at full depth past 24.
    let large = unit.max(if t.depth < Depth::Full { 1 << 18 } else { 1 << 22 });
    let all = [(PLAIN, unit, steps), (USE_HOST_PTR, unit, steps), (COPY_HOST_PTR, large, 15)];
    all.into_iter().try_for_each(|(kind, unit, steps)| {
        t.variant(kind.name, || {
            let mut parent = kind.random(t, &sites[0], 0, 9 * unit)?;
            let other = PLAIN.random(t, &sites[0], 1, 9 * unit)?;
            let mut views: Vec<(Mem, Range<usize>)> =
                vec![(parent.object().retain()?, 0..9 * unit)];
            for (index, units) in regions.iter().enumerate() {
                let bytes = units.start * unit..units.end * unit - 3 * index;
                let flags = [0, CL_MEM_READ_WRITE][index % 2];
                views.push((sub_buffer(parent.object(), flags, bytes.clone())?, bytes));
            }
            let (mut rng, mut last) = (t.rng(2), 0);
            // Views may not be used at the same time, which one queue sees to by itself.
            let mut any_site = |rng: &mut Rng| -> Result<&Site> {
                let next = rng.usize(..6) % sites.len();
                if std::mem::replace(&mut last, next) != next {
                    sites.iter().try_for_each(|site| site.queue().finish())?;
                }
                Ok(&sites[next])
            };
            for step in 0..steps {
                let site = any_site(&mut rng)?;
                let (memory, bytes) = &views[rng.usize(..views.len())];
                let model = &mut parent.bytes_mut()[bytes.clone()];
                change(t, site, &kernel, (memory, model), &other, step, &mut rng)?;
                // Reading a view may bring a stale copy up to date, so most steps read none.
                if rng.usize(..3) == 0 {
                    let (memory, bytes) = &views[rng.usize(..views.len())];
                    let found: Host<u8> =
                        any_site(&mut rng)?.queue().read(memory, 0, bytes.len())?;
                    let what = format!("the view of bytes {bytes:?} after step {step}");
                    t.expect_equal(what, &found, &parent.bytes()[bytes.clone()])?;
                }
            }
            sites.iter().try_for_each(|site| site.queue().finish())?;
            parent.expect(t, "the parent after commands on its sub-buffers")?;
            let (_, bytes) = views.last().expect("there are sub-buffers");
            read_by_kernel(t, &kernel, &parent, bytes.clone())
        })
    })
}

fn read_by_kernel(t: &Test<'_>, kernel: &Kernel, parent: &Memory, bytes: Range<usize>) -> Result {
    let view = sub_buffer(parent.object(), CL_MEM_READ_ONLY, bytes.clone())?;
    let (mut out, range) =
        (PLAIN.random(t, &parent.site, 3, bytes.len())?, NdRange::of(&[bytes.len()]));
    t.launch_on(parent.site.queue(), kernel, &range, &[out.object(), &view, &Value(0u32)])?;
    mix_model(out.bytes_mut(), &parent.bytes()[bytes], 0);
    out.expect(t, "what a kernel made of a read-only sub-buffer")
}

fn change(
    t: &Test<'_>,
    site: &Site,
    kernel: &Kernel,
    (memory, model): (&Mem, &mut [u8]),
    other: &Memory,
    step: u64,
    rng: &mut Rng,
) -> Result {
    let offset = rng.usize(..model.len());
    let size = rng.usize(1..=model.len() - offset);
    let mut bytes = random_bytes(t, 10 + step, size);
    match step % 5 {
        0 => return mix(t, site, kernel, (memory, model), other, rng.u8(..)),
        1 => site.queue().write(memory, offset, &bytes)?,
        2 => {
            bytes = vec![bytes[0]; size];
            site.queue().fill(memory, &bytes[0], offset, size, &[])?;
        }
        3 => {
            bytes = other.bytes()[..size].to_vec();
            site.queue().copy((other.object(), 0), (memory, offset), size, &[])?;
        }
        _ => {
            let mut mapped: Host<u8> =
                site.queue().map(memory, named!(CL_MAP_WRITE), offset, size)?;
            let what = format!("a view that is mapped in step {step}");
            t.expect_equal(what, &mapped, &model[offset..offset + size])?;
            mapped.write(0, &bytes);
            mapped.unmap()?;
        }
    }
    model[offset..offset + size].copy_from_slice(&bytes);
    Ok(())
}
