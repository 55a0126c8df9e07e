//! Copies, fills, mappings and migrations. The rest of an allocation is the guard of each region.

use harness::cl::arg::{Named, Null, Pointers};
use harness::cl::sys::*;
use harness::cl::{Host, NdRange, Version, call, enqueue, named};
use harness::{Case, Hold, Requirement, Result, Test, Value};

use super::memory::{At, GRAINS, Grain, Shared, map, unmap};
use super::{SHARING, claim, source};
use crate::kernel::{Sharing, added, kernel, random_words};
use crate::random_bytes;

pub const MIGRATION: Requirement = Requirement::Version(Version(2, 1));

const BYTES: usize = 131_331;
const WORDS: usize = 3001;

/// Source, target and size: all, each end, and odd stretches across pages.
const COPIES: [(usize, usize, usize); 5] =
    [(0, 0, BYTES), (BYTES - 1, 0, 1), (0, BYTES - 1, 1), (13, 6, 101), (4093, 8190, 4099)];

const ENDS: [(&str, Grain); 3] =
    [("host", Grain::Host), ("coarse", Grain::Coarse), ("fine", Grain::Fine)];

const MAP_FLAGS: [Named<cl_map_flags>; 4] = [
    named!(CL_MAP_READ),
    named!(CL_MAP_WRITE),
    named!(CL_MAP_READ | CL_MAP_WRITE),
    named!(CL_MAP_WRITE_INVALIDATE_REGION),
];

pub fn cases() -> Vec<Case> {
    let case = |family: &str, name: &str, grain: Grain, body: fn(&Test<'_>, Grain) -> Result| {
        let case = Case::new(format!("{family}.{name}"), SHARING, move |t| body(t, grain));
        case.family(family).requires([grain.requirement()])
    };
    let mut cases = Vec::new();
    for (from_name, from) in ENDS {
        cases.extend(ENDS.map(|(to_name, to)| {
            Case::new(format!("svm.memcpy.{from_name}_to_{to_name}"), SHARING, move |t| {
                copy(t, from, to)
            })
            .family("svm.memcpy")
            .requires([from.requirement()])
            .requires((to.requirement() != from.requirement()).then(|| to.requirement()))
        }));
    }
    cases.extend(GRAINS.map(|(name, grain)| case("svm.fill", name, grain, fill)));
    cases.extend(
        GRAINS[..2]
            .iter()
            .map(|(name, grain)| case("svm.map", name, *grain, mapping).sharing(source())),
    );
    let mut cases: Vec<Case> =
        cases.into_iter().map(|case| case.khronos(claim("enqueue_api"))).collect();
    cases.extend(GRAINS[..2].iter().map(|(name, grain)| {
        case("svm.migrate", name, *grain, migrate)
            .requires([MIGRATION])
            .sharing(source())
            .khronos(claim("migrate"))
    }));
    cases
}

fn copy(t: &Test<'_>, from_grain: Grain, to_grain: Grain) -> Result {
    for blocking in [named!(CL_FALSE), named!(CL_TRUE)] {
        for (from, to, size) in COPIES {
            t.variant(format!("blocking{}-from{from}-to{to}-size{size}", blocking.value), || {
                let (values, mut model) = (random_bytes(t, 0, BYTES), random_bytes(t, 1, BYTES));
                let mut source = Shared::new(t, from_grain, &values)?;
                let mut target = Shared::new(t, to_grain, &model)?;
                let (to_start, from_start) = (target.at(to), source.at(from).cast());
                // SAFETY: both ranges lie in their blocks, which outlive the queue's commands.
                unsafe {
                    call!(clEnqueueSVMMemcpy(
                        &t.queue, blocking, to_start, from_start, size, 0, Null, Null
                    ))
                }?;
                model[to..][..size].copy_from_slice(&values[from..][..size]);
                if blocking.value == CL_TRUE && to_grain != Grain::Coarse {
                    t.expect_equal(
                        "the target when a blocking copy returns",
                        &target.host,
                        &model,
                    )?;
                }
                target.expect(t, "the target of a copy", &model)?;
                source.expect(t, "the source of a copy", &values)
            })?;
        }
    }
    Ok(())
}

/// The pattern is overwritten while the command is held, so the driver must have copied it.
fn fill(t: &Test<'_>, grain: Grain) -> Result {
    for size in (0..8).map(|power| 1usize << power) {
        for (first, count) in [(0, 1024), (1, 1), (3, 101)] {
            t.variant(format!("pattern{size}-first{first}-count{count}"), || {
                let (bytes, mut model) =
                    (random_bytes(t, 0, size), random_bytes(t, 1, 1025 * size));
                let (mut shared, mut pattern) = (Shared::new(t, grain, &model)?, Host::of(&bytes));
                let (hold, start) = (Hold::new(t.context)?, shared.at(first * size));
                // SAFETY: the range lies in the block, and the pattern has its size.
                unsafe {
                    enqueue!(
                        clEnqueueSVMMemFill(
                            &t.queue,
                            start,
                            pattern.const_pointer(),
                            size,
                            count * size
                        ),
                        &[hold.event()]
                    )
                }?;
                pattern.write(0, &vec![0; size]);
                hold.release()?;
                model[first * size..][..count * size].copy_from_slice(&bytes.repeat(count));
                shared.expect(t, "memory after a fill", &model)
            })?;
        }
    }
    Ok(())
}

/// A kernel changes the memory before and after, so both ways must carry the data.
fn mapping(t: &Test<'_>, grain: Grain) -> Result {
    let kernel = kernel(t, "add_in_place")?;
    for flags in MAP_FLAGS {
        for region in [0..WORDS, 0..1, WORDS - 1..WORDS, 1021..2050] {
            t.variant(
                format!("flags{}-words{}to{}", flags.value, region.start, region.end),
                || {
                    let values = random_words(t, 0, WORDS);
                    let mut shared = Shared::new(t, grain, &values)?;
                    t.launch(&kernel, &NdRange::of(&[WORDS]), &[&At(shared.at(0)), &Value(1u32)])?;
                    let mut model = added(&values, 1);

                    map(&t.queue, flags, shared.at(region.start), 4 * region.len())?;
                    if flags.value != CL_MAP_WRITE_INVALIDATE_REGION {
                        let (what, found) =
                            (format!("a region mapped with {}", flags.name), shared.host.view());
                        t.expect_equal(what, found.slice(region.clone()), &model[region.clone()])?;
                    }
                    if flags.value != CL_MAP_READ {
                        model[region.clone()].iter_mut().for_each(|word| *word = !*word);
                        shared.host.write(region.start, &model[region.clone()]);
                    }
                    unmap(&t.queue, shared.at(region.start))?;
                    t.queue.launch(&kernel, &NdRange::of(&[WORDS]), &[])?;
                    shared.expect(t, "memory after unmapping and a launch", &added(&model, 1))
                },
            )?;
        }
    }
    Ok(())
}

/// Flags, and ranges as an allocation, an offset and a size in bytes. No sizes at all are `NULL`.
type Migration = (Named<cl_mem_migration_flags>, &'static [(usize, usize)], &'static [usize]);

const MIGRATIONS: [Migration; 6] = [
    (named!(CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED), &[(0, 0), (1, 0), (2, 0)], &[]),
    (named!(CL_MIGRATE_MEM_OBJECT_HOST), &[(0, 1), (1, 7), (2, 9)], &[1, 2, 0]),
    (named!(0), &[(2, 4001), (0, 21), (1, 4 * WORDS - 1)], &[4099, 33, 1]),
    (named!(0), &[(0, 128), (0, 192), (1, 0), (1, 64), (2, 5)], &[64, 64, 64, 64, 0]),
    (named!(0), &[(1, 0), (1, 0), (2, 0), (2, 2)], &[0, 1, 4 * WORDS, 0]),
    (named!(CL_MIGRATE_MEM_OBJECT_HOST), &[(2, 300), (0, 0)], &[]),
];

/// Two queues take turns to migrate three allocations and to run kernels on them.
fn migrate(t: &Test<'_>, grain: Grain) -> Result {
    let (kernel, queues) = (kernel(t, "add_in_place")?, [t.new_queue()?, t.queue.retain()?]);
    let values = [0, 1, 2].map(|stream| random_words(t, stream, WORDS));
    let mut all = values
        .iter()
        .map(|values| Shared::new(t, grain, values))
        .collect::<Result<Vec<Shared<u32>>>>()?;
    let mut last = t.queue.marker(&[])?;
    for ((flags, starts, sizes), queue) in MIGRATIONS.into_iter().zip(queues.iter().cycle()) {
        let start = |&(which, offset): &(usize, usize)| {
            let first = all[which].at(0);
            harness::cl::arg::Spelled(
                first.0.wrapping_byte_add(offset),
                format!("(char *){} + {offset}", first.1),
            )
        };
        // The specification does not say when the list may be freed.
        let starts: &Pointers = Box::leak(Box::new(Pointers::of(starts.iter().map(start))));
        queues.iter().try_for_each(|queue| queue.flush())?;
        // SAFETY: each range lies in its allocation.
        last = unsafe {
            enqueue!(clEnqueueSVMMigrateMem(queue, starts.count(), starts, sizes, flags), &[&last])
        }?;
        if flags.value == CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED {
            last.wait()?;
            for (shared, values) in all.iter_mut().zip(&values) {
                shared.access(|host| host.write(0, values))?;
            }
        }
        for shared in &all {
            last = t.launch_on(
                queue,
                &kernel,
                &NdRange::of(&[WORDS]),
                &[&At(shared.at(0)), &Value(1u32)],
            )?;
        }
    }
    last.wait()?;
    all.iter_mut().zip(&values).try_for_each(|(shared, values)| {
        shared.expect(
            t,
            "memory after migrations and launches",
            &added(values, MIGRATIONS.len() as u32),
        )
    })
}
