//! Control flow, calls, pointers, casts and attributes, within one work-item.

use harness::cl::sys::*;
use harness::cl::{Info, named};
use harness::oracle::{Type, f16};
use harness::rules::prelude::*;
use harness::{Case, Feature, Language, Requirement};

use super::items::{ENTRIES, Row, entry, weight};

const STATEMENTS: Rule = Rule {
    id: "lang.control_flow",
    text: "if, switch, the loops and goto work as in C in each work-item, whichever way the \
           others go.",
    section: opencl_c("the-opencl-c-programming-language"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SHORT_CIRCUIT: Rule = Rule {
    id: "lang.short_circuit",
    text: "On scalars, &&, || and ?: evaluate their operands from the left, and only those that \
           they need.",
    section: opencl_c("operators-logical"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const CALLS: Rule = Rule {
    id: "lang.function_call",
    text: "A function gets copies of its arguments, structs included, and changes its caller only \
           through pointers and its result.",
    section: opencl_c("function-qualifiers"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const KERNEL_CALLS: Rule = Rule {
    id: "lang.kernel_call",
    text: "A kernel that another kernel calls acts as an ordinary function, and can still be \
           launched itself.",
    section: opencl_c("kernel-or-kernel"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const POINTER_CASTS: Rule = Rule {
    id: "lang.pointer_cast",
    text: "A pointer that is cast to another type points at the same bytes.",
    section: opencl_c("pointer-casting"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ALIASES: Rule = Rule {
    id: "lang.aliasing",
    text: "A store through one pointer is seen through another that may alias it.",
    section: opencl_c("aliasing-rules"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const PRIVATE_ARRAYS: Rule = Rule {
    id: "lang.private_array",
    text: "Each work-item has its own private arrays, which it may initialise and index by any \
           value in range.",
    section: opencl_c("private-or-private"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const CONSTANT_BUFFERS: Rule = Rule {
    id: "lang.constant_argument",
    text: "A constant pointer argument reads its buffer, at any index in each work-item.",
    section: opencl_c("constant-or-constant"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const UNROLL_HINT: Rule = Rule {
    id: "lang.unroll_hint",
    text: "opencl_unroll_hint does not change what a loop computes.",
    section: opencl_c("specifying-attribute-for-unrolling-loops"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const HINTS: Rule = Rule {
    id: "lang.kernel_hint",
    text: "vec_type_hint and work_group_size_hint do not change what a kernel computes, or how it \
           may be launched.",
    section: opencl_c("optional-attribute-qualifiers"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const ARITHMETIC: Rule = Rule {
    id: "lang.arithmetic",
    text: "+, - and * on unsigned scalars and vectors work in each component and wrap.",
    section: opencl_c("operators-arithmetic"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const CASTS: Rule = Rule {
    id: "lang.cast",
    text: "A cast from an integer to a floating-point type rounds to nearest, and a cast back \
           cuts off the fraction.",
    section: opencl_c("explicit-casts"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const FILE: &str = include_str!("flow.cl");

/// A row whose model takes and gives 32-bit words.
macro_rules! row {
    ($name:literal, $rule:ident, $about:literal, $model:expr, $tests:literal) => {
        Row {
            tests: $tests,
            ..Row::new(FILE, $name, $rule, $about, |_, operands| {
                $model(operands.map(|operand| operand as u32)).map(u64::from).to_vec()
            })
        }
    };
}

const ROWS: [Row; 14] = [
    row!(
        "flow.branches",
        STATEMENTS,
        "Takes chained and nested branches that differ by item.",
        branches,
        "if"
    ),
    row!(
        "flow.switch",
        STATEMENTS,
        "Runs dense and sparse switches, with fall-through.",
        switch,
        ""
    ),
    row!("flow.loops", STATEMENTS, "Runs loops whose lengths differ by item.", loops, "loop"),
    row!("flow.goto", STATEMENTS, "Leaves and makes loops by goto.", goto, ""),
    row!(
        "flow.short_circuit",
        SHORT_CIRCUIT,
        "Records which operands of &&, || and ?: run.",
        short_circuit,
        ""
    ),
    row!(
        "call.functions",
        CALLS,
        "Calls functions with values, structs and pointers.",
        functions,
        "kernel_call_kernel_function"
    ),
    Row {
        kernels: &["run", "callee"],
        ..row!(
            "call.kernel",
            KERNEL_CALLS,
            "Launches a kernel that calls another, and that other.",
            summed,
            "kernel_call_kernel_function"
        )
    },
    row!(
        "pointer.casts",
        POINTER_CASTS,
        "Reads and writes through cast pointers.",
        casts,
        "pointer_cast"
    ),
    row!("pointer.aliases", ALIASES, "Stores through pointers that may be equal.", aliases, ""),
    row!(
        "private_space.arrays",
        PRIVATE_ARRAYS,
        "Indexes private arrays by loaded values.",
        arrays,
        ""
    ),
    row!(
        "constant_space.arguments",
        CONSTANT_BUFFERS,
        "Reads two constant arguments at many indices.",
        constants,
        "constant"
    ),
    Row {
        has_large_constants: true,
        ..row!(
            "constant_space.large",
            CONSTANT_BUFFERS,
            "Reads two constant arguments, each a quarter of the largest size.",
            |[x, y, z]: [u32; 3]| [entry(x), weight(y) * (entry(z) & 255)],
            "constant"
        )
    },
    Row {
        language: Language::C20,
        ..row!("attribute.unroll", UNROLL_HINT, "Runs loops with opencl_unroll_hint.", unrolled, "")
    },
    Row {
        kernels: &["run", "hinted"],
        ..row!(
            "attribute.size_hint",
            HINTS,
            "Runs a kernel with and without work_group_size_hint.",
            summed,
            ""
        )
    },
];

macro_rules! rounds_to_nearest {
    ($name:literal, $query:ident) => {
        Some(Requirement::Feature(&Feature {
            name: $name,
            is_there: |device, _| {
                Ok(device.get::<cl_device_fp_config>(named!($query))? & CL_FP_ROUND_TO_NEAREST != 0)
            },
        }))
    };
}

pub fn cases() -> Vec<Case> {
    let dotted = |ty: Type| format!(".{}", ty.name());
    let mut cases: Vec<Case> = ROWS.map(|row| row.case("")).into();
    let hint = Row {
        kernels: &["hinted", "hinted2", "hinted3", "hinted4", "hinted8", "hinted16"],
        ..row!(
            "attribute.vec_type_hint",
            HINTS,
            "Runs a kernel with vec_type_hint of each width of TYPE.",
            summed,
            "vec_type_hint"
        )
    };
    cases.extend(Type::all().map(|other| Row { other, ..hint }.case(&dotted(other))));
    for (ty, tests) in [
        (Type::Uint, "intmath_int intmath_int2 intmath_int4"),
        (Type::Ulong, "intmath_long intmath_long2 intmath_long4"),
    ] {
        let row = Row::new(
            FILE,
            "arithmetic",
            ARITHMETIC,
            "Adds, subtracts and multiplies scalars and vectors of UNSIGNED.",
            arithmetic,
        );
        cases.push(Row { ty, other: ty, tests, ..row }.case(&dotted(ty)));
    }
    let casts: [(Type, Option<Requirement>); 3] = [
        (Type::Half, rounds_to_nearest!("halves that round to nearest", CL_DEVICE_HALF_FP_CONFIG)),
        (
            Type::Float,
            rounds_to_nearest!("floats that round to nearest", CL_DEVICE_SINGLE_FP_CONFIG),
        ),
        (Type::Double, None),
    ];
    for (other, rounding) in casts {
        let case = |tests: &'static str, row: Row| {
            Row { ty: other.unsigned(), other, tests, ..row }.case(&dotted(other))
        };
        let both = Row::new(FILE, "cast", CASTS, "Casts integers to TYPE and back.", cast);
        let about = "Casts signed integers to TYPE.";
        let from = Row::new(FILE, "cast.from_integer", CASTS, about, |ty, operands| {
            cast(ty, operands)[..1].to_vec()
        });
        let about = "Casts TYPE values of every exponent in range to signed integers.";
        let to = Row::new(FILE, "cast.to_integer", CASTS, about, to_integer);
        cases.extend([
            case("", both).requires(rounding),
            case("int2fp", from).requires(rounding),
            case("fp2int", to),
        ]);
    }
    cases
}

fn table(index: u32) -> u32 {
    entry(index % ENTRIES)
}

fn mix(sum: u32, value: u32) -> u32 {
    sum.wrapping_mul(31).wrapping_add(value)
}

fn branches([x, y, z]: [u32; 3]) -> [u32; 4] {
    let rung =
        [y, !y, z, 0xdead_0003, y ^ z, y & z, 0x8000_0006, y >> 4].get(x as usize % 11).copied();
    let nested = match (x < y, y < z, x < z) {
        (true, true, _) => 1,
        (true, false, true) => 2,
        (true, false, false) => 3,
        (false, _, true) => 4,
        (false, _, false) => 5,
    };
    let constants =
        [0x9e37_79b9, 0x3c6e_f372, 0x0bad_cafe, 5, 0xffff_fff0, 1 << 31, 0xc0_ffee, 0x7171_7171];
    let chosen = constants.get(y as usize % 13).copied().unwrap_or(404);
    [rung.unwrap_or(77), nested, chosen, if x % 2 == 1 { table(y) } else { z }]
}

fn switch([x, y, z]: [u32; 3]) -> [u32; 3] {
    let dense = match x % 9 {
        0 => y.wrapping_add(5) ^ z,
        1 => y ^ z,
        2 | 5 => y >> 1,
        6 => !y.wrapping_mul(3),
        7 => !y,
        _ => !y.wrapping_sub(1).wrapping_mul(3),
    };
    let sparse = [0, 7, 0xffff, 0x8000_0000, u32::MAX].iter().position(|value| *value == x);
    let looped = (0..8).map(|place| z >> (2 * place) & 3).filter(|pair| *pair != 0);
    let looped = looped.fold(0, |sum: u32, pair| mix(sum.wrapping_add((pair == 1).into()), 9));
    [dense, sparse.map_or(99, |place| 10 + place as u32), looped]
}

fn loops([x, y, z]: [u32; 3]) -> [u32; 4] {
    let walked = (0..y % 600).fold(0, |sum, step| mix(sum, table(x % ENTRIES + step)));
    let digits = z.checked_ilog10().unwrap_or(0) + 1;
    let places = (0..32).take_while(|place| y >> place & 7 != 7);
    let filtered = places.filter(|place| x >> place & 1 == 1).fold(0, mix);
    let triangle = (0..x % 7).flat_map(|row| (row..y % 9).map(move |column| 8 * row + column));
    [walked, digits, filtered, triangle.fold(0, mix)]
}

fn goto([x, y, z]: [u32; 3]) -> [u32; 2] {
    let found = (0..32).find(|place| x >> place & y >> place & 1 == 1);
    let (mut value, mut steps) = (z % 1000 + 1, 0);
    while value != 1 {
        (value, steps) = (if value % 2 == 0 { value / 2 } else { 3 * value + 1 }, steps + 1);
    }
    [found.map_or(99, |place| place / 4 * 10 + place % 4), steps]
}

fn short_circuit([x, y, z]: [u32; 3]) -> [u32; 3] {
    let mut trail = 0;
    let mut seen = |mark: u32, value: u32| {
        trail = 10 * trail + mark;
        value % 2 == 1
    };
    let truth = seen(1, x) && seen(2, y) || !seen(3, z);
    let _ = if seen(4, x >> 1) { seen(5, y) } else { seen(6, z) };
    [truth.into(), trail, (y != 0 && x / y > 2).into()]
}

fn functions([x, y, z]: [u32; 3]) -> [u32; 5] {
    let sum =
        (0..x % 5).fold(z, |sum, _| (0..y % 6).fold(sum, |sum, index| mix(sum, table(index))));
    let narrow = (x as i8 as i32 * y as u16 as i32) as u32;
    [y.wrapping_add(1) ^ (z as u8 as u32), y, narrow, x.max(y) - x.min(y), sum]
}

fn summed([x, y, z]: [u32; 3]) -> [u32; 1] {
    [(0..y % 8).fold(x ^ z, |sum, index| mix(sum, table(index)))]
}

fn casts([x, y, z]: [u32; 3]) -> [u32; 5] {
    let bytes = y.to_le_bytes().map(u32::from).iter().sum();
    [z, bytes, !x, y, z]
}

fn aliases([x, y, z]: [u32; 3]) -> [u32; 3] {
    let mut cells = [x, y, z];
    cells[x as usize % 3] = 5;
    cells[y as usize % 3] = cells[y as usize % 3].wrapping_add(9);
    [cells[x as usize % 3], cells[0] ^ cells[1] ^ cells[2], if z % 2 == 1 { 0 } else { y }]
}

fn arrays([x, y, z]: [u32; 3]) -> [u32; 3] {
    let mut counts = [[0u32; 4]; 4];
    (0..8).for_each(|place| {
        counts[x as usize >> (4 * place) & 3][x as usize >> (4 * place + 2) & 3] += 1
    });
    let mut sorted = [x, y, z, x ^ y, 1 << 20];
    sorted.sort_unstable();
    let initial = [3, x, 0, 0, y, 0][z as usize % 6];
    [counts.as_flattened().iter().copied().fold(0, mix), sorted[y as usize % 5], initial]
}

fn constants([x, y, z]: [u32; 3]) -> [u32; 4] {
    let strided = (0..z % 21).map(|index| weight(3 * index)).sum();
    [table(x), weight(y % ENTRIES) * (table(x) & 255), strided, table(60)]
}

fn unrolled([x, y, _]: [u32; 3]) -> [u32; 3] {
    [12, y % 23, (y % 5).max(1)].map(|count| (0..count).fold(x, mix))
}

fn arithmetic(_: Type, [x, y, z]: [u64; 3]) -> Vec<u64> {
    let lanes = [[x, y, z], [y, z, x], [z, !x, y], [!y, x, !z]];
    let operations: [fn([u64; 3]) -> u64; 4] = [
        |[a, b, _]| a.wrapping_add(b),
        |[a, b, _]| a.wrapping_sub(b),
        |[a, b, _]| a.wrapping_mul(b),
        |[a, b, c]| a.wrapping_mul(b).wrapping_add(c),
    ];
    let of_width =
        |width: usize| operations.map(|operation| lanes.map(operation)[..width].to_vec()).concat();
    [1, 2, 4].map(of_width).concat()
}

/// Integers to the floating-point type of their size, and back from a value that is in range.
fn cast(ty: Type, [x, y, _]: [u64; 3]) -> Vec<u64> {
    let spare = 64 - ty.bits();
    let signed = |bits: u64| (bits << spare) as i64 >> spare;
    let rounded = |value: i64| match ty {
        Type::Ushort => {
            (f16::from_f64(value as f64).to_bits().into(), f16::from_f64(value as f64).to_f64())
        }
        Type::Uint => ((value as f32).to_bits().into(), f64::from(value as f32)),
        _ => ((value as f64).to_bits(), value as f64),
    };
    let back = |divisor: f64| (rounded(signed(y) / 2).1 / divisor) as i64 as u64;
    vec![rounded(signed(x)).0, rounded((x / 2) as i64).0, back(1.0), back(8.0)]
}

fn to_integer(ty: Type, [x, y, _]: [u64; 3]) -> Vec<u64> {
    let real = match ty {
        Type::Ushort => Type::Half,
        Type::Uint => Type::Float,
        _ => Type::Double,
    };
    let exponent = real.greatest_exponent() as u64 - 2 + y % u64::from(ty.bits() + 1);
    vec![real.value(x & !real.infinity() | (exponent * real.least_normal())) as i64 as u64]
}
