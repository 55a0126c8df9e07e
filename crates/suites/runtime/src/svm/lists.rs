//! Linked lists that cross allocations, made and followed by the host and by devices in turn.

use harness::cl::arg::{Null, Pointer};
use harness::cl::sys::*;
use harness::cl::{Context, Host, Info, Kernel, Mem, NdRange, Queue, Version, call, named};
use harness::{Argument, Case, Feature, Requirement, Result, Test, Value};

use super::allocation::buffer_over;
use super::memory::{At, Grain, Shared, capabilities, declare_pointers};
use super::{CONSISTENCY, claim, source};
use crate::kernel::pair::{Fit, Pair, has_partner};
use crate::kernel::{Sharing, kernel, null};

const LISTS: usize = 61;
const LENGTH: usize = 32;

const SHARES: Fit = |_, other| {
    let version = Version::parse(&other.text(named!(CL_DEVICE_VERSION))?).unwrap_or(Version(1, 0));
    Ok(capabilities(other, version)? != 0 && Requirement::Compiler.is_met_by(other)?)
};

static SHARING_PARTNER: Feature = Feature {
    name: "a second device with shared virtual memory",
    is_there: |device, _| has_partner(device, SHARES),
};

/// How the four pools, which are the halves of two allocations, reach a kernel.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Pointers,
    /// Only the first pool is an argument of the kernel that follows the lists.
    Declared,
    Buffers,
    SubBuffers,
    TwoDevices,
}

const ROWS: [(&str, Grain, Way, &[&str]); 7] = [
    ("coarse", Grain::Coarse, Way::Pointers, &["shared_address_space_coarse_grain_new_api"]),
    ("declared", Grain::Coarse, Way::Declared, &[]),
    (
        "buffers",
        Grain::Coarse,
        Way::Buffers,
        &["shared_address_space_coarse_grain_old_api", "cross_buffer_pointers_coarse_grain"],
    ),
    ("sub_buffers", Grain::Coarse, Way::SubBuffers, &["shared_sub_buffers"]),
    ("fine", Grain::Fine, Way::Pointers, &["shared_address_space_fine_grain_buffers"]),
    ("system", Grain::System, Way::Pointers, &["shared_address_space_fine_grain"]),
    ("two_devices", Grain::Coarse, Way::TwoDevices, &["shared_address_space_coarse_grain_new_api"]),
];

pub fn cases() -> Vec<Case> {
    let case = |(name, grain, way, claims): (&str, Grain, Way, &[&str])| {
        let case = Case::new(format!("svm.lists.{name}"), CONSISTENCY, move |t| run(t, grain, way))
            .family("svm.lists")
            .requires([grain.requirement()])
            .requires((way == Way::TwoDevices).then_some(Requirement::Feature(&SHARING_PARTNER)))
            .sharing(source());
        claims.iter().fold(case, |case, test| case.khronos(claim(test)))
    };
    ROWS.map(case).into()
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
    fn new(t: &Test<'_>, place: (&Context, &Queue), grain: Grain, way: Way) -> Result<Pools> {
        let align_bits: cl_uint = t.device.get(named!(CL_DEVICE_MEM_BASE_ADDR_ALIGN))?;
        let half = (2 * LISTS * LENGTH / 4).next_multiple_of(align_bits as usize / 8);
        let allocate = || Shared::new_in(place, grain, &vec![0; 2 * half]);
        let mut pools = Pools {
            sub_buffers: Vec::new(),
            buffers: Vec::new(),
            allocations: [allocate()?, allocate()?],
            half,
        };
        let bytes = half * size_of::<usize>();
        if matches!(way, Way::Buffers | Way::SubBuffers) {
            for shared in &pools.allocations {
                pools.buffers.push(buffer_over(place.0, shared.at(0), 2 * bytes)?);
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
            null()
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
                None => At(self.address(0, pool)).set(kernel, pool as cl_uint),
            }?;
        }
        Ok(())
    }
}

fn run(t: &Test<'_>, grain: Grain, way: Way) -> Result {
    let (context, queues, [link, walk]) = if way == Way::TwoDevices {
        let Pair { context, other } = Pair::new(t, SHARES)?;
        let program = t.program_in(&context)?;
        // SAFETY: there is no list and no callback.
        unsafe { call!(clBuildProgram(&program, 0, Null, Null, Null, Null)) }?;
        let queues = vec![context.queue(t.device, named!(0))?, context.queue(&other, named!(0))?];
        (context, queues, [program.kernel(c"link")?, program.kernel(c"walk")?])
    } else {
        (t.context.retain()?, vec![t.queue.retain()?], [kernel(t, "link")?, kernel(t, "walk")?])
    };
    let (place, range) = ((&context, &queues[0]), NdRange::of(&[LISTS]));
    // The maker is a device, or else the host.
    for maker in 0..=queues.len() {
        t.variant(
            if maker == queues.len() { "host".into() } else { format!("device{maker}") },
            || {
                let mut pools = Pools::new(t, place, grain, way)?;
                if let Some(queue) = queues.get(maker) {
                    pools.set(&link)?;
                    Value(if way == Way::Buffers { pools.half as u32 / 2 } else { 0 })
                        .set(&link, 4)?;
                    Value(LENGTH as u32).set(&link, 5)?;
                    queue.launch(&link, &range, &[])?.wait()?;
                } else {
                    pools.visit(place.1, |host, word, next, value| {
                        host.write_pointer(word, next);
                        host.write(word + 1, &[value]);
                        Ok(())
                    })?;
                }

                pools.visit(place.1, |host, word, next, value| {
                    t.expect_equal(
                        "the value of a node",
                        host.view().slice(word + 1..word + 2),
                        &[value],
                    )?;
                    t.expect_pointer(
                        format_args!("the successor of node {value}"),
                        host.view().slice(word..word + 1),
                        next,
                    )
                })?;
                for queue in &queues {
                    let mut out = Shared::new_in(place, grain, &[0u32; LISTS * LENGTH])?;
                    pools.set(&walk)?;
                    if way == Way::Declared {
                        (1..4).try_for_each(|index| At(pools.address(0, 0)).set(&walk, index))?;
                        declare_pointers(&walk, &[pools.address(0, 1)])?;
                    }
                    At(out.at(0)).set(&walk, 4)?;
                    Value(LENGTH as u32).set(&walk, 5)?;
                    queue.launch(&walk, &range, &[])?.wait()?;
                    let expected: Vec<u32> = (1..=(LISTS * LENGTH) as u32).collect();
                    out.expect(t, "the values that a kernel found along the lists", &expected)?;
                }
                Ok(())
            },
        )?;
    }
    Ok(())
}
