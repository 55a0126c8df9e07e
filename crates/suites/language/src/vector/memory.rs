//! `vloadn` and `vstoren`, in each address space and at each misalignment.

use harness::cl::sys::*;
use harness::cl::{Info, Kernel, NdRange, named};
use harness::oracle::{Allowed, Scalar, Type, with_scalar};
use harness::rules::prelude::*;
use harness::{Argument, Case, Demand, Language, Local, Result, Rng, Source, Test, Value};

use super::values::Values;
use super::{WIDTHS, requirement, with_program};
use crate::common::claiming;
use crate::common::moves::MOVES_KEEP_BITS;
use crate::limits::GENERIC;

const VLOAD: Rule = Rule {
    id: "vector.vload",
    text: "vloadn reads the n values at p + offset * n, where p need be aligned only for one \
           value.",
    section: opencl_c("vector-data-load-and-store-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const VSTORE: Rule = Rule {
    id: "vector.vstore",
    text: "vstoren writes the n values at p + offset * n and nothing beside them, where p need be \
           aligned only for one value.",
    section: opencl_c("vector-data-load-and-store-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ITEMS: usize = 512;

/// The values in a work-item's own region, which passes 256 bytes. It is odd, so that regions
/// start at every alignment.
fn region(ty: Type) -> usize {
    (259 / ty.bytes()).max(67)
}

/// The most values that loads choose from, where work-items share them.
fn most_shared(ty: Type) -> usize {
    (10_243 / ty.bytes()).max(2039)
}

/// The kernels give each vector that they load or store the room of this many values.
const SLOT: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Space {
    Global,
    Constant,
    Local,
    Private,
    /// Work-items take turns at global, local and private memory.
    Generic,
}

const SPACES: [(&str, Space); 5] = [
    ("global", Space::Global),
    ("constant", Space::Constant),
    ("local", Space::Local),
    ("private", Space::Private),
    ("generic", Space::Generic),
];

impl Space {
    fn uses(self, other: Space) -> bool {
        self == other || self == Space::Generic
    }
}

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for (name, space) in SPACES {
        for ty in Type::all() {
            // Halves may be NaNs, and are compared bit for bit.
            let compared = if ty == Type::Half { Type::Ushort } else { ty };
            let load = with_scalar!(compared, T => load::<T> as Body);
            cases.push(case("vload", VLOAD, include_str!("load.cl"), load, (name, space), ty));
            let store = with_scalar!(compared, T => store::<T> as Body);
            if space != Space::Constant {
                cases.push(case(
                    "vstore",
                    VSTORE,
                    include_str!("store.cl"),
                    store,
                    (name, space),
                    ty,
                ));
            }
        }
    }
    cases.sort_by_key(|case| case.family.clone());
    cases
}

type Body = fn(&Test<'_>, Space, Type, Values) -> Result;

#[track_caller]
fn case(
    function: &str,
    rule: Rule,
    text: &'static str,
    body: Body,
    (name, space): (&str, Space),
    ty: Type,
) -> Case {
    let choice = match space {
        Space::Global | Space::Constant => "(a)",
        Space::Local => "(b)",
        Space::Private => "(c)",
        Space::Generic => "(item % 3 == 0 ? (type)(a) : item % 3 == 1 ? (type)(b) : (type)(c))",
    };
    let source = Source::new(text)
        .define("T", ty.name())
        .define("VECTOR(n)", format!("{}##n", ty.name()))
        .define("REGION", region(ty))
        .define("SPACE", if space == Space::Generic { "" } else { name })
        .define("ARGUMENT_SPACE", if space == Space::Constant { "constant" } else { "global" })
        .define("USES_LOCAL", u8::from(space.uses(Space::Local)))
        .define("USES_PRIVATE", u8::from(space.uses(Space::Private)))
        .define("CHOOSE(type, a, b, c)", choice);
    let case_name = format!("vector.{function}.{name}.{}", ty.name());
    let run = move |t: &Test<'_>| {
        body(t, space, ty, Values::Distinct)?;
        if ty != Type::Half {
            return Ok(());
        }
        t.under(&MOVES_KEEP_BITS, || body(t, space, ty, Values::NanOrSubnormal))
    };
    let case = Case::new(case_name, rule, run)
        .also((ty == Type::Half).then_some(MOVES_KEEP_BITS))
        .about(format!(
            "Calls {function}2 to {function}16 on {name} {} at every alignment.",
            ty.name()
        ))
        .call(format!("{function}n"))
        .family(format!("vector.{function}"))
        .requires(requirement(ty));
    let tests = match (space, function) {
        // Khronos builds in the newest language, where these spaces take the generic overloads.
        (Space::Generic, _) => format!("{function}_global {function}_local {function}_private"),
        // Its tests of other things move their vectors with these.
        (Space::Global, "vload") => "vload_global vector_creation astype".into(),
        (Space::Global, _) => "vstore_global vector_creation astype vector_swizzle".into(),
        _ => format!("{function}_{name}"),
    };
    let case = claiming(case, "test_basic", &tests);
    let (case, language) = match space {
        Space::Generic => (case.requires([GENERIC]), Language::C20),
        _ => (case, Language::C12),
    };
    with_program(case, source.language(language), &[ty])
}

fn drawn<T: Scalar>(values: Values, ty: Type, count: usize, rng: &mut Rng) -> Vec<T> {
    values.generate(ty, count, rng).into_iter().map(T::with_bits).collect()
}

/// Where each work-item's vector of each width starts among `count` values: at each of the first
/// places, at each of the last, and then anywhere.
fn places(count: usize, rng: &mut Rng) -> Vec<u32> {
    let mut place = |item: usize, width: usize| match item / SLOT {
        0 => item,
        1 => count - width - item % SLOT,
        _ => rng.usize(..=count - width),
    };
    (0..ITEMS).flat_map(|item| WIDTHS.map(|width| place(item, width) as u32)).collect()
}

/// One vector of a kernel: its work-item, its width, and its first value among those of `places`.
fn access(places: &[u32], slot: usize) -> (usize, usize, usize) {
    let (item, width) = (slot / 2 / WIDTHS.len(), WIDTHS[slot / 2 % WIDTHS.len()]);
    (item, width, if slot.is_multiple_of(2) { places[slot / 2] as usize } else { 3 * width + 1 })
}

/// How many values fit easily in local memory.
fn local_room(t: &Test<'_>, ty: Type) -> Result<usize> {
    let bytes: cl_ulong = t.device.get(named!(CL_DEVICE_LOCAL_MEM_SIZE))?;
    Ok((bytes.min(1 << 20) as usize / 2 / ty.bytes()).max(region(ty)))
}

/// In groups of at most `most`.
fn range(t: &Test<'_>, kernel: &Kernel, most: usize) -> Result<NdRange> {
    let most = most.min(t.work_group_size(kernel)?).min(t.work_item_sizes()?[0]);
    Ok(NdRange { local: vec![1 << most.clamp(1, ITEMS).ilog2()], ..NdRange::of(&[ITEMS]) })
}

fn launch(t: &Test<'_>, kernel: &Kernel, range: &NdRange, arguments: &[&dyn Argument]) -> Result {
    t.at_limit(Demand::of_group(range.local[0], t.work_group_size(kernel)?), || {
        t.launch(kernel, range, arguments)?;
        Ok(t.queue.finish()?)
    })
}

fn load<T: Scalar>(t: &Test<'_>, space: Space, ty: Type, values: Values) -> Result {
    let (kernel, rng) = (t.kernel("load")?, &mut t.rng(0));
    let count = match space {
        Space::Global => most_shared(ty),
        Space::Constant => {
            let bytes: cl_ulong = t.device.get(named!(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE))?;
            (bytes / size_of::<T>() as u64).min(most_shared(ty) as u64) as usize
        }
        Space::Local => most_shared(ty).min(local_room(t, ty)?),
        Space::Private | Space::Generic => region(ty),
    };
    let (values, places) = (drawn::<T>(values, ty, count, rng), places(count, rng));
    let (input, at) = (t.input(&values)?, t.input(&places)?);
    let results = t.output::<T>(2 * SLOT * places.len())?;
    let local = Local(if space.uses(Space::Local) { count } else { 1 } * size_of::<T>());
    let range = range(t, &kernel, ITEMS)?;
    launch(t, &kernel, &range, &[&input, &at, &results, &local, &Value(count as u32)])?;
    let allowed = |index: usize| {
        let ((_, width, first), lane) = (access(&places, index / SLOT), index % SLOT);
        (lane < width).then(|| Allowed::exactly(values[first + lane]))
    };
    let label = |index: usize| {
        let ((item, width, first), lane) = (access(&places, index / SLOT), index % SLOT);
        let (offset, shift) = (first / width, first % width);
        format!("lane {lane} of vload{width}({offset}, p + {shift}) in work-item {item}")
    };
    t.expect_each("the loaded vectors", &t.read(&results)?, allowed, label)
}

fn store<T: Scalar>(t: &Test<'_>, space: Space, ty: Type, values: Values) -> Result {
    let (kernel, rng, region) = (t.kernel("store")?, &mut t.rng(0), region(ty));
    let (before, places) = (drawn::<T>(values, ty, ITEMS * region, rng), places(region, rng));
    let vectors = drawn::<T>(values, ty, 2 * SLOT * places.len(), rng);
    let (input, at, regions) = (t.input(&vectors)?, t.input(&places)?, t.input(&before)?);
    let range = range(t, &kernel, local_room(t, ty)? / region)?;
    let local_count = if space.uses(Space::Local) { range.local[0] * region } else { 1 };
    let local = Local(local_count * size_of::<T>());
    launch(t, &kernel, &range, &[&input, &at, &regions, &local, &Value(region as u32)])?;

    // The lane of `vectors` that is stored last at each place.
    let mut writers: Vec<Option<usize>> = vec![None; before.len()];
    for slot in (0..places.len()).flat_map(|pair| [2 * pair + 1, 2 * pair]) {
        let (item, width, first) = access(&places, slot);
        for lane in 0..width {
            writers[item * region + first + lane] = Some(slot * SLOT + lane);
        }
    }
    let expected = |index: usize| writers[index].map_or(before[index], |lane| vectors[lane]);
    let label = |index: usize| {
        let writer = writers[index].map_or("no store".into(), |lane| {
            format!("lane {} of a vstore{}", lane % SLOT, access(&places, lane / SLOT).1)
        });
        format!("value {} of work-item {}, written by {writer}", index % region, index / region)
    };
    let allowed = |index: usize| Some(Allowed::exactly(expected(index)));
    t.expect_each("the memory after the stores", &t.read(&regions)?, allowed, label)
}
