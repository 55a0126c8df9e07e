//! Moves between the lanes of vectors of any two widths, by swizzles and by the shuffle built-ins.
//!
//! Swizzles and constant masks are part of a program's text, so a case has many programs, its
//! rounds. Quick depth runs the first.

use harness::cl::NdRange;
use harness::oracle::{Allowed, Scalar, Type, with_scalar};
use harness::rules::prelude::*;
use harness::{Case, Depth, Effort, Result, Rng, Source, Test};

use super::with_program;
use crate::sweep::{WIDTHS, suffix};

const SWIZZLE: Rule = Rule {
    id: "relational.swizzle",
    text: "Naming the components of a vector reads or writes just those lanes, in the order named.",
    section: opencl_c("vector-components"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SHUFFLE: Rule = Rule {
    id: "relational.shuffle",
    text: "shuffle and shuffle2 take each lane from the place that the low bits of its mask give.",
    section: opencl_c("miscellaneous-vector-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const PLAIN_SHUFFLE: Rule = Rule {
    id: "relational.plain_shuffle",
    text: "shuffle and shuffle2 take each lane from the place that a constant mask names.",
    khronos: Khronos::Also,
    ..SHUFFLE
};

const ROUNDS: usize = 16;
/// In a round, for each pair of widths.
const MOVES: usize = 4;
const ITEMS: usize = 32;
/// The room that each vector has in memory.
const SLOT: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Swizzle,
    /// Of what a function returns.
    SwizzleCall,
    /// Lane by lane, through a pointer to the widest vector.
    SwizzleCast,
    Shuffle,
    Shuffle2,
}

const WAYS: [(Way, &str, Rule, &str); 5] = [
    (Way::Swizzle, "swizzle", SWIZZLE, "shuffle_copy"),
    (Way::SwizzleCall, "swizzle_call", SWIZZLE, "shuffle_function_call"),
    (Way::SwizzleCast, "swizzle_cast", SWIZZLE, "shuffle_array_cast"),
    (Way::Shuffle, "shuffle", SHUFFLE, "shuffle_built_in"),
    (Way::Shuffle2, "shuffle2", SHUFFLE, "shuffle_built_in_dual_input"),
];

/// Sets `r` from the two slots of input at `x` and `y`, and perhaps from a slot of masks at `m`.
struct Move {
    code: String,
    width: usize,
    /// For each lane of `r`, the place of its value in those two slots. Empty if the mask is loaded.
    places: Vec<usize>,
    source_width: usize,
    /// Whether it has a constant mask with no bits that must be ignored.
    has_plain_mask: bool,
}

pub fn cases() -> Vec<Case> {
    let case = |(way, name, rule, claim): (Way, &str, Rule, &str), ty: Type| {
        let body = move |t: &Test<'_>| {
            let rounds = if t.depth < Depth::Full { 1 } else { ROUNDS };
            (0..rounds).try_for_each(|round| {
                t.variant(
                    format!("round{round}"),
                    || with_scalar!(ty, T => run::<T>(t, way, ty, round)),
                )
            })
        };
        let effort = |rounds: usize| Effort { seconds: 0.3 * rounds as f64, ..Effort::SMALL };
        let case = Case::new(format!("relational.{name}.{}", ty.label()), rule, body)
            .also((rule == SHUFFLE).then_some(PLAIN_SHUFFLE))
            .about(format!(
                "Moves lanes of {} between vectors of any two widths, by {name}.",
                ty.name()
            ))
            .family("relational.shuffle")
            .khronos(format!("test_relationals:{claim}"))
            .efforts(effort(1), effort(ROUNDS));
        (0..ROUNDS).fold(case, |case, round| {
            with_program(case, ty, Source::generated(move || program(way, ty, round)))
        })
    };
    WAYS.into_iter().flat_map(|way| Type::all().map(move |ty| case(way, ty))).collect()
}

fn moves(way: Way, ty: Type, round: usize) -> Vec<Move> {
    let mut rng =
        Rng::with_seed(u64::from_le_bytes([way as u8, ty as u8, round as u8, 0, 0, 0, 0, 0]));
    let is_builtin = matches!(way, Way::Shuffle | Way::Shuffle2);
    let widths = || WIDTHS.into_iter().filter(|width| !is_builtin || width % 2 == 0);
    let mut moves: Vec<Move> = Vec::new();
    for (from, to) in widths().flat_map(|from| widths().map(move |to| (from, to))) {
        if is_builtin {
            // The last has its mask loaded, and the one before has bits that must be ignored.
            for index in 0..=MOVES {
                let bound =
                    if index + 1 == MOVES { ty.mask() } else { (reach(way, from) - 1) as u64 };
                let lanes = if index == MOVES { 0 } else { to };
                let mask: Vec<u64> = (0..lanes).map(|_| rng.u64(..=bound)).collect();
                moves.push(shuffle(way, ty, (from, to), &mask));
            }
        } else {
            let counts = widths().filter(|count| *count <= from.min(to)).rev().cycle();
            let counts = counts.skip(round * MOVES).take(MOVES);
            moves.extend(counts.map(|count| swizzle(way, ty, (from, to), count, &mut rng)));
        }
    }
    moves
}

/// How many values a mask chooses among.
fn reach(way: Way, width: usize) -> usize {
    if way == Way::Shuffle2 { 2 * width } else { width }
}

fn place_of(way: Way, width: usize, mask: u64) -> usize {
    let index = (mask % reach(way, width) as u64) as usize;
    index / width * SLOT + index % width
}

fn load(ty: Type, width: usize, pointer: &str) -> String {
    match width {
        3 => format!("vload3(0, {pointer})"),
        _ => format!("((global const {}{} *){pointer})[0]", ty.name(), suffix(width)),
    }
}

fn shuffle(way: Way, ty: Type, (from, to): (usize, usize), mask: &[u64]) -> Move {
    let unsigned = ty.unsigned().name();
    let lanes: Vec<String> = mask.iter().map(|bits| format!("({unsigned}){bits:#x}")).collect();
    let given = if mask.is_empty() {
        load(ty.unsigned(), to, "m")
    } else {
        format!("({unsigned}{to})({})", lanes.join(", "))
    };
    let call = match way {
        Way::Shuffle => format!("shuffle({}, {given})", load(ty, from, "x")),
        _ => format!("shuffle2({}, {}, {given})", load(ty, from, "x"), load(ty, from, "y")),
    };
    let places = mask.iter().map(|bits| place_of(way, from, *bits)).collect();
    let is_place = |bits: &u64| *bits < reach(way, from) as u64;
    let has_plain_mask = !mask.is_empty() && mask.iter().all(is_place);
    Move { code: format!("r = {call};"), width: to, places, source_width: from, has_plain_mask }
}

/// Copies `count` lanes of `x`, which may repeat, over as many of `y`.
fn swizzle(way: Way, ty: Type, (from, to): (usize, usize), count: usize, rng: &mut Rng) -> Move {
    let from = if way == Way::SwizzleCast { SLOT } else { from };
    let sources: Vec<usize> = (0..count).map(|_| rng.usize(..from)).collect();
    let mut targets: Vec<usize> = (0..to).collect();
    rng.shuffle(&mut targets);
    let source = match way {
        Way::SwizzleCall => format!("OWN(pass{from})({})", load(ty, from, "x")),
        _ => load(ty, from, "x"),
    };
    let mut code = format!("r = {};", load(ty, to, "y"));
    let at_once = if way == Way::SwizzleCast { 1 } else { count };
    for (sources, targets) in sources.chunks(at_once).zip(targets.chunks(at_once)) {
        code += &format!(
            " r{} = {source}{};",
            selector(to, targets, rng),
            selector(from, sources, rng)
        );
    }
    let mut places: Vec<usize> = (SLOT..SLOT + to).collect();
    targets.iter().zip(sources).for_each(|(target, source)| places[*target] = source);
    Move { code, width: to, places, source_width: from, has_plain_mask: false }
}

/// Any of the spellings of these lanes.
fn selector(width: usize, lanes: &[usize], rng: &mut Rng) -> String {
    let (start, letters) = match width {
        1 => return String::new(),
        2..=4 if rng.bool() => (".", "xyzw"),
        _ => {
            ([".s", ".S"][rng.usize(..2)], ["0123456789abcdef", "0123456789ABCDEF"][rng.usize(..2)])
        }
    };
    lanes.iter().fold(start.into(), |text: String, lane| text + &letters[*lane..=*lane])
}

fn program(way: Way, ty: Type, round: usize) -> String {
    let (name, moves) = (ty.name(), moves(way, ty, round));
    let mut text = String::new();
    for width in WIDTHS.into_iter().filter(|_| way == Way::SwizzleCall) {
        text +=
            &format!("{name}{0} OWN(pass{width})({name}{0} v) {{ return v; }}\n", suffix(width));
    }
    text += &format!(
        "kernel void OWN(move)(global const {name} *x, global const {} *m, global {name} *out) {{
    size_t first = get_global_id(0) * {};
    x += 2 * first; m += first; out += first;
    global const {name} *y = x + {SLOT};\n",
        ty.unsigned().name(),
        moves.len() * SLOT
    );
    for Move { code, width, .. } in &moves {
        let vector = format!("{name}{}", suffix(*width));
        let store = if *width == 3 {
            "vstore3(r, 0, out);".into()
        } else {
            format!("*(global {vector} *)out = r;")
        };
        text += &format!(
            "    {{ {vector} r; {code} {store} }} x += {0}; y += {0}; m += {SLOT}; out += {SLOT};\n",
            2 * SLOT
        );
    }
    text + "}\n"
}

fn run<T: Scalar>(t: &Test<'_>, way: Way, ty: Type, round: usize) -> Result {
    let (moves, mut rng) = (moves(way, ty, round), t.rng(0));
    let len = ITEMS * moves.len() * SLOT;
    // Floats are normal, as a device may change the others on their way.
    let usable = |bits: &u64| !ty.is_float() || ty.is_finite(*bits) && !ty.is_subnormal(*bits);
    let random = std::iter::repeat_with(|| rng.u64(..) & ty.mask());
    let values: Vec<T> = random.filter(usable).map(T::with_bits).take(2 * len).collect();
    let mut masks: Vec<u8> = vec![0; len * ty.bytes()];
    rng.fill(&mut masks);

    let (input, mask_input, output) = (t.input(&values)?, t.input(&masks)?, t.output::<T>(len)?);
    input.note_per_item(input.len / ITEMS);
    mask_input.note_per_item(mask_input.len / ITEMS);
    output.note_per_item(output.len / ITEMS);
    t.launch(
        &t.kernel_of(round, "move")?,
        &NdRange::of(&[ITEMS]),
        &[&input, &mask_input, &output],
    )?;
    let move_at = |index: usize| &moves[index / SLOT % moves.len()];
    // A mask's first byte holds all of its bits that count.
    let mask_at = |index: usize| u64::from(masks[index * ty.bytes()]);
    let place_at = |index: usize| {
        let Move { places, source_width, .. } = move_at(index);
        places
            .get(index % SLOT)
            .copied()
            .unwrap_or_else(|| place_of(way, *source_width, mask_at(index)))
    };
    let expected = |index: usize| {
        let value = values[index / SLOT * 2 * SLOT + place_at(index)];
        (index % SLOT < move_at(index).width).then(|| Allowed::exactly(value))
    };
    let label = |index: usize| {
        let (code, place) = (&move_at(index).code, place_at(index));
        format!(
            "lane {} after `{code}`, which should be {}[{}]",
            index % SLOT,
            ["x", "y"][place / SLOT],
            place % SLOT
        )
    };
    let found = t.read(&output)?;
    let check = |has_plain_mask: bool| {
        let chosen =
            |index| expected(index).filter(|_| move_at(index).has_plain_mask == has_plain_mask);
        t.expect_each("the moved lanes", &found, chosen, label)
    };
    if matches!(way, Way::Shuffle | Way::Shuffle2) {
        t.go_on(t.under(&PLAIN_SHUFFLE, || check(true)))?;
    }
    check(false)
}
