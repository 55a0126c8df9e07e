//! The calls that work-items make, and the values that their objects start from.

use harness::Rng;
use harness::oracle::Type;
use harness::oracle::model::Arithmetic;

use super::operation::Operation::{self, *};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// Each item has an object to itself, and together they meet every pair of edge values.
    Alone,
    /// Items contend for three adjacent objects.
    Few,
    /// Each item changes one bit of an object, which no other may disturb.
    OwnBits,
    /// The largest groups contend for one object.
    Crowd,
    /// The same, for far longer.
    Siege,
}

impl Pattern {
    pub fn word(self) -> &'static str {
        ["alone", "few", "own_bits", "crowd", "siege"][self as usize]
    }

    pub fn is_heavy(self) -> bool {
        matches!(self, Pattern::Crowd | Pattern::Siege)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Call {
    /// Which of the subject's two functions it is.
    pub is_second: bool,
    /// The slot, among those of its group, or of all groups if they contend.
    pub slot: usize,
    pub operand: u64,
    pub compare: u64,
    /// What the kernel's `MARK` must be.
    pub mark: bool,
}

pub struct Script {
    pub groups: usize,
    pub group: usize,
    /// The slots of a group. Most are neighbours, which no call touches.
    pub span: usize,
    pub initial: Vec<u64>,
    /// Round after round, one for each item.
    pub calls: Vec<Call>,
}

/// What scripts are made from.
#[derive(Clone, Copy)]
pub struct Author {
    pub operations: [Operation; 2],
    pub ty: Type,
    pub arithmetic: Arithmetic,
}

impl Script {
    pub fn items(&self) -> usize {
        self.groups * self.group
    }

    /// The slot of a call among all slots, where groups do not contend.
    pub fn place(&self, call: usize) -> usize {
        call % self.items() / self.group * self.span + self.calls[call].slot
    }
}

impl Author {
    pub fn operation(self, call: &Call) -> Operation {
        self.operations[usize::from(call.is_second)]
    }

    pub fn write(
        self,
        pattern: Pattern,
        group: usize,
        span: usize,
        is_across: bool,
        rng: &mut Rng,
    ) -> Script {
        let edges = self.edges(rng);
        let (groups, rounds) = match pattern {
            Pattern::Alone => {
                let rounds = if self.operations[0].rounds(self.ty) { 1 } else { 4 };
                ((2 * edges.len().pow(2)).div_ceil(group), rounds)
            }
            Pattern::Few | Pattern::OwnBits => (4, 6),
            Pattern::Crowd => ((4096 / group).clamp(2, 64), (8192 / group).clamp(1, 4)),
            Pattern::Siege => ((4096 / group).min(64), 256),
        };

        let slots = if is_across { span } else { groups * span };
        let initial = (0..slots).map(|_| self.random(rng)).collect();
        let mut script = Script { groups, group, span, initial, calls: Vec::new() };
        match pattern {
            Pattern::Alone => self.alone(&mut script, rounds, &edges, rng),
            Pattern::OwnBits => self.own_bits(&mut script, rounds, is_across, rng),
            _ => self.contended(&mut script, rounds, pattern == Pattern::Few, rng),
        }
        script
    }

    /// Any bits, but a floating-point value is far from both ends of its range.
    fn random(self, rng: &mut Rng) -> u64 {
        let (bits, ty) = (rng.u64(..) & self.ty.mask(), self.ty);
        let top = ty.sign_bit() >> 1;
        if ty.is_float() { bits & !top | top >> 1 | top >> 2 } else { bits }
    }

    fn edges(self, rng: &mut Rng) -> Vec<u64> {
        let (ty, sign) = (self.ty, self.ty.sign_bit());
        if !ty.is_float() {
            let half = 1 << (ty.bits() / 2);
            let lows = [0, 1, sign, sign + 1, half, half / 2, u64::MAX / 3, rng.u64(..)];
            return lows.iter().flat_map(|low| [low & ty.mask(), !low & ty.mask()]).collect();
        }
        let (one, least, infinity) = (ty.nearest(1.0), ty.least_normal(), ty.infinity());
        let tie = ty.nearest(0.5f64.powi(ty.precision() as i32));
        let mut edges = vec![one + 1, tie, least + 1, self.random(rng)];
        let mut signed = vec![0, one, least, infinity - 1];
        if !self.arithmetic.flushes {
            edges.extend([1, sign | (least - 1)]);
        }
        if !self.arithmetic.lacks_infinity_and_nan {
            signed.extend([infinity, ty.quiet_nan() + 1]);
            // Any move may make a signalling NaN quiet, so only arithmetic gets one.
            edges.extend(self.operations[0].rounds(ty).then_some(infinity + 1));
        }
        edges.extend(signed.iter().flat_map(|bits| [*bits, bits | sign]));
        edges
    }

    fn alone(self, script: &mut Script, rounds: usize, edges: &[u64], rng: &mut Rng) {
        let (items, first) = (script.items(), self.operations[0]);
        let mut held: Vec<u64> = Vec::new();
        for index in 0..rounds * items {
            let (round, item) = (index / items, index % items);
            let edge = |index: usize| edges[index % edges.len()];
            let (start, other) = (edge(item / 2), edge(item / 2 / edges.len()));
            if round == 0 {
                held.push(if matches!(first, Set | Lock) { 0 } else { start });
            }
            let (operand, compare) = match (first, round) {
                (Strong, 0) => (self.random(rng), other),
                (Strong, _) => (other, if rng.bool() { held[item] } else { start }),
                (Store, _) => (other, held[item]),
                (_, 0) => (other, 0),
                _ => (self.random(rng), 0),
            };
            let is_second = match round {
                0 => item % 2 == 1,
                // A flag that is set may hold any number but zero, so each ends up clear.
                _ => rng.bool() || first == Set && round == rounds - 1,
            };
            let slot = 3 * (item % script.group) + 1;
            let call = Call { is_second, slot, operand, compare, mark: false };
            script.calls.push(call);
            if round == 0 {
                let place = script.place(index);
                script.initial[place] = held[item];
            }
            held[item] = self.operation(&call).after(self.ty, held[item], operand, compare);
        }
    }

    fn own_bits(self, script: &mut Script, rounds: usize, is_across: bool, rng: &mut Rng) {
        let (items, start) = (script.items(), self.random(rng));
        let members = if is_across { items } else { script.group };
        let objects = members.div_ceil(self.ty.bits() as usize);
        script.initial.fill(start);
        let mut held = vec![start; items];
        for item in (0..items).cycle().take(rounds * items) {
            let (is_second, member) = (rng.bool(), item % members);
            let (bit, operation) =
                (1 << (member / objects), self.operations[usize::from(is_second)]);
            let operand = if operation == And { !bit & self.ty.mask() } else { bit };
            let (slot, mark) = (1 + member % objects, held[item] & bit != 0);
            script.calls.push(Call { is_second, slot, operand, compare: bit, mark });
            held[item] = operation.after(self.ty, held[item], operand, 0);
        }
    }

    fn contended(self, script: &mut Script, rounds: usize, is_few: bool, rng: &mut Rng) {
        let (ty, first, base) = (self.ty, self.operations[0], self.random(rng));
        // Each differs from the first in one end or the middle, so a narrow comparison errs.
        let alike = [base, base ^ 1, base ^ ty.sign_bit(), base ^ (1 << (ty.bits() / 2))];
        // No mixture of these two is either of them.
        let (plain, inverse) = (base, base ^ ty.mask() ^ (ty.sign_bit() >> 3));
        // Sums of these are exact, and a count soon carries into the upper half, or wraps.
        let small = [-4.0, -3.0, -2.0, -1.0, 1.0, 2.0, 3.0, 4.0];
        let small = small.map(|value| if ty.is_float() { ty.nearest(value) } else { 0 });
        match first {
            Strong | Store => script.initial.fill(base),
            Add if ty.is_float() => script.initial.fill(small[0]),
            Inc => script.initial.fill(0xffff_fff0),
            Lock => script.initial.fill(0),
            _ => {}
        }
        for _ in 0..rounds * script.items() {
            let is_second = if first == Inc { rng.u8(..4) == 0 } else { rng.bool() };
            let (operand, compare) = match self.operations[usize::from(is_second)] {
                Strong | Weak => (alike[rng.usize(..4)], alike[rng.usize(..4)]),
                Store | Load if rng.bool() => (plain, inverse),
                Store | Load => (inverse, plain),
                Add | Sub if ty.is_float() => (small[rng.usize(..8)], 0),
                And => (self.random(rng) | self.random(rng), 0),
                Or => (self.random(rng) & self.random(rng), 0),
                _ => (self.random(rng), 0),
            };
            let slot = if is_few && first != Lock { rng.usize(1..=3) } else { 1 };
            script.calls.push(Call { is_second, slot, operand, compare, mark: false });
        }
    }
}
