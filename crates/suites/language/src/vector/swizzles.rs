//! Components of vectors, as values and as targets.

use fixtures::features::V3_0;
use harness::oracle::Type;
use harness::rules::prelude::*;
use harness::{Case, Language, Rng};

use super::script::{Expression, Lane, Script};
use super::scripted::Family;
use super::values::{Values, poison};
use super::{WIDTHS, WIDTHS_AND_SCALAR, type_name};

const COMPONENTS: Rule = Rule {
    id: "vector.components",
    text: "A selector gives the components that it names in its own order, and an assignment to \
           it changes those and no others.",
    section: opencl_c("vector-components"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const HALF_VECTORS: Rule = Rule {
    id: "vector.halves",
    text: ".lo, .hi, .even and .odd select that half of a vector, as a value or a target, and \
           treat three components as four.",
    section: opencl_c("vector-components"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const HALVES: [&str; 4] = ["lo", "hi", "even", "odd"];
const HALVES_OF_HALVES: [[&str; 2]; 4] =
    [["lo", "odd"], ["hi", "lo"], ["even", "hi"], ["odd", "even"]];

/// What follows the dot, and the lanes that it names.
struct Selector {
    text: String,
    lanes: Vec<usize>,
}

/// A way to name lanes one by one.
struct Notation {
    prefix: &'static str,
    letters: &'static str,
}

const XYZW: Notation = Notation { prefix: "", letters: "xyzw" };
const RGBA: Notation = Notation { prefix: "", letters: "rgba" };
const LOWER: Notation = Notation { prefix: "s", letters: "0123456789abcdef" };
const UPPER: Notation = Notation { prefix: "S", letters: "0123456789ABCDEF" };
const MIXED_CASE: Notation = Notation { prefix: "s", ..UPPER };

#[track_caller]
fn named(about: &'static str) -> Family {
    let family = Family::new("swizzle", COMPONENTS, about, &["test_basic:vector_swizzle"]);
    Family { only_moves: true, ..family }
}

pub fn cases() -> Vec<Case> {
    let cases = |family: Family, name: &str, selectors: fn(usize) -> Vec<Selector>| {
        let case = |ty: Type| {
            let write = move |number: u32| script(ty, if number == 0 { selectors } else { runs });
            family.case(&format!("{name}.{}", ty.name()), &[ty], write)
        };
        Type::all().map(case).collect::<Vec<Case>>().into_iter()
    };
    let numeric = |width: usize| {
        let upper = (width == 16).then(|| UPPER.selector((0..width).rev().collect()));
        LOWER.selectors(width).into_iter().chain(upper).collect()
    };
    let xyzw = named("Reads and assigns components of TYPE vectors by .xyzw.");
    let rgba = named("Reads and assigns components of TYPE vectors by .rgba.");
    let digits = named("Reads and assigns components of TYPE vectors by .s0 to .sF.");
    let about = "Reads and assigns .lo, .hi, .even and .odd of TYPE vectors.";
    let parts = Family::new("swizzle", HALF_VECTORS, about, &["test_basic:hiloeo"]);
    let rgba = cases(Family { language: Language::C20, ..rgba }, "rgba", |n| RGBA.selectors(n));
    cases(xyzw, "xyzw", |width| XYZW.selectors(width))
        .chain(rgba.map(|case| case.requires([V3_0])))
        .chain(cases(Family { scripts: 2, ..digits }, "numeric", numeric))
        .chain(cases(Family { only_moves: true, ..parts }, "halves", halves))
        .collect()
}

impl Notation {
    fn selector(&self, lanes: Vec<usize>) -> Selector {
        let letters: String = lanes.iter().map(|lane| &self.letters[*lane..=*lane]).collect();
        Selector { text: format!("{}{letters}", self.prefix), lanes }
    }

    /// Each lane, all in order, all reversed, some of them shuffled, and some repeated.
    fn selectors(&self, width: usize) -> Vec<Selector> {
        let all: Vec<usize> = (0..width.min(self.letters.len())).collect();
        let mut lists: Vec<Vec<usize>> = all.iter().map(|lane| vec![*lane]).collect();
        lists.extend([all.clone(), all.iter().rev().copied().collect()]);
        // A program is the same whatever the run's seed.
        let mut rng = Rng::with_seed(width as u64);
        for length in WIDTHS.into_iter().filter(|length| *length < all.len()) {
            let mut shuffled = all.clone();
            rng.shuffle(&mut shuffled);
            lists.push(shuffled[..length].to_vec());
        }
        lists.push(
            (0..(2 * width.next_power_of_two()).min(16)).map(|_| rng.usize(..all.len())).collect(),
        );
        lists.into_iter().map(|lanes| self.selector(lanes)).collect()
    }
}

/// The aligned runs of four and eight lanes, which a compiler may move as one, each way round.
/// They are the second script, for full depth.
fn runs(width: usize) -> Vec<Selector> {
    let all: Vec<usize> = (0..width).collect();
    let runs = [4, 8].into_iter().filter(|len| *len < width).flat_map(|len| all.chunks(len));
    let both_ways = |run: &[usize]| {
        [LOWER.selector(run.to_vec()), MIXED_CASE.selector(run.iter().rev().copied().collect())]
    };
    runs.flat_map(both_ways).collect()
}

/// Three lanes are halved as if they were four.
fn half(width: usize, path: &[&str]) -> Selector {
    let mut lanes: Vec<usize> = (0..width.next_power_of_two()).collect();
    for name in path {
        let count = lanes.len() / 2;
        let (first, step) = match *name {
            "lo" => (0, 1),
            "hi" => (count, 1),
            "even" => (0, 2),
            _ => (1, 2),
        };
        lanes = lanes.into_iter().skip(first).step_by(step).take(count).collect();
    }
    Selector { text: path.join("."), lanes }
}

fn halves(width: usize) -> Vec<Selector> {
    let twice = HALVES_OF_HALVES.iter().filter(|_| width >= 4).map(|path| half(width, path));
    HALVES.iter().map(|name| half(width, &[name])).chain(twice).collect()
}

impl Selector {
    fn of(&self, vector: &Expression) -> Expression {
        let lane = |lane: &usize| vector.lanes.get(*lane).copied().unwrap_or(Lane::Undefined);
        let text = format!("{}.{}", vector.text, self.text);
        Expression { text, lanes: self.lanes.iter().map(lane).collect() }
    }

    fn can_be_target(&self) -> bool {
        self.lanes.iter().enumerate().all(|(index, lane)| !self.lanes[..index].contains(lane))
    }

    fn is_half(&self) -> bool {
        HALVES.contains(&self.text.as_str())
    }

    /// The lanes of a vector once `value` is assigned to this part of it.
    fn assigned(&self, before: &[Lane], value: &Expression) -> Vec<Lane> {
        let after = |(lane, before): (usize, &Lane)| {
            let position = self.lanes.iter().position(|target| *target == lane);
            position.map_or(*before, |position| value.lanes[position])
        };
        before.iter().enumerate().map(after).collect()
    }
}

/// The same vector, as a literal of its components.
fn rebuilt(ty: Type, vector: &Expression) -> Expression {
    let width = vector.lanes.len();
    let parts: Vec<String> = (0..width).map(|lane| format!("{}.s{lane:x}", vector.text)).collect();
    let text = format!("(({})({}))", type_name(ty, width), parts.join(", "));
    Expression { text, lanes: vector.lanes.clone() }
}

fn script(ty: Type, selectors: fn(usize) -> Vec<Selector>) -> Script {
    let mut script = Script::default();
    let others = WIDTHS_AND_SCALAR.map(|width| script.input(ty, width, Values::Distinct));
    for width in WIDTHS {
        let (vector, name) = (script.input(ty, width, Values::Distinct), type_name(ty, width));
        for selector in selectors(width) {
            let mut value = selector.of(&vector);
            // One component is widened again by the assignment.
            if let [lane] = value.lanes[..] {
                value.lanes = vec![lane; width];
            }
            script.store(ty, value);
            if selector.is_half() {
                script.store(ty, selector.of(&rebuilt(ty, &vector)));
            }
            let fits = |other: &&Expression| other.lanes.len() == selector.lanes.len();
            let Some(other) = others.iter().find(fits).filter(|_| selector.can_be_target()) else {
                continue;
            };
            let assign = format!(".{} = {};", selector.text, other.text);
            let poisoned = vec![Lane::Constant(poison(ty)); width];
            script.statement(ty, selector.assigned(&poisoned, other), |to| format!("{to}{assign}"));
            if selector.lanes.len() > 1 || width <= 3 {
                script.statement(ty, selector.assigned(&vector.lanes, other), |to| {
                    format!("{{ {name} v = {}; v{assign} {to} = v; }}", vector.text)
                });
            }
        }
    }
    script
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_are_taken_from_left_to_right() {
        assert_eq!(half(8, &["even", "hi"]).lanes, [4, 6]);
        assert_eq!(half(8, &["odd", "even"]).lanes, [1, 5]);
        assert_eq!(half(3, &["hi"]).lanes, [2, 3]);
    }
}
