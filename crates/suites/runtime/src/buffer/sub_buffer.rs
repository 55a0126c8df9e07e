//! Sub-buffers and their parent are views of the same bytes, on every device of their context.

use std::ops::Range;

use harness::cl::sys::*;
use harness::cl::{Host, Kernel, Mem, named};
use harness::{Case, Depth, Effort, Requirement, Result, Rng, Test};

use super::CREATING;
use super::kernels::{MIX, mix};
use super::team::{MEMBERS, Members, Team};
use super::tracked::{PLAIN, Site, Tracked, USE_HOST_PTR};
use crate::random_bytes;

/// Where each sub-buffer lies, in units of alignment. Each ends a few bytes early.
const LAYOUTS: [(&str, &str, [Range<usize>; 4]); 2] = [
    ("disjoint", "sub_buffers_read_write", [0..1, 1..4, 4..5, 6..9]),
    ("overlapping", "sub_buffers_overlapping", [0..9, 1..4, 3..7, 3..7]),
];

pub fn cases() -> Vec<Case> {
    let effort = Effort { seconds: 0.3, ..Effort::SMALL };
    let mut cases = Vec::new();
    for (layout, test, units) in LAYOUTS {
        for (name, members) in MEMBERS.into_iter().filter(|m| m.1 != Members::AffinityDomains) {
            let units = units.clone();
            let body = move |t: &Test<'_>| views(t, members, &units);
            let test = if members == Members::Peers {
                "sub_buffers_read_write_dual_devices"
            } else {
                test
            };
            let case = Case::new(format!("buffer.sub_buffer.{layout}.{name}"), CREATING, body)
                .family("buffer.sub_buffer")
                .requires([Requirement::Compiler])
                .khronos(format!("test_buffers:{test}"));
            cases.push(case.efforts(effort, effort));
        }
    }
    cases
}

fn views(t: &Test<'_>, members: Members, units: &[Range<usize>]) -> Result {
    let team = Team::of(t, members, &[Requirement::Compiler])?;
    let (kernel, unit) =
        (t.program_for_all(&team.context, MIX)?.kernel(c"mix_in")?, team.alignment()?);
    let steps = if t.depth == Depth::Quick { 40 } else { 1000 };
    [PLAIN, USE_HOST_PTR].into_iter().try_for_each(|storage| {
        t.variant(storage.name, || {
            let mut parent = team.site(t, 0).random(storage, 0, 9 * unit)?;
            let other = team.site(t, 0).random(PLAIN, 1, 9 * unit)?;
            let mut views: Vec<(Mem, Range<usize>)> = vec![(parent.memory.retain()?, 0..9 * unit)];
            for (index, units) in units.iter().enumerate() {
                let bytes = units.start * unit..units.end * unit - 3 * index;
                views.push((parent.memory.sub_buffer(bytes.start, bytes.len())?, bytes));
            }
            parent.site.queue.finish()?;
            let mut rng = t.rng(2);
            for step in 0..steps {
                let site = team.site(t, rng.usize(..6));
                let (memory, bytes) = &views[rng.usize(..views.len())];
                let model = &mut parent.bytes_mut()[bytes.clone()];
                change(site, &kernel, (memory, model), &other, step, &mut rng)?;
                // Views may not be used at the same time.
                site.queue.finish()?;
                // Reading a view may bring a stale copy up to date, so most steps read none.
                if rng.usize(..3) == 0 {
                    let (memory, bytes) = &views[rng.usize(..views.len())];
                    let queue = team.site(t, rng.usize(..6)).queue;
                    let found: Host<u8> = queue.read(memory, 0, bytes.len())?;
                    let what = format!("the view of bytes {bytes:?} after step {step}");
                    t.expect_equal(what, &found, &parent.bytes()[bytes.clone()])?;
                }
            }
            parent.check("the parent after commands on its sub-buffers")
        })
    })
}

fn change(
    site: Site<'_>,
    kernel: &Kernel,
    (memory, model): (&Mem, &mut [u8]),
    other: &Tracked<'_>,
    step: u64,
    rng: &mut Rng,
) -> Result {
    let offset = rng.usize(..model.len());
    let size = rng.usize(1..=model.len() - offset);
    let mut bytes = random_bytes(site.t, 10 + step, size);
    match step % 5 {
        0 => return mix(site, kernel, (memory, model), other, rng.u8(..)),
        1 => site.queue.write(memory, offset, &bytes)?,
        2 => {
            bytes = vec![bytes[0]; size];
            site.queue.fill(memory, &bytes[0], offset, size, &[])?;
        }
        3 => {
            bytes = other.bytes()[..size].to_vec();
            site.queue.copy((&other.memory, 0), (memory, offset), size, &[])?;
        }
        _ => {
            let mut mapped: Host<u8> =
                site.queue.map(memory, named!(CL_MAP_WRITE), offset, size)?;
            let what = format!("a view that is mapped in step {step}");
            site.t.expect_equal(what, &mapped, &model[offset..offset + size])?;
            mapped.write(0, &bytes);
            mapped.unmap()?;
        }
    }
    model[offset..offset + size].copy_from_slice(&bytes);
    Ok(())
}
