//! Seeded operands for the references of `float`.

use std::f64::consts::FRAC_PI_2;

use fastrand::Rng;
use oracle::reference::Function;

pub fn functions() -> impl Iterator<Item = Function> {
    Function::UNARY.into_iter().chain(Function::BINARY)
}

fn neighbours(x: f32) -> [f32; 6] {
    [x.next_down(), x, x.next_up(), -x.next_down(), -x, -x.next_up()]
}

fn edges() -> Vec<f32> {
    let powers = (-149..128).map(|exponent| 2f64.powi(exponent) as f32);
    let quarters = (1..240).map(|count| count as f32 / 4.0);
    let right_angles = (1..20).map(|count| (f64::from(count) * FRAC_PI_2) as f32);
    let tens = (-3..13).map(|exponent| 10f64.powi(exponent) as f32);
    // Where results leave the range of a float or a double, and the last halves and odd numbers.
    let limits =
        [88.72284, 103.97208, 171.5, 180.5, 308.5, 709.0 + 51.0 / 64.0, 711.0, 745.5, 1074.5];
    let last = [8_388_607.5, 16_777_215.0, 4_194_303.0 + 0.75, f32::MAX, f32::NAN];
    // The float that is nearest to a multiple of π/2.
    let nearest = 16_367_173.0 * 2f32.powi(72);
    // As a double, the logarithm of each rounds to a float.
    let by_chance = [2.0388062e-22, 1.3447648e8, 1.9724156e35];
    let all = powers.chain(quarters).chain(right_angles).chain(tens).chain(limits).chain(last);
    all.chain([nearest, 2.0 * nearest]).chain(by_chance).flat_map(neighbours).collect()
}

/// Any float, or one of a size at which the functions vary.
fn random(rng: &mut Rng) -> f32 {
    match rng.u8(..3) {
        0 => f32::from_bits(rng.u32(..)),
        1 => ((rng.f64() - 0.5) * 2f64.powi(rng.i32(-30..30))) as f32,
        _ => ((rng.f64() - 0.5) * 2f64.powi(rng.i32(0..9))) as f32,
    }
}

fn pairs(function: Function, count: usize, rng: &mut Rng) -> Vec<(f32, f64)> {
    let edges = edges();
    let mut pairs = Vec::new();
    // Exact powers, roots and hypotenuses.
    for x in [1.0, 2.0, 3.0, 4.0, 8.0, 9.0, 27.0, 81.0, 0.25, 0.5625, 6561.0, 14_348_907.0] {
        let small = (-16..=16).map(f64::from).chain([0.5, 0.25, 0.125, 1.5, -0.5, 2.5]);
        pairs.extend(small.flat_map(|y| [(x, y), (-x, y)]));
    }
    for _ in 0..count {
        let mut edge = || edges[rng.usize(..edges.len())];
        pairs.push((edge(), edge().into()));
        let x = random(rng);
        pairs.extend([(x, random(rng).into()), (x, rng.i32(-40..40).into()), (x, (-x).into())]);
        // Powers across the whole range, also of bases near one.
        let near_one = f32::from_bits(1f32.to_bits().wrapping_add_signed(rng.i32(-9..9)));
        for x in [x, near_one] {
            pairs.push((x, ((rng.f32() - 0.5) * 400.0 / x.abs().log2()).into()));
        }
        if matches!(function, Function::Pow | Function::Rootn) {
            pairs.extend([x, near_one, -near_one].map(|x| (x, rng.i32(..).into())));
        }
    }
    if function == Function::Rootn {
        pairs.iter_mut().for_each(|(_, y)| *y = f64::from(*y as i32));
    }
    pairs
}

/// The edges, and at least `count` more. None is zero or infinite.
pub fn operands(function: Function, count: usize) -> Vec<(f64, f64)> {
    let mut rng = Rng::with_seed(function as u64);
    let pairs = if Function::BINARY.contains(&function) {
        pairs(function, count, &mut rng)
    } else {
        edges().into_iter().chain((0..count).map(|_| random(&mut rng))).map(|x| (x, 1.0)).collect()
    };
    let is_ordinary = |x: f64| x != 0.0 && !x.is_infinite();
    let pairs = pairs.into_iter().map(|(x, y)| (f64::from(x), y));
    // A NaN may give a number, as in pow(1, NaN), and is only left in where it may not.
    pairs.filter(|&(x, y)| is_ordinary(x) && is_ordinary(y) && !(x == 1.0 && y.is_nan())).collect()
}
