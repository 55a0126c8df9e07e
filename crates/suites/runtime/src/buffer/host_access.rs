//! Host-access and immutable flags refuse what they forbid, and allow everything else.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::{Case, Result, Test};

use super::command::{Command, Op};
use super::map::{MAP_FLAGS, map_region};
use super::raw;
use super::shape::{PACKED, Shape, linear, pitched, rectangle, repeated};
use super::tracked::{IMMUTABLE, PLAIN, Site, Storage, host_may_read, host_may_write};
use super::transfer::{OPS, Transfer};
use super::{CREATING, claiming};

pub const RESTRICTIONS: [(&str, cl_mem_flags); 4] = [
    ("read_only", CL_MEM_HOST_READ_ONLY),
    ("write_only", CL_MEM_HOST_WRITE_ONLY),
    ("no_access", CL_MEM_HOST_NO_ACCESS),
    ("immutable", CL_MEM_IMMUTABLE_EXT),
];

const BYTES: usize = 1021;

/// Gives the buffers that have a restriction, from a kind of storage.
type Restrict = fn(Storage, cl_mem_flags) -> Vec<Storage>;

const HOLDERS: [(&str, &str, Restrict); 3] = [
    ("buffer", "buffer", |storage, flag| vec![storage.with(flag)]),
    ("inherited", "subbuffer", |storage, flag| vec![storage.with(flag).part(0)]),
    ("sub_buffer", "subbuffer", |storage, flag| {
        let mut parents = vec![0, flag];
        if flag == CL_MEM_HOST_NO_ACCESS {
            parents.extend([CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY]);
        }
        parents.into_iter().map(|parent| storage.with(parent).part(flag)).collect()
    }),
];

/// The commands that one case tries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aspect {
    Transfers,
    /// Copies and fills, which host-access flags never forbid.
    Copies,
    AllowedMaps,
    ForbiddenMaps,
}

impl Aspect {
    /// Those that have something to try under `flag`, with their names.
    pub fn under(flag: cl_mem_flags) -> impl Iterator<Item = (&'static str, Aspect)> {
        let all = [
            ("transfers", Aspect::Transfers),
            ("copies", Aspect::Copies),
            ("allowed_maps", Aspect::AllowedMaps),
            ("forbidden_maps", Aspect::ForbiddenMaps),
        ];
        all.into_iter()
            .filter(move |(_, aspect)| aspect.ops().count() + aspect.maps(flag).count() > 0)
    }

    fn ops(self) -> impl Iterator<Item = Op> {
        let of = |op: &Op| {
            if op.is_read() || op.is_write() { Aspect::Transfers } else { Aspect::Copies }
        };
        OPS.into_iter().filter(move |op| of(op) == self)
    }

    pub fn maps(self, flag: cl_mem_flags) -> impl Iterator<Item = Named<cl_map_flags>> {
        let of = move |map| {
            if allows_map(flag, map) { Aspect::AllowedMaps } else { Aspect::ForbiddenMaps }
        };
        MAP_FLAGS.into_iter().map(|(_, map)| map).filter(move |map| of(map.value) == self)
    }
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (restriction, flag) in RESTRICTIONS {
        let is_immutable = flag == CL_MEM_IMMUTABLE_EXT;
        // Whether a sub-buffer can be more immutable than its parent is not specified.
        for &(holder, test, restrict) in &HOLDERS[..if is_immutable { 2 } else { 3 }] {
            for (last, aspect) in Aspect::under(flag) {
                let name = format!("buffer.host_access.{restriction}.{holder}.{last}");
                let case = Case::new(name, CREATING, move |t| access(t, flag, restrict, aspect));
                let refused = aspect.ops().filter(|op| !allows(flag, *op));
                let refused = refused.chain((aspect == Aspect::ForbiddenMaps).then_some(Op::Map));
                let case = refused.fold(case.family("buffer.host_access"), |case, op| {
                    case.provokes(op.function(), CL_INVALID_OPERATION)
                });
                cases.push(match is_immutable {
                    true => claiming(case.requires([IMMUTABLE]), immutable_tests()),
                    false => {
                        case.khronos(format!("test_mem_host_flags:mem_host_{restriction}_{test}"))
                    }
                });
            }
        }
    }
    cases
}

fn immutable_tests() -> impl Iterator<Item = String> {
    let types = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float"];
    let maps = types.map(|name| format!("test_buffers:immutable_buffer_map_{name}"));
    let basic = ["arrayreadwrite", "bufferreadwriterect"];
    maps.into_iter().chain(basic.map(|name| format!("test_basic:immutable_{name}")))
}

fn allows(flag: cl_mem_flags, op: Op) -> bool {
    match op {
        _ if op.is_read() => host_may_read(flag),
        _ if op.is_write() => host_may_write(flag),
        _ => flag != CL_MEM_IMMUTABLE_EXT,
    }
}

fn allows_map(flag: cl_mem_flags, map: cl_map_flags) -> bool {
    (map & CL_MAP_READ == 0 || host_may_read(flag)) && (map == CL_MAP_READ || host_may_write(flag))
}

fn shape_of(op: Op) -> Shape {
    match op {
        Op::Fill => repeated(4, 3, 37),
        _ if op.is_rect() => rectangle([5, 3, 4], pitched([2, 1, 3], 11, 55), PACKED),
        _ => linear(13, 7, 501),
    }
}

fn access(t: &Test<'_>, flag: cl_mem_flags, restrict: Restrict, aspect: Aspect) -> Result {
    for storage in Storage::allowing(flag).flat_map(|storage| restrict(storage, flag)) {
        for is_blocking in [true, false] {
            let (name, flags, mode) = (storage.name, storage.flags, raw::mode(is_blocking));
            t.variant(format!("{name}-flags{flags:#x}-{mode}"), || {
                commands(Site::of(t), storage, flag, aspect, is_blocking)
            })?;
        }
    }
    Ok(())
}

fn commands(
    site: Site<'_>,
    storage: Storage,
    flag: cl_mem_flags,
    aspect: Aspect,
    is_blocking: bool,
) -> Result {
    let (mut buffer, mut free) = (site.random(storage, 0, BYTES)?, site.random(PLAIN, 1, BYTES)?);
    for op in aspect.ops() {
        let transfer = Transfer { op, shape: shape_of(op), is_blocking, refusal: None };
        // The same call is valid without the flag; and any buffer may be copied from.
        transfer.run(&mut free, op.is_copy().then_some(&buffer))?;
        let refusal = (!allows(flag, op)).then_some(CL_INVALID_OPERATION);
        Transfer { refusal, ..transfer }.run(&mut buffer, op.is_copy().then_some(&free))?;
    }
    for flags in aspect.maps(flag) {
        if aspect == Aspect::AllowedMaps {
            map_region(&mut buffer, flags, 13, 501, is_blocking)?;
            continue;
        }
        map_region(&mut free, flags, 13, 501, is_blocking)?;
        let map = Command::new(Op::Map, site.queue, &buffer.memory, raw::null(), shape_of(Op::Map));
        let map = Command { flags, is_blocking, ..map };
        let what = format!("mapping with {}", flags.name);
        // SAFETY: a map uses no memory of ours.
        site.t.expect_error(what, &[CL_INVALID_OPERATION], || unsafe { map.enqueue() })?;
        buffer.check("a buffer after a refused map")?;
    }
    Ok(())
}
