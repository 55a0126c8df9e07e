//! The operands. Each pair is a function of the seed and its index alone.

use std::array::from_fn;

use harness::Rng;
use harness::oracle::Type;
use harness::oracle::geometric::{Function, Overload, Vector};

use crate::common::uniform;
use crate::sweep::{mix, specials};

pub type Pair = [Vector; 2];

/// The first eight special values in all four lanes.
const CROSSED: u64 = 8 * 8 * 8 * 8;

/// How many pairs come before the random ones: the crossed ones, and then up to 128 special values
/// in each of 4 lanes, in 8 kinds of company.
pub const SPECIAL: u64 = CROSSED + 128 * 4 * 8;

pub fn pair(overload: Overload, seed: u64, index: u64) -> Pair {
    let pair = match index {
        ..CROSSED => crossed(overload.ty, index),
        CROSSED..SPECIAL => lone_special(overload.ty, (index - CROSSED) as usize),
        _ => random(overload, &mut Rng::with_seed(mix(seed ^ index))),
    };
    trimmed(overload, pair)
}

/// Few, as each is a call to compile. It uses no floating-point arithmetic.
pub fn constants(overload: Overload) -> Vec<Pair> {
    let ty = overload.ty;
    let few = specials::few(ty);
    let (huge, tiny) = (ty.infinity() - 3 * ty.least_normal(), 3 * ty.least_normal());
    let alike = [0, ty.sign_bit(), huge + 5, tiny + 5, 7].map(|x| [[x; 4], [tiny; 4]]);
    let mixed = (0..few.len())
        .step_by(2)
        .map(|n| [1, 7].map(|step| from_fn(|k| few[(n + step * (k + 1)) % few.len()])));
    let ordinary = [[9, 10, 11, 6], [11, 7, 9, 8]].map(|places| places.map(|place| few[place]));
    alike.into_iter().chain(mixed).chain([ordinary]).map(|pair| trimmed(overload, pair)).collect()
}

/// With zeros for what the overload does not take.
fn trimmed(overload: Overload, mut pair: Pair) -> Pair {
    pair[0][overload.width..].fill(0);
    pair[1][if overload.function.is_binary() { overload.width } else { 0 }..].fill(0);
    pair
}

fn crossed(ty: Type, index: u64) -> Pair {
    let vector = |digits: u64| from_fn(|k| specials::few(ty)[(digits >> (3 * k)) as usize % 8]);
    [vector(index), vector(index >> 6 | index << 6)]
}

fn lone_special(ty: Type, index: usize) -> Pair {
    let values = specials::some(ty);
    let (special, lane, company) = (values[index / 32 % values.len()], index / 8 % 4, index % 8);
    let (one, opposite) = (ty.nearest(1.0), special ^ ty.sign_bit());
    let beside = [0, ty.sign_bit(), one, special][company % 4];
    let p: Vector = from_fn(|k| if k == lane { special } else { beside });
    match company {
        0 | 3 => [p, [0; 4]],
        1 | 2 => [p, [one; 4]],
        4 | 6 => [[one; 4], p],
        5 => [p, p],
        _ => [p, [opposite; 4]],
    }
}

fn random(overload: Overload, rng: &mut Rng) -> Pair {
    let Overload { function, ty, .. } = overload;
    let (top, precision) = (ty.greatest_exponent() as i32, ty.precision() as i32);
    let scaled = |rng: &mut Rng, exponent: i32| -> Pair {
        // In two steps, since a double cannot hold the scale itself at either end.
        let [first, second] = [exponent / 2, exponent - exponent / 2].map(|half| 2f64.powi(half));
        from_fn(|_| from_fn(|_| ty.nearest(uniform(rng.u64(..)) * first * second)))
    };
    let ordinary = (top / 3).min(9);
    let any = rng.i32(2 - top - precision..=top + 1);
    // Products and plain sums of squares have only half of the range.
    let is_narrow = function.is_fast() || matches!(function, Function::Dot | Function::Cross);
    let usable = if is_narrow { any / 2 } else { any };
    match rng.u32(..8) {
        0 | 1 => scaled(rng, ordinary),
        2 => scaled(rng, usable),
        // Where values overflow or underflow, or their squares do.
        3 => {
            let edges =
                [top - 1, top / 2, -top / 2, -top, -(top + precision) / 2, 4 - top - precision];
            let exponent = edges[rng.usize(..edges.len())] + rng.i32(-1..=2);
            scaled(rng, exponent)
        }
        4 => from_fn(|_| from_fn(|_| rng.u64(..) & ty.mask())),
        5 => {
            let values = specials::some(ty);
            let pair = scaled(rng, ordinary);
            pair.map(|v| v.map(|x| if rng.bool() { values[rng.usize(..values.len())] } else { x }))
        }
        // Components of unlike sizes.
        6 => {
            let lanes: [Pair; 4] = from_fn(|_| {
                let exponent = usable - rng.i32(0..precision);
                scaled(rng, exponent)
            });
            from_fn(|operand| lanes.map(|pair| pair[operand][0]))
        }
        // Nearly at right angles for `dot`, and else nearly equal, so that the terms cancel.
        _ => {
            let exponent = if rng.bool() { ordinary } else { usable };
            let [p, _] = scaled(rng, exponent);
            let turned = [p[1], p[0] ^ ty.sign_bit(), p[3], p[2] ^ ty.sign_bit()];
            [p, (if function == Function::Dot { turned } else { p }).map(|x| x ^ rng.u64(..8))]
        }
    }
}
