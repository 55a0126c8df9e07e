//! Host-access and immutable flags refuse what they forbid, and allow everything else.

use std::fmt::Display;

use fixtures::Site;
use fixtures::arguments::MAP_FLAGS;
use fixtures::command::{Command, Kind};
use fixtures::constants::MEMORY_FLAGS;
use fixtures::features::IMMUTABLE;
use fixtures::memory::{Memory, host_may_read, host_may_write};
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{self, Event};
use harness::rules::Symptom;
use harness::rules::prelude::*;
use harness::{Case, Result, Stop, Test};

use super::kinds::{BufferKind, PLAIN, blocking_name};
use super::map::{ADDRESS, map_region};
use super::transfer::{KINDS, Refusal, Transfer, one_shape};

const ALLOWED: Rule = Rule {
    id: "buffer.host_access.allowed",
    text: "A command that the access flags of a memory object allow works as it does without \
           them, and one that they forbid changes nothing.",
    section: api("memory-flags-table"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const FORBIDDEN: Rule = Rule {
    id: "buffer.host_access.forbidden",
    text: "A read, a write or a map is refused if the host-access flag of the object, or the one \
           that it inherits, forbids it.",
    section: api("CL_MEM_HOST_NO_ACCESS"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Also,
};

const FORBIDDEN_CODE: Rule = Rule {
    id: "buffer.host_access.error_code",
    text: "The error for a command that a host-access flag forbids is CL_INVALID_OPERATION.",
    section: api("CL_MEM_HOST_NO_ACCESS"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
};

const INVALIDATING: Rule = Rule {
    id: "buffer.host_access.write_invalidate",
    text: "A map with CL_MAP_WRITE_INVALIDATE_REGION gives CL_INVALID_OPERATION if the host may \
           not write the object.",
    section: api("clEnqueueMapBuffer"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
};

const UNWRITABLE: Rule = Rule {
    id: "buffer.host_access.immutable",
    text: "Every command that would change an immutable buffer gives CL_INVALID_OPERATION.",
    section: api("CL_MEM_IMMUTABLE_EXT"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Also,
};

pub const RESTRICTIONS: [(&str, Named<cl_mem_flags>); 4] = [
    ("read_only", cl::named!(CL_MEM_HOST_READ_ONLY)),
    ("write_only", cl::named!(CL_MEM_HOST_WRITE_ONLY)),
    ("no_access", cl::named!(CL_MEM_HOST_NO_ACCESS)),
    ("immutable", cl::named!(CL_MEM_IMMUTABLE_EXT)),
];

const BYTES: usize = 1021;

/// Whole pages, and more than constant memory need hold.
const LARGE_BYTES: usize = 1 << 20;

/// How a buffer comes to have a flag.
struct Holder {
    name: &'static str,
    words: &'static str,
    buffers: fn(BufferKind, cl_mem_flags) -> Vec<BufferKind>,
}

#[rustfmt::skip]
const HOLDERS: &[Holder] = &[
    Holder { name: "buffer", words: "buffers with",
             buffers: |kind, flag| vec![kind.with(flag)] },
    Holder { name: "inherited", words: "sub-buffers that inherit",
             buffers: |kind, flag| vec![kind.with(flag).sub_buffer(0)] },
    Holder { name: "sub_buffer", words: "sub-buffers with",
             buffers: sub_buffers_with },
];

fn sub_buffers_with(kind: BufferKind, flag: cl_mem_flags) -> Vec<BufferKind> {
    let mut parents = vec![0, flag];
    if flag == CL_MEM_HOST_NO_ACCESS {
        parents.extend([CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY]);
    }
    parents.into_iter().map(|parent| kind.with(parent).sub_buffer(flag)).collect()
}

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
    /// Those that have something to try under `flag`.
    pub fn under(flag: cl_mem_flags) -> impl Iterator<Item = Aspect> {
        [Aspect::Transfers, Aspect::Copies, Aspect::AllowedMaps, Aspect::ForbiddenMaps]
            .into_iter()
            .filter(move |aspect| aspect.kinds().count() + aspect.maps(flag).count() > 0)
    }

    /// The case `buffer.host_access.PREFIX.ASPECT`, on `objects` such as "images with" `flag`.
    #[track_caller]
    pub fn case(
        self,
        prefix: &str,
        objects: &str,
        flag: Named<cl_mem_flags>,
        body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
    ) -> Case {
        let (name, commands) = match self {
            Aspect::Transfers => ("transfers", "reads and writes"),
            Aspect::Copies => ("copies", "copies and fills"),
            Aspect::AllowedMaps => ("allowed_maps", "each allowed map"),
            Aspect::ForbiddenMaps => ("forbidden_maps", "each forbidden map"),
        };
        let more: &[Rule] = match self {
            _ if flag.value == CL_MEM_IMMUTABLE_EXT => &[UNWRITABLE, ADDRESS],
            Aspect::Transfers => &[FORBIDDEN, FORBIDDEN_CODE],
            Aspect::Copies => &[],
            Aspect::AllowedMaps => &[ADDRESS],
            Aspect::ForbiddenMaps => &[FORBIDDEN, FORBIDDEN_CODE, INVALIDATING, ADDRESS],
        };
        Case::new(format!("buffer.host_access.{prefix}.{name}"), ALLOWED, body)
            .about(format!("Tries {commands} on {objects} {}.", flag.name))
            .also(more.iter().copied())
    }

    fn kinds(self) -> impl Iterator<Item = Kind> {
        let of = |kind: &Kind| if kind.can_block() { Aspect::Transfers } else { Aspect::Copies };
        KINDS.into_iter().filter(move |kind| of(kind) == self)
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
    for (restriction, named) in RESTRICTIONS {
        let (flag, is_immutable) = (named.value, named.value == CL_MEM_IMMUTABLE_EXT);
        // Whether a sub-buffer can be more immutable than its parent is not specified.
        for holder in &HOLDERS[..if is_immutable { 2 } else { 3 }] {
            for aspect in Aspect::under(flag) {
                let prefix = format!("{restriction}.{}", holder.name);
                let body = move |t: &Test<'_>| access(t, flag, holder, aspect);
                let case = aspect.case(&prefix, holder.words, named, body);
                let refused = aspect.kinds().filter(|kind| !allows(flag, *kind));
                let map = (aspect == Aspect::ForbiddenMaps).then_some(Kind::MapBuffer);
                let case =
                    refused.chain(map).fold(case.family("buffer.host_access"), |case, kind| {
                        case.provokes(kind.function(), CL_INVALID_OPERATION)
                    });
                let case = case.requires(is_immutable.then_some(IMMUTABLE));
                let tests = claims(restriction, holder.name, aspect);
                cases.push(tests.into_iter().fold(case, Case::khronos));
            }
        }
    }
    cases
}

/// Khronos never lets a sub-buffer inherit the flag. It tries a rectangle on the parent too.
fn claims(restriction: &str, holder: &str, aspect: Aspect) -> Vec<String> {
    let objects: &[&str] = match (restriction, holder, aspect) {
        ("immutable", "buffer", _) => return immutable_tests(aspect),
        (_, "inherited", _) | (_, _, Aspect::Copies) => &[],
        (_, "buffer", Aspect::Transfers) => &["buffer", "subbuffer"],
        (_, "buffer", _) => &["buffer"],
        _ => &["subbuffer"],
    };
    objects.iter().map(|it| format!("test_mem_host_flags:mem_host_{restriction}_{it}")).collect()
}

fn immutable_tests(aspect: Aspect) -> Vec<String> {
    const RECT: &str = "test_basic:immutable_bufferreadwriterect";
    let (types, others): (&[&str], &[&str]) = match aspect {
        Aspect::Transfers => (&[], &[RECT, "test_basic:immutable_arrayreadwrite"]),
        Aspect::Copies => {
            (&[], &[RECT, "test_buffers:buffer_copy", "test_buffers:buffer_partial_copy"])
        }
        Aspect::AllowedMaps => (
            &["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float"],
            &[RECT],
        ),
        Aspect::ForbiddenMaps => (&[], &["test_basic:enqueue_map_buffer"]),
    };
    let maps = types.iter().map(|name| format!("test_buffers:immutable_buffer_map_{name}"));
    maps.chain(others.iter().map(|test| test.to_string())).collect()
}

fn allows(flag: cl_mem_flags, kind: Kind) -> bool {
    match kind {
        _ if kind.is_read() => host_may_read(flag),
        _ if kind.is_write() => host_may_write(flag),
        _ => flag != CL_MEM_IMMUTABLE_EXT,
    }
}

fn allows_map(flag: cl_mem_flags, map: cl_map_flags) -> bool {
    (map & CL_MAP_READ == 0 || host_may_read(flag)) && (map == CL_MAP_READ || host_may_write(flag))
}

/// For a call that `flag` forbids. `map_flags` is 0 unless it is a map.
pub fn expect_forbidden<T>(
    t: &Test<'_>,
    what: impl Display,
    (flag, map_flags): (cl_mem_flags, cl_map_flags),
    call: impl FnOnce() -> cl::Result<T>,
) -> Result {
    let rule = match (flag, map_flags) {
        (CL_MEM_IMMUTABLE_EXT, _) => UNWRITABLE,
        (_, CL_MAP_WRITE_INVALIDATE_REGION) => INVALIDATING,
        _ => FORBIDDEN,
    };
    let what = format!("{what}, though the object has {}", MEMORY_FLAGS.show(flag));
    match t.under(&rule, || t.expect_error(what, &[CL_INVALID_OPERATION], call)) {
        // The call was refused all the same, so nothing stands in the way of later checks.
        Err(Stop::Fail(mut check)) if check.symptom == Symptom::WrongCode => {
            check.rule = Some(if rule == UNWRITABLE { rule } else { FORBIDDEN_CODE });
            t.go_on(Err(Stop::Fail(check)))
        }
        other => other,
    }
}

fn access(t: &Test<'_>, flag: cl_mem_flags, holder: &Holder, aspect: Aspect) -> Result {
    for buffer in BufferKind::allowing(flag).flat_map(|kind| (holder.buffers)(kind, flag)) {
        for blocking in [true, false] {
            let (name, flags, mode) = (buffer.name, buffer.flags, blocking_name(blocking));
            t.variant(format!("{name}-flags{flags:#x}-{mode}"), || {
                commands(t, buffer, flag, aspect, blocking)
            })?;
        }
    }
    Ok(())
}

fn commands(
    t: &Test<'_>,
    buffer_kind: BufferKind,
    flag: cl_mem_flags,
    aspect: Aspect,
    blocking: bool,
) -> Result {
    let site = Site::of(t)?;
    let mut buffer = buffer_kind.random(t, &site, 0, BYTES)?;
    let mut unrestricted = PLAIN.random(t, &site, 1, BYTES)?;
    for kind in aspect.kinds() {
        let transfer = Transfer { kind, shape: one_shape(kind), blocking, refusal: None };
        // The same call is valid without the flag; and any buffer may be copied from.
        transfer.run(t, &mut unrestricted, kind.is_copy().then_some(&buffer))?;
        let forbidden: Refusal<'_> = &|call: &dyn Fn() -> cl::Result<Event>| {
            expect_forbidden(t, kind.function(), (flag, 0), call)
        };
        let transfer = Transfer { refusal: (!allows(flag, kind)).then_some(forbidden), ..transfer };
        transfer.run(t, &mut buffer, kind.is_copy().then_some(&unrestricted))?;
    }
    for flags in aspect.maps(flag) {
        if aspect == Aspect::AllowedMaps {
            map_region(t, &mut buffer, flags, (13, 501), blocking)?;
            if flag == CL_MEM_IMMUTABLE_EXT {
                // A fenced block of this size begins at a page, as a zero-copy path may need.
                let seed = t.rng(2).u64(..);
                let mut large = Memory::fenced(&site, buffer_kind.storage(), seed, LARGE_BYTES)?;
                map_region(t, &mut large, flags, (0, LARGE_BYTES), blocking)?;
            }
            continue;
        }
        map_region(t, &mut unrestricted, flags, (13, 501), blocking)?;
        let map = one_shape(Kind::MapBuffer).command(Kind::MapBuffer, &buffer, &buffer);
        let map = Command { flags: flags.value, blocking, ..map };
        let what = format!("mapping with {}", flags.name);
        // SAFETY: a map uses no host memory.
        expect_forbidden(t, &what, (flag, map.flags), || unsafe { map.enqueue() })?;
        buffer.expect(t, "a buffer after a refused map")?;
    }
    if aspect == Aspect::Transfers {
        // A program has only this way to see what it wrote, if it may not read.
        let kind = Kind::CopyBuffer;
        let copy = Transfer { kind, shape: one_shape(kind), blocking, refusal: None };
        copy.run(t, &mut unrestricted, Some(&buffer))?;
    }
    Ok(())
}
