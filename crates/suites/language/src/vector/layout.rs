//! The room that vectors take, and where they lie in arrays and structures.

use harness::Case;
use harness::oracle::Type;
use harness::rules::prelude::*;

use super::script::{Expression, Lane, Script};
use super::scripted::Family;
use super::values::Values;
use super::{WIDTHS_AND_SCALAR, bytes_of, type_name};
use crate::limits::local_memory;

const VEC_STEP: Rule = Rule {
    id: "vector.vec_step",
    text: "vec_step gives the number of components, 1 for a scalar and 4 for a vector of three, \
           and does not evaluate its operand.",
    section: opencl_c("miscellaneous-vector-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ALIGNED: Rule = Rule {
    id: "vector.alignment",
    text: "A vector is aligned to its size, in arrays and structs and in every address space, and \
           one of three components has the size of four.",
    section: opencl_c("alignment-of-types"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const PACKED: Rule = Rule {
    id: "vector.packed",
    text: "A packed struct has no padding round a vector member, which is loaded rightly from any \
           address.",
    section: opencl_c("specifying-attributes-of-types"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const STEP_TESTS: &[&str] = &[
    "test_vectors:step_type",
    "test_vectors:step_var",
    "test_vectors:step_typedef_type",
    "test_vectors:step_typedef_var",
];
const ALIGNMENT_TESTS: &[&str] = &[
    "test_vectors:vec_align_array",
    "test_vectors:vec_align_struct",
    "test_vectors:vec_align_struct_arr",
];
const PACKED_TESTS: &[&str] =
    &["test_vectors:vec_align_packed_struct", "test_vectors:vec_align_packed_struct_arr"];

/// A member beside the vector: its type if not the vector's own, its width, and how many.
#[derive(Clone, Copy)]
struct Neighbour(Option<Type>, usize, usize);

const NEIGHBOURS: [Neighbour; 7] = [
    Neighbour(None, 1, 0),
    Neighbour(Some(Type::Char), 1, 1),
    Neighbour(Some(Type::Short), 3, 1),
    Neighbour(None, 3, 1),
    Neighbour(None, 1, 3),
    Neighbour(None, 1, 5),
    Neighbour(None, 1, 12),
];

/// More than any of the structures takes, so that the input holds an array of one for each item.
const STRUCTURE_BYTES: usize = 512;

pub fn cases() -> Vec<Case> {
    let scripts = NEIGHBOURS.len() as u32;
    let step = Family::new(
        "vec_step",
        VEC_STEP,
        "Takes vec_step of TYPE types, typedefs and expressions.",
        STEP_TESTS,
    );
    let alignment = Family {
        scripts,
        ..Family::new(
            "alignment",
            ALIGNED,
            "Takes the addresses of TYPE vectors in arrays and structs.",
            ALIGNMENT_TESTS,
        )
    };
    let packed = Family {
        scripts,
        ..Family::new(
            "packed",
            PACKED,
            "Measures and loads TYPE vectors in packed structs.",
            PACKED_TESTS,
        )
    };
    let mut cases = step.case_for_each_type(steps);
    for of_types in [alignment.case_for_each_type(alignments), packed.case_for_each_type(packings)]
    {
        let with_room = |(case, ty): (Case, Type)| case.requires(local_memory(2 * ty.bytes()));
        cases.extend(of_types.into_iter().zip(Type::all()).map(with_room));
    }
    cases
}

fn steps(ty: Type, _: u32) -> Script {
    let mut script = Script::default();
    script.line("uint evaluations = 0;".into());
    for width in WIDTHS_AND_SCALAR {
        let (name, loaded) = (type_name(ty, width), script.input(ty, width, Values::Distinct).text);
        script.line(format!("typedef {name} Alias{width}; Alias{width} array{width}[1];"));
        for operand in
            [name, loaded, format!("Alias{width}"), format!("array{width}[evaluations++]")]
        {
            let step =
                Expression::constant(format!("vec_step({operand})"), width.next_power_of_two());
            script.store(Type::Uint, step);
        }
    }
    script.store(Type::Uint, Expression::constant("evaluations".into(), 0));
    script
}

impl Neighbour {
    fn declaration(self, own: Type, name: &str) -> String {
        let Neighbour(ty, width, count) = self;
        let ty = type_name(ty.unwrap_or(own), width);
        match count {
            0 => String::new(),
            1 => format!("{ty} {name}; "),
            _ => format!("{ty} {name}[{count}]; "),
        }
    }

    fn bytes(self, own: Type) -> usize {
        let Neighbour(ty, width, count) = self;
        bytes_of(ty.unwrap_or(own), width) * count
    }
}

/// A structure with a member `vector`, and a variable of it in private and in local memory.
struct Structure {
    name: String,
    before: usize,
    after: usize,
}

/// One for each member before the vector. The one after changes with the width and the script, so
/// that full depth has every pair.
fn structures(
    script: &mut Script,
    attribute: &str,
    ty: Type,
    width: usize,
    turn: usize,
) -> Vec<Structure> {
    let vector = type_name(ty, width);
    let declare = |(index, before): (usize, Neighbour)| {
        let after = NEIGHBOURS[(index + width + turn) % NEIGHBOURS.len()];
        let (name, bytes) = (format!("{vector}_in{index}"), [before, after].map(|it| it.bytes(ty)));
        let (before, after) = (before.declaration(ty, "before"), after.declaration(ty, "after"));
        script.line(format!(
            "typedef struct {attribute}{{ {before}{vector} vector; {after}}} {name};"
        ));
        script.line(format!("{name} private_{name}; local {name} local_{name};"));
        Structure { name, before: bytes[0], after: bytes[1] }
    };
    NEIGHBOURS.into_iter().enumerate().map(declare).collect()
}

fn alignments(ty: Type, turn: u32) -> Script {
    let mut script = Script::default();
    script.array(Type::Uchar, STRUCTURE_BYTES, Values::Fixed(0));
    for width in WIDTHS_AND_SCALAR {
        let (name, bytes) = (type_name(ty, width), bytes_of(ty, width));
        script.store(Type::Uint, Expression::constant(format!("sizeof({name})"), bytes));
        script.line(format!("{name} private_{name}[3]; local {name} local_{name}[3];"));
        let mut objects = vec![
            format!("((global const {name} *)inputs)[item]"),
            format!("private_{name}[item % 3]"),
            format!("local_{name}[item % 3]"),
        ];
        for Structure { name, .. } in structures(&mut script, "", ty, width, turn as usize) {
            objects.push(format!("((global const {name} *)inputs)[item].vector"));
            objects.extend(["private", "local"].map(|space| format!("{space}_{name}.vector")));
        }
        // A constant mask would be folded with the alignment that the compiler believes in.
        let mask = script.input(Type::Uint, 1, Values::Fixed(bytes as u64 - 1)).text;
        for object in objects {
            script
                .store(Type::Uint, Expression::constant(format!("(size_t)&{object} & {mask}"), 0));
        }
    }
    script
}

fn packings(ty: Type, turn: u32) -> Script {
    let mut script = Script::default();
    let array = script.array(Type::Uchar, STRUCTURE_BYTES, Values::Distinct);
    for width in WIDTHS_AND_SCALAR {
        let structures =
            structures(&mut script, "__attribute__((packed)) ", ty, width, turn as usize);
        for Structure { name, before, after } in &structures {
            let bytes = before + bytes_of(ty, width) + after;
            let global = format!("((global const {name} *)inputs)");
            let (private, local) = (format!("private_{name}"), format!("local_{name}"));
            let distances = [
                ("private", private.clone(), private, *before),
                ("local", local.clone(), local, *before),
                ("global", format!("{global}[0]"), format!("{global}[3]"), 3 * bytes + before),
            ];
            for (space, from, to, distance) in distances {
                let address = format!("({space} const char *)&");
                let text = format!("{address}{to}.vector - {address}{from}");
                script.store(Type::Uint, Expression::constant(text, distance));
            }
        }
        // This vector follows a char, so the compiler must load it from an odd address.
        let Structure { name, before, .. } = &structures[1];
        let lanes = (0..width).map(|lane| Lane::Copy(array + before + lane * ty.bytes())).collect();
        let text = format!("IN({name}, {array}).vector");
        script.store(ty, Expression { text, lanes }).ty = ty.unsigned();
    }
    script
}
