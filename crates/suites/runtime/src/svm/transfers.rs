//! Copies, fills, mappings and migrations. The rest of an allocation is the guard of each region.

use fixtures::arguments::MAP_FLAGS;
use fixtures::features::V2_1;
use fixtures::features::pattern_sizes;
use fixtures::kernels::{CommonProgram, added, kernel, random_words};
use fixtures::memory::random_bytes;
use fixtures::query::expect_value;
use harness::cl::arg::{Named, Null, Pointers, boolean};
use harness::cl::sys::*;
use harness::cl::{Host, NdRange, call, enqueue, named};
use harness::rules::prelude::*;
use harness::{Case, Hold, Language, Result, Test, Value};

use super::memory::{GRAINS, Grain, Shared, map, unmap};
use super::sharers::{Reach, Sharers};
use super::source;

const MEMCPY: Rule = Rule {
    id: "svm.memcpy",
    text: "clEnqueueSVMMemcpy copies exactly size bytes between host or shared memory, has an \
           event of its own type, and if it blocks has done so when it returns.",
    section: api("clEnqueueSVMMemcpy"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const FILL: Rule = Rule {
    id: "svm.fill",
    text: "clEnqueueSVMMemFill repeats over exactly size bytes the pattern as it was when the \
           call returned.",
    section: api("clEnqueueSVMMemFill"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const MAP: Rule = Rule {
    id: "svm.map",
    text: "After a map the host sees what kernels wrote to the region, and after the unmap \
           kernels see what the host wrote.",
    section: api("clEnqueueSVMMap"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const MIGRATE: Rule = Rule {
    id: "svm.migrate",
    text: "A migration of any ranges keeps the contents of their allocations, unless it declares \
           them undefined.",
    section: api("clEnqueueSVMMigrateMem"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const BYTES: usize = 131_331;
const WORDS: usize = 20_011;

/// The offsets in `src` and `dst`, and the size: all, each end, and odd stretches across pages.
const COPIES: [(usize, usize, usize); 5] =
    [(0, 0, BYTES), (BYTES - 1, 0, 1), (0, BYTES - 1, 1), (13, 6, 101), (4093, 8190, 4099)];

const ENDS: [(&str, Grain); 3] =
    [("host", Grain::Host), ("coarse", Grain::Coarse), ("fine", Grain::Fine)];

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (src_name, src) in ENDS {
        cases.extend(ENDS.map(|(dst_name, dst)| {
            let name = format!("svm.memcpy.{src_name}_to_{dst_name}");
            Case::new(name, MEMCPY, move |t| copy(t, src, dst))
                .about(format!("Copies five ranges from {src_name} to {dst_name} memory."))
                .call("clEnqueueSVMMemcpy")
                .family("svm.memcpy")
                .requires([src.requirement()])
                .requires((dst.requirement() != src.requirement()).then(|| dst.requirement()))
                .khronos("test_svm:svm_enqueue_api")
        }));
    }
    for (name, grain) in GRAINS {
        let fill = Case::new(format!("svm.fill.{name}"), FILL, move |t| fill(t, grain))
            .about(format!("Fills three ranges of {name} memory with patterns of each size."))
            .call("clEnqueueSVMMemFill")
            .family("svm.fill")
            .khronos("test_svm:svm_enqueue_api");
        cases.push(fill.requires([grain.requirement()]));
    }
    for (name, grain) in [("coarse", Grain::Coarse), ("fine", Grain::Fine)] {
        let both = [
            Case::new(format!("svm.map.{name}"), MAP, move |t| mapping(t, grain))
                .about(format!(
                    "Maps four regions of {name} memory with each flag, between launches."
                ))
                .family("svm.map")
                .khronos("test_svm:svm_enqueue_api"),
            Case::new(format!("svm.migrate.{name}"), MIGRATE, move |t| {
                migrate(t, grain, Reach::OneDevice)
            })
            .about(format!("Two queues take turns to migrate {name} memory and run kernels on it."))
            .family("svm.migrate")
            .requires([V2_1])
            .khronos("test_svm:svm_migrate"),
        ];
        cases
            .extend(both.map(|case| case.requires([grain.requirement()]).common_program(source())));
    }
    let on_peers = |t: &Test<'_>| migrate(t, Grain::Coarse, Reach::Peers);
    let on_peers = Case::new("svm.migrate.two_devices", MIGRATE, on_peers)
        .about("Two devices take turns to migrate coarse memory and run kernels on it.")
        .family("svm.migrate")
        .requires([V2_1, Grain::Coarse.requirement()])
        .requires(Reach::Peers.requirement(Grain::Coarse))
        .common_program(source())
        .khronos("test_svm:svm_migrate");
    cases.push(on_peers);
    cases
}

fn copy(t: &Test<'_>, src_grain: Grain, dst_grain: Grain) -> Result {
    for blocking in [false, true] {
        for (from, to, size) in COPIES {
            let name = format!("blocking{}-from{from}-to{to}-size{size}", u8::from(blocking));
            t.variant(name, || {
                let (values, mut model) = (random_bytes(t, 0, BYTES), random_bytes(t, 1, BYTES));
                let mut src = Shared::new(t, src_grain, &values)?;
                let mut dst = Shared::new(t, dst_grain, &model)?;
                let (src_ptr, dst_ptr) = (src.at(from).cast(), dst.at(to));
                let (queue, mode) = (&t.queue, boolean(blocking));
                // SAFETY: both ranges lie in their blocks, which outlive the queue's commands.
                let event = unsafe {
                    if from == 0 {
                        Some(enqueue!(
                            clEnqueueSVMMemcpy(queue, mode, dst_ptr, src_ptr, size),
                            &[]
                        )?)
                    } else {
                        call!(clEnqueueSVMMemcpy(
                            queue, mode, dst_ptr, src_ptr, size, 0, Null, Null
                        ))?;
                        None
                    }
                };
                model[to..][..size].copy_from_slice(&values[from..][..size]);
                if blocking && dst_grain != Grain::Coarse {
                    t.expect_equal("dst when a blocking copy returns", &dst.host, &model)?;
                }
                dst.expect(t, "dst after a copy", &model)?;
                src.expect(t, "src after a copy", &values)?;
                // A driver may make it a read or a write, and forget to hide that.
                let query = named!(CL_EVENT_COMMAND_TYPE);
                event.map_or(Ok(()), |it| expect_value(t, &it, query, CL_COMMAND_SVM_MEMCPY))
            })?;
        }
    }
    Ok(())
}

/// The pattern is overwritten while the command is held, so the driver must have copied it.
fn fill(t: &Test<'_>, grain: Grain) -> Result {
    for size in pattern_sizes(t)? {
        for (first, count) in [(0, 1024), (1, 1), (3, 101)] {
            t.variant(format!("pattern{size}-first{first}-count{count}"), || {
                let (bytes, mut model) =
                    (random_bytes(t, 0, size), random_bytes(t, 1, 1025 * size));
                let (mut shared, mut pattern) = (Shared::new(t, grain, &model)?, Host::of(&bytes));
                let (hold, start) = (Hold::new(t.context)?, shared.at(first * size));
                let (address, len) = (pattern.const_pointer(), count * size);
                // SAFETY: the range lies in the block, and the pattern has its size.
                unsafe {
                    enqueue!(
                        clEnqueueSVMMemFill(&t.queue, start, address, size, len),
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
    for (_, flags) in MAP_FLAGS {
        for region in [0..WORDS, 0..1, WORDS - 1..WORDS, 1021..2050] {
            let name = format!("flags{}-words{}to{}", flags.value, region.start, region.end);
            t.variant(name, || {
                let values = random_words(t, 0, WORDS);
                let mut shared = Shared::new(t, grain, &values)?;
                t.launch(&kernel, &NdRange::of(&[WORDS]), &[&shared.argument(0), &Value(1u32)])?;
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
            })?;
        }
    }
    Ok(())
}

struct Migration {
    flags: Named<cl_mem_migration_flags>,
    /// Each is the number of an allocation, and an offset in bytes.
    starts: &'static [(usize, usize)],
    /// Empty for `NULL`.
    sizes: &'static [usize],
}

#[rustfmt::skip]
const MIGRATIONS: [Migration; 6] = [
    Migration { flags: named!(CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED),
                starts: &[(0, 0), (1, 0), (2, 0)], sizes: &[] },
    Migration { flags: named!(CL_MIGRATE_MEM_OBJECT_HOST),
                starts: &[(0, 1), (1, 7), (2, 9)], sizes: &[1, 2, 0] },
    Migration { flags: named!(0),
                starts: &[(2, 4001), (0, 21), (1, 4 * WORDS - 1)], sizes: &[4099, 33, 1] },
    Migration { flags: named!(0), starts: &[(0, 128), (0, 192), (1, 0), (1, 64), (2, 5)],
                sizes: &[64, 64, 64, 64, 0] },
    Migration { flags: named!(0),
                starts: &[(1, 0), (1, 0), (2, 0), (2, 2)], sizes: &[0, 1, 4 * WORDS, 0] },
    Migration { flags: named!(CL_MIGRATE_MEM_OBJECT_HOST),
                starts: &[(2, 300), (0, 0)], sizes: &[] },
];

fn migrate(t: &Test<'_>, grain: Grain, reach: Reach) -> Result {
    let sharers = Sharers::new(t, reach, grain, Language::C12)?;
    let (kernel, own) = (sharers.kernel(t, "add_in_place")?, &sharers.sites[0]);
    let other = own.on(&sharers.sites.last().unwrap_or(own).device)?;
    let queues = [other.queue(), own.queue()];
    let values = [0, 1, 2].map(|stream| random_words(t, stream, WORDS));
    let mut all = values
        .iter()
        .map(|values| Shared::new_in(own, grain, values))
        .collect::<Result<Vec<Shared<u32>>>>()?;
    let mut last = own.queue().marker(&[])?;
    for (Migration { flags, starts, sizes }, queue) in
        MIGRATIONS.into_iter().zip(queues.into_iter().cycle())
    {
        let start = |&(which, offset): &(usize, usize)| all[which].at(0).offset(offset);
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
            let (range, pointer) = (NdRange::of(&[WORDS]), shared.argument(0));
            last = t.launch_on(queue, &kernel, &range, &[&pointer, &Value(1u32)])?;
        }
    }
    last.wait()?;
    all.iter_mut().zip(&values).try_for_each(|(shared, values)| {
        let expected = added(values, MIGRATIONS.len() as u32);
        shared.expect(t, "memory after migrations and launches", &expected)
    })
}
