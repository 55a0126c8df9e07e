//! Loads and stores of halves, which need no `cl_khr_fp16`.

mod forms;

use harness::cl::Version;
use harness::oracle::Type::{Double, Float, Half};
use harness::oracle::convert::Conversion;
use harness::oracle::model::{BATCH, Profile};
use harness::oracle::{Rounding, Type};
use harness::rules::prelude::*;
use harness::{Case, Language, Requirement, Source};

use self::forms::{Layout, Place, Space};
use crate::convert::{MODES, with_hard_inputs};
use crate::sweep::{Form, Operation};

const HALVES: Rule = Rule {
    id: "half.load_and_store",
    text: "vload_half is exact, and vstore_half rounds as its suffix says, in every address space and at every width.",
    section: opencl_c("vector-data-load-and-store-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub fn cases() -> Vec<Case> {
    let layouts = [Layout::Packed, Layout::Aligned];
    let mut cases: Vec<Case> = layouts.map(load).into();
    cases.extend(layouts.map(generic_load));
    for source in [Float, Double] {
        for layout in layouts {
            cases.extend(MODES.map(|mode| store(source, layout, mode)));
            cases.extend(MODES.map(|mode| generic_store(source, layout, mode)));
        }
        cases.push(round_trip(source));
    }
    cases
}

fn operation(
    source: Type,
    destination: Type,
    rounding: Option<Rounding>,
    code: String,
) -> Operation {
    let model = move |profile: &Profile| {
        Conversion::of_stored_halves(source, destination, rounding, profile).model()
    };
    Operation::new(&[source], &[destination], code, model).storing_halves().always_with_infinities()
}

/// The built-in's name, and its operation.
fn loading(layout: Layout) -> (String, Operation) {
    let name = format!("vload{}_half", layout.letter());
    let code = format!("r = {name}@(0, (private const half *)&x);");
    (name, operation(Half, Float, None, code))
}

fn storing(
    source: Type,
    layout: Layout,
    (mode, rounding): (&str, Option<Rounding>),
) -> (String, Operation) {
    let stem = format!("vstore{}_half", layout.letter());
    let code = format!("{stem}@{mode}(x, 0, (private half *)&r);");
    (
        format!("{stem}{mode}"),
        with_hard_inputs(operation(source, Half, rounding, code), source, Half),
    )
}

fn load(layout: Layout) -> Case {
    // With groups and blocks so small, an embedded device's 1 KiB of constant memory is enough.
    const ITEMS: usize = 8;
    let mut forms: Vec<Form> = Vec::new();
    for space in ["global", "constant"] {
        let copy = |at: Place<'_>| at.write(&at.load_halves(space, "in0"), "out0");
        forms.extend(forms::in_buffers(layout, space, &copy));
    }
    for space in [Space::Local { items: ITEMS }, Space::Private] {
        forms.extend(layout.widths().map(|width| forms::staged_load(layout, width, space)));
    }
    let (name, operation) = loading(layout);
    operation
        .forms(forms)
        .most_group_items(ITEMS)
        .most_block_inputs(BATCH)
        .case(format!("half.{name}.f16"), HALVES)
        .family("half.load")
        .khronos(format!("test_half:{name}"))
}

fn store(source: Type, layout: Layout, (mode, rounding): (&str, Option<Rounding>)) -> Case {
    const ITEMS: usize = 64;
    let copy = |at: Place<'_>| at.store_halves(mode, &at.read("in0"), "global", "out0");
    let mut forms = forms::in_buffers(layout, "global", &copy);
    for space in [Space::Local { items: ITEMS }, Space::Private] {
        forms.extend(layout.widths().map(|width| forms::staged_store(layout, width, space, mode)));
    }
    let (name, operation) = storing(source, layout, (mode, rounding));
    operation
        .forms(forms)
        .most_group_items(ITEMS)
        // With a score of kernels each, joined programs would take too long to build.
        .built(Source::apart)
        .full(1 << 32)
        .case(format!("half.{name}.{}", source.label()), HALVES)
        .family("half.store")
        .khronos(format!("test_half:{name}"))
}

/// The overloads of a generic pointer, which from OpenCL C 2.0 on stand in for all but `constant`.
fn generic(operation: Operation, name: &str, ty: Type) -> Case {
    operation
        .most_group_items(GENERIC_ITEMS)
        .language(Language::C20)
        .case(format!("half.{name}_generic.{}", ty.label()), HALVES)
        .requires([Requirement::Version(Version(2, 0))])
        .khronos(format!("test_half:{name}"))
}

/// To save kernels, memory other than global has this width alone.
const GENERIC_WIDTH: usize = 4;
const GENERIC_ITEMS: usize = 64;
const GENERIC_SPACES: [Space; 2] = [Space::Local { items: GENERIC_ITEMS }, Space::Private];

fn generic_load(layout: Layout) -> Case {
    let copy = |at: Place<'_>| at.write(&at.load_halves("global", "in0"), "out0");
    let global = layout.widths().map(|width| forms::in_place(layout, width, "global", &copy));
    let staged = GENERIC_SPACES.map(|space| forms::staged_load(layout, GENERIC_WIDTH, space));
    let (name, operation) = loading(layout);
    generic(operation.forms(global.chain(staged)), &name, Half).family("half.load")
}

fn generic_store(source: Type, layout: Layout, (mode, rounding): (&str, Option<Rounding>)) -> Case {
    let copy = |at: Place<'_>| at.store_halves(mode, &at.read("in0"), "global", "out0");
    let global = layout.widths().map(|width| forms::in_place(layout, width, "global", &copy));
    let staged =
        GENERIC_SPACES.map(|space| forms::staged_store(layout, GENERIC_WIDTH, space, mode));
    let (name, operation) = storing(source, layout, (mode, rounding));
    let operation = operation.forms(global.chain(staged)).built(Source::apart).full(1 << 24);
    generic(operation, &name, source).family("half.store")
}

/// A compiler may take a load and a store for a plain copy.
fn round_trip(through: Type) -> Case {
    let name = through.name();
    let copy = |at: Place<'_>| {
        let value = format!("convert_{name}{}({})", at.suffix(), at.load_halves("global", "in0"));
        at.store_halves("", &value, "global", "out0")
    };
    let mut forms = forms::in_buffers(Layout::Packed, "global", &copy);
    forms.push(forms::strided("global", &copy).labelled("aligned"));
    let value = format!("convert_{name}@(vload_half@(0, (private const half *)&x))");
    operation(Half, Half, None, format!("vstore_half@({value}, 0, (private half *)&r);"))
        .forms(forms)
        .language(Language::Newest)
        .case(format!("half.round_trip.{}", through.label()), HALVES)
        .requires(Requirement::of_type_named(name))
        .family("half.store")
        .khronos("test_half:roundTrip")
}
