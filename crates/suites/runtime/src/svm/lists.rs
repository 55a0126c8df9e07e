//! Linked lists that cross allocations, made and followed by the host and by devices in turn.

use fixtures::Site;
use fixtures::devices::alignment_of;
use fixtures::kernels::{CommonProgram, SvmPointer};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{Host, Kernel, Mem, NdRange, Queue, named};
use harness::rules::prelude::*;
use harness::{Argument, Case, Depth, Language, Result, Test, Value};

use super::allocation::buffer_over;
use super::memory::{Grain, Shared, declare_pointers};
use super::sharers::{Reach, Sharers};
use super::source;

const SAME_ADDRESSES: Rule = Rule {
    id: "svm.lists",
    text: "A pointer into shared virtual memory means the same on the host and on each device, \
           and what one of them wrote there shows to the others after a synchronization point.",
    section: api("_memory_consistency_for_svm_allocations"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LISTS: usize = 61;
const LENGTH: usize = 32;

/// How the four pools, which are the halves of two allocations, reach a kernel.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Pointers,
    /// Only the first pool is an argument of the kernel that follows the lists.
    Declared,
    Buffers,
    SubBuffers,
}

pub fn cases() -> Vec<Case> {
    let alone = |name: &str| name.to_string();
    let together = |name: &str| match name {
        "coarse" => "two_devices".into(),
        _ => format!("two_devices_{name}"),
    };
    let mut cases = vec![case("declared", Grain::Coarse, Way::Declared, Reach::OneDevice)];
    for (reach, name) in [(Reach::OneDevice, alone as fn(&str) -> String), (Reach::Peers, together)]
    {
        cases.extend([
            case(&name("coarse"), Grain::Coarse, Way::Pointers, reach)
                .khronos("test_svm:svm_shared_address_space_coarse_grain_new_api"),
            case(&name("buffers"), Grain::Coarse, Way::Buffers, reach)
                .khronos("test_svm:svm_shared_address_space_coarse_grain_old_api")
                .khronos("test_svm:svm_cross_buffer_pointers_coarse_grain"),
            case(&name("sub_buffers"), Grain::Coarse, Way::SubBuffers, reach)
                .khronos("test_svm:svm_shared_sub_buffers"),
            case(&name("fine"), Grain::Fine, Way::Pointers, reach)
                .khronos("test_svm:svm_shared_address_space_fine_grain_buffers"),
            case(&name("system"), Grain::System, Way::Pointers, reach)
                .khronos("test_svm:svm_shared_address_space_fine_grain"),
        ]);
    }
    cases
}

#[track_caller]
fn case(name: &str, grain: Grain, way: Way, reach: Reach) -> Case {
    let how = match way {
        Way::Pointers => "as pointers",
        Way::Declared => "through clSetKernelExecInfo",
        Way::Buffers => "as buffers",
        Way::SubBuffers => "as sub-buffers",
    };
    let place = if reach == Reach::Peers { ", on several devices" } else { "" };
    Case::new(format!("svm.lists.{name}"), SAME_ADDRESSES, move |t| run(t, grain, way, reach))
        .about(format!(
            "Links and follows lists across two allocations, which kernels get {how}{place}."
        ))
        .family("svm.lists")
        .requires([grain.requirement()].into_iter().chain(reach.requirement(grain)))
        .common_program(source())
}

/// A node is two words: the next node, and a value.
struct Pools {
    /// Over the allocations, so they are released first.
    sub_buffers: Vec<Mem>,
    buffers: Vec<Mem>,
    allocations: [Shared<usize>; 2],
    /// Words in each half.
    half: usize,
}

impl Pools {
    fn new(t: &Test<'_>, site: &Site, grain: Grain, way: Way) -> Result<Pools> {
        // At full depth, the nodes of an allocation lie megabytes apart.
        let words = if t.depth == Depth::Full { 1 << 19 } else { 2 * LISTS * LENGTH / 4 };
        let half = words.next_multiple_of(alignment_of(t.device)?);
        let allocate = || Shared::new_in(site, grain, &vec![0; 2 * half]);
        let mut pools = Pools {
            sub_buffers: Vec::new(),
            buffers: Vec::new(),
            allocations: [allocate()?, allocate()?],
            half,
        };
        let bytes = half * size_of::<usize>();
        if matches!(way, Way::Buffers | Way::SubBuffers) {
            for shared in &pools.allocations {
                pools.buffers.push(buffer_over(site.context(), shared.at(0), 2 * bytes)?);
            }
        }
        if way == Way::SubBuffers {
            for pool in 0..4 {
                pools
                    .sub_buffers
                    .push(pools.buffers[pool % 2].sub_buffer(pool / 2 * bytes, bytes)?);
            }
        }
        Ok(pools)
    }

    /// The first word of a node in its allocation, which is number `place % 2`.
    fn word(&self, list: usize, place: usize) -> usize {
        place % 4 / 2 * self.half + 2 * (place / 4 * LISTS + list)
    }

    fn address(&self, list: usize, place: usize) -> Pointer {
        if place == LENGTH {
            Pointer::null()
        } else {
            self.allocations[place % 2].at(self.word(list, place))
        }
    }

    /// Gives the host each node: its memory, first word, successor and value.
    fn visit(
        &mut self,
        queue: &Queue,
        act: impl Fn(&mut Host<usize>, usize, Pointer, usize) -> Result,
    ) -> Result {
        for which in 0..2 {
            let nodes = (0..LISTS)
                .flat_map(|list| (which..LENGTH).step_by(2).map(move |place| (list, place)));
            let nodes: Vec<(usize, Pointer, usize)> = nodes
                .map(|(list, place)| {
                    (
                        self.word(list, place),
                        self.address(list, place + 1),
                        list * LENGTH + place + 1,
                    )
                })
                .collect();
            let all = |host: &mut Host<usize>| {
                nodes.into_iter().try_for_each(|(word, next, value)| act(host, word, next, value))
            };
            match self.buffers.get(which) {
                Some(buffer) => all(&mut queue.map(
                    buffer,
                    named!(CL_MAP_READ | CL_MAP_WRITE),
                    0,
                    2 * self.half,
                )?)?,
                None => self.allocations[which].access(all)??,
            }
        }
        Ok(queue.finish()?)
    }

    fn set(&self, kernel: &Kernel) -> Result {
        for pool in 0..4 {
            match self.sub_buffers.get(pool).or(self.buffers.get(pool % 2)) {
                Some(memory) => memory.set(kernel, pool as cl_uint),
                None => SvmPointer(self.address(0, pool)).set(kernel, pool as cl_uint),
            }?;
        }
        Ok(())
    }
}

fn run(t: &Test<'_>, grain: Grain, way: Way, reach: Reach) -> Result {
    let sharers = Sharers::new(t, reach, grain, Language::C12)?;
    let (sites, link, walk) =
        (&sharers.sites, sharers.kernel(t, "link")?, sharers.kernel(t, "walk")?);
    let (own, range) = (&sites[0], NdRange::of(&[LISTS]));
    // Each device links the lists in turn, and then the host.
    for (index, linker) in sites.iter().map(Some).chain([None]).enumerate() {
        t.variant(linker.map_or("host".into(), |_| format!("device{index}")), || {
            let mut pools = Pools::new(t, own, grain, way)?;
            if let Some(site) = linker {
                pools.set(&link)?;
                link.set_value(4, &if way == Way::Buffers { pools.half as u32 / 2 } else { 0 })?;
                link.set_value(5, &(LENGTH as u32))?;
                site.queue().launch(&link, &range, &[])?.wait()?;
            } else {
                pools.visit(own.queue(), |host, word, next, value| {
                    host.write_pointer(word, next);
                    host.write(word + 1, &[value]);
                    Ok(())
                })?;
            }

            // Devices come first, since a map may bring a stale copy up to date.
            sites.iter().try_for_each(|site| {
                let mut out = Shared::new_in(own, grain, &[0u32; LISTS * LENGTH])?;
                pools.set(&walk)?;
                if way == Way::Declared {
                    (1..4)
                        .try_for_each(|index| SvmPointer(pools.address(0, 0)).set(&walk, index))?;
                    declare_pointers(&walk, &[pools.address(0, 1)])?;
                }
                out.argument(0).set(&walk, 4)?;
                Value(LENGTH as u32).set(&walk, 5)?;
                site.queue().launch(&walk, &range, &[])?.wait()?;
                let expected: Vec<u32> = (1..=(LISTS * LENGTH) as u32).collect();
                out.expect(t, "the values that a kernel found along the lists", &expected)
            })?;
            pools.visit(own.queue(), |host, word, next, value| {
                let field = |index: usize| host.view().slice(word + index..word + index + 1);
                t.expect_equal("the value of a node", field(1), &[value])?;
                t.expect_pointer(format_args!("the successor of node {value}"), field(0), next)
            })
        })?;
    }
    Ok(())
}
