//! Integer expressions and conditions.

use super::policy::{self, Family};
use super::{Generator, INPUT, INPUT_LEN, SMALL, Spread, ZERO, float};
use crate::operation::{Op, Rounding};
use crate::tree::{Expr, Id, Node, Place};
use crate::types::{Class, FLOAT, INT, Type, UINT};

const COMPARISONS: [Op; 5] = [Op::Less, Op::AtMost, Op::Greater, Op::Equal, Op::Unequal];
pub const ROUNDINGS: [Rounding; 4] = [Rounding::Even, Rounding::Zero, Rounding::Up, Rounding::Down];

/// What an expression is asked to be.
#[derive(Clone, Copy)]
pub struct Want {
    pub ty: Type,
    pub spread: Spread,
    pub depth: u32,
}

impl Want {
    pub fn of(self, ty: Type) -> Want {
        Want { ty, ..self }
    }
}

impl Generator {
    pub(super) fn value(&mut self, ty: Type, spread: Spread) -> Expr {
        let depth = self.rng.u32(1..=self.policy.expression_depth);
        self.expression(Want { ty, spread, depth })
    }

    /// A `uint` less than `end`.
    pub(super) fn less_than(&mut self, end: Expr, spread: Spread) -> Expr {
        let depth = self.rng.u32(..2);
        self.expression(Want { ty: UINT, spread, depth }).with(Op::Rem, end)
    }

    pub(super) fn index(&mut self, len: usize, spread: Spread) -> Expr {
        if self.one_in(3) {
            return Expr::constant(UINT, self.below(len) as i128);
        }
        self.less_than(Expr::constant(UINT, len as i128), spread)
    }

    pub(super) fn operands<const N: usize>(&mut self, want: Want) -> [Expr; N] {
        std::array::from_fn(|_| self.expression(want))
    }

    pub(super) fn expression(&mut self, want: Want) -> Expr {
        if want.depth == 0 || self.one_in(8) {
            return self.leaf(want);
        }
        let inner = Want { depth: want.depth - 1, ..want };
        let expr = match policy::pick(&mut self.rng, &self.policy.families) {
            Family::Repeat => self.repeated(want).unwrap_or_else(|| self.leaf(want)),
            Family::Choice => self.choice(inner),
            Family::Lanes => self.lanes(inner),
            _ if want.ty.is_float() => self.small_float(inner),
            Family::Arithmetic => self.arithmetic(inner),
            Family::Division => self.division(inner),
            Family::Bits => match self.pick(&[Op::And, Op::Or, Op::Xor, Op::Xor, Op::Invert]) {
                Op::Invert => Expr::apply(Op::Invert, want.ty, self.operands::<1>(inner)),
                op => Expr::apply(op, want.ty, self.operands::<2>(inner)),
            },
            Family::Shift if self.one_in(2) => {
                Expr::apply(Op::Shr, want.ty, self.operands::<2>(inner))
            }
            Family::Shift => self.wrapping(Op::Shl, inner),
            Family::Builtin => self.builtin(inner),
            Family::Conversion => self.conversion(inner),
            Family::Idiom => self.idiom(inner),
        };
        if want.depth <= 2 {
            self.scope.repeatable.push((expr.clone(), want.spread));
        }
        expr
    }

    fn repeated(&mut self, want: Want) -> Option<Expr> {
        let suits = |(expr, spread): &&(Expr, Spread)| {
            expr.ty == want.ty && (*spread == Spread::Uniform || want.spread == Spread::Varying)
        };
        let recent = self.scope.repeatable.iter().rev().filter(suits).take(4);
        self.pick_any(&recent.map(|(expr, _)| expr.clone()).collect::<Vec<Expr>>())
    }

    /// Small numbers, the ends of the type, runs of ones, and neighbours of earlier constants.
    fn lane(&mut self, ty: Type) -> i128 {
        if ty.is_float() {
            return self.float_lane(ty);
        }
        let (near, bit) = (i128::from(self.rng.i32(-1..=1)), 1 << self.rng.u32(..ty.bits));
        let lane = match self.below(8) {
            0..3 => self.below(10) as i128,
            3 => self.pick(&[ty.least(), ty.most(), -1]) + near,
            4 => bit + near,
            5 => policy::pick(&mut self.rng, &self.constants) + near,
            _ => self.rng.u64(..).into(),
        };
        self.constants.push(ty.wrap(lane));
        ty.wrap(lane)
    }

    fn constant(&mut self, ty: Type) -> Expr {
        if self.one_in(2) {
            return Expr::constant(ty, self.lane(ty));
        }
        Expr { ty, node: Node::Constant((0..ty.width).map(|_| self.lane(ty)).collect()) }
    }

    fn leaf(&mut self, want: Want) -> Expr {
        let read = match self.below(10) {
            0..2 => return self.constant(want.ty),
            2..4 => None,
            4..6 => self.shared_value(want).or_else(|| self.private_value(want)),
            _ => self.private_value(want),
        };
        let value = read.unwrap_or_else(|| self.given(want.spread));
        self.adapt(value, want.ty)
    }

    /// A `uint` that comes from outside the kernel.
    fn given(&mut self, spread: Spread) -> Expr {
        let dimension = self.below(self.kernel.group.len());
        let id: Expr = match spread {
            Spread::Uniform => self.pick(&[Id::Size, Id::Group(dimension)]),
            Spread::Varying => {
                self.pick(&[Id::Lid, Id::Gid, Id::Local(dimension), Id::Global(dimension)])
            }
        }
        .into();
        match self.below(8) {
            0..3 => id,
            3 => Place::whole(SMALL).read(UINT),
            4 => self.hidden_zero(),
            _ => {
                let index = id.with_constant(Op::Add, self.below(INPUT_LEN) as i128);
                Place::whole(INPUT).at(index.with_constant(Op::Rem, INPUT_LEN as i128)).read(UINT)
            }
        }
    }

    /// Zero for every item, which only shows at run time.
    pub(super) fn hidden_zero(&mut self) -> Expr {
        let (zero, lid) = (Place::whole(ZERO).read(UINT), Expr::from(Id::Lid));
        match self.below(4) {
            0 => lid.with(Op::And, zero),
            1 => lid.with(Op::Div, Id::Size.into()),
            _ => zero,
        }
    }

    /// Any value as one of another type.
    pub(super) fn adapt(&mut self, mut value: Expr, ty: Type) -> Expr {
        if value.ty.width > 1 && value.ty.width != ty.width {
            let lanes = (0..ty.width).map(|_| self.below(value.ty.width)).collect();
            value = Expr::apply(Op::Swizzle(lanes), value.ty.with_width(ty.width), [value]);
        }
        let lanes_as = ty.with_width(value.ty.width);
        match (value.ty.is_float(), ty.is_float()) {
            (true, false) => Expr::apply(Op::Saturate(self.pick(&ROUNDINGS)), lanes_as, [value]),
            (false, true) => float::from_integer(value, ty),
            (true, true) if ty.bits < value.ty.bits => float::clamped(value, ty),
            _ => value,
        }
        .convert(ty)
    }

    fn wrapping(&mut self, op: Op, want: Want) -> Expr {
        let unsigned = want.ty.unsigned();
        Expr::apply(op, unsigned, self.operands::<2>(want.of(unsigned))).convert(want.ty)
    }

    /// A value that needs only half the bits of its type.
    fn half(&mut self, want: Want) -> Expr {
        let bits = want.ty.bits / 2;
        if bits >= 8 && self.one_in(2) {
            return self.expression(want.of(Type { bits, ..want.ty })).convert(want.ty);
        }
        self.expression(want).with_constant(Op::Shr, bits.into())
    }

    fn arithmetic(&mut self, want: Want) -> Expr {
        match self.pick(&[
            Op::Add,
            Op::Add,
            Op::Add,
            Op::Sub,
            Op::Sub,
            Op::Mul,
            Op::Mul,
            Op::Negate,
        ]) {
            Op::Negate => Expr::apply(Op::Negate, want.ty, [self.half(want)]),
            op if want.ty.is_signed() && self.one_in(2) => {
                self.half(want).with(op, self.half(want))
            }
            op => self.wrapping(op, want),
        }
    }

    fn division(&mut self, want: Want) -> Expr {
        let (op, ty) = (self.pick(&[Op::Div, Op::Rem]), want.ty);
        let [x, y] = self.operands(want);
        match self.below(3) {
            0 if ty.width == 1 => {
                let is_safe = y.clone().compare(Op::Greater, Expr::constant(ty, 0));
                Expr::apply(Op::Choose, ty, [is_safe, x.clone().with(op, y), x])
            }
            1 => {
                let mask = ty.most() >> self.below(ty.bits as usize - 2);
                x.with(op, y.with_constant(Op::And, mask).with_constant(Op::Or, 1))
            }
            _ => {
                let divisor = self.lane(ty);
                x.with_constant(op, if matches!(divisor, 0 | -1) { 3 } else { divisor })
            }
        }
    }

    fn builtin(&mut self, want: Want) -> Expr {
        use Op::*;
        const BUILTINS: [Op; 17] = [
            Min, Max, Clamp, Abs, AbsDiff, AddSat, SubSat, Hadd, Rhadd, MulHi, MadSat, Mul24,
            Rotate, Clz, Popcount, Upsample, Bitselect,
        ];
        let (op, ty) = (self.pick(&BUILTINS), want.ty);
        let either = want.of(self.pick(&[ty.signed(), ty.unsigned()]));
        match op {
            Clz | Popcount => Expr::apply(op, ty, self.operands::<1>(want)),
            MadSat | Bitselect => Expr::apply(op, ty, self.operands::<3>(want)),
            Abs => Expr::apply(op, ty.unsigned(), self.operands::<1>(either)).convert(ty),
            AbsDiff => Expr::apply(op, ty.unsigned(), self.operands::<2>(either)).convert(ty),
            Clamp => {
                let (x, y) = (self.lane(ty), self.lane(ty));
                let [low, high] = [x.min(y), x.max(y)].map(|lane| Expr::constant(ty, lane));
                Expr::apply(op, ty, [self.expression(want), low, high])
            }
            Mul24 if ty.bits == 32 => self.half(want).with(op, self.half(want)),
            Upsample if ty.bits > 8 => {
                let half = Type { bits: ty.bits / 2, ..ty };
                let halves = [half, half.unsigned()].map(|half| self.expression(want.of(half)));
                Expr::apply(op, ty, halves)
            }
            Mul24 | Upsample => self.builtin(want),
            _ => Expr::apply(op, ty, self.operands::<2>(want)),
        }
    }

    fn conversion(&mut self, want: Want) -> Expr {
        let ty = want.ty;
        let class = self.pick(&[Class::Signed, Class::Unsigned]);
        let integer = Type { class, bits: self.some_bits(), ..ty };
        if self.policy.is_later()
            && let Some(float) = self.some_float().filter(|_| self.one_in(2))
        {
            return self.of_floats(want, float);
        }
        let saturate = Op::Saturate(self.pick(&ROUNDINGS));
        let has_floats = self.policy.types.iter().any(|ty| ty.is_float());
        match self.below(4) {
            0 | 1 if has_floats && !self.policy.is_later() => {
                Expr::apply(saturate, ty, [self.wide_float(want.of(FLOAT.with_width(ty.width)))])
            }
            2 => Expr::apply(saturate, ty, [self.expression(want.of(integer))]),
            3 if self.one_in(2) => self.comparison(want.of(integer)).convert(ty),
            _ => self.expression(want.of(integer)).convert(ty),
        }
    }

    fn comparison(&mut self, want: Want) -> Expr {
        let [x, y] = self.operands(want);
        x.compare(self.pick(&COMPARISONS), y)
    }

    /// An `int` to branch on. Most are true about as often as false.
    pub(super) fn condition(&mut self, spread: Spread, depth: u32) -> Expr {
        let want = Want { ty: self.some_type(), spread, depth };
        match self.below(8) {
            0 if depth > 0 => {
                let [x, y] = [(); 2].map(|()| self.condition(spread, depth - 1));
                x.with(self.pick(&[Op::Both, Op::Either]), y)
            }
            1 if depth > 0 => Expr::apply(Op::Not, INT, [self.condition(spread, depth - 1)]),
            2 | 3 if want.ty.width > 1 => {
                Expr::apply(self.pick(&[Op::Any, Op::All]), INT, [self.comparison(want)])
            }
            2 | 3 => self.comparison(want),
            4 if spread == Spread::Varying => {
                let edge = self.pick(&[0, 1, self.kernel.group_size() as i128 / 2]);
                Expr::from(Id::Lid).compare(self.pick(&COMPARISONS), Expr::constant(UINT, edge))
            }
            _ => {
                let end = Expr::constant(UINT, self.pick(&[2, 3, 4]));
                let remainder = self.less_than(end, spread);
                remainder.compare(self.pick(&COMPARISONS), Expr::constant(UINT, 1))
            }
        }
    }

    fn choice(&mut self, want: Want) -> Expr {
        let ([x, y], ty) = (self.operands(want), want.ty);
        if self.one_in(3) {
            let mask = want.of(self.pick(&[ty.signed(), ty.unsigned()]));
            return Expr::apply(Op::Select, ty, [x, y, self.expression(mask)]);
        }
        let condition = match ty.width {
            1 => self.condition(want.spread, want.depth),
            _ => self.comparison(want),
        };
        Expr::apply(Op::Choose, ty, [condition, x, y])
    }

    fn lanes(&mut self, want: Want) -> Expr {
        let ty = want.ty;
        let other = ty.with_width(self.pick(&[2, 3, 4, 8]));
        let can_shuffle = ty.width > 1 && ty.width != 3 && other.width != 3;
        match self.below(3) {
            0 if ty.width > 1 => {
                let halves = [ty.width / 2, ty.width.div_ceil(2)];
                let parts = halves.map(|width| self.expression(want.of(ty.with_width(width))));
                Expr::apply(Op::Gather, ty, parts)
            }
            1 if can_shuffle => {
                let operands = [other, ty.unsigned()].map(|ty| self.expression(want.of(ty)));
                Expr::apply(Op::Shuffle, ty, operands)
            }
            _ => {
                let vector = self.expression(want.of(other));
                self.adapt(vector, ty)
            }
        }
    }

    /// What compilers turn into one instruction, and near misses of it.
    fn idiom(&mut self, want: Want) -> Expr {
        let (ty, unsigned) = (want.ty, want.ty.unsigned());
        let [x, y] = self.operands(want);
        let (a, b) = (x.clone().convert(unsigned), y.clone().convert(unsigned));
        let op = self.pick(&COMPARISONS[..3]);
        match self.below(4) {
            0 => Expr::apply(Op::Choose, ty, [x.clone().compare(op, y.clone()), x, y]),
            1 => {
                let left = self.below(ty.bits as usize) as i128;
                let right = i128::from(ty.bits) - left + self.pick(&[0, 0, 0, 1]);
                let low = self.pick(&[&a, &b]).clone().with_constant(Op::Shr, right);
                a.with_constant(Op::Shl, left).with(Op::Or, low).convert(ty)
            }
            2 => {
                let (sum, most) = (a.clone().with(Op::Add, b), unsigned.most());
                let operands = [sum.clone().compare(op, a), Expr::constant(unsigned, most), sum];
                Expr::apply(Op::Choose, unsigned, operands).convert(ty)
            }
            _ => {
                let (down, up) = (b.clone().with(Op::Sub, a.clone()), a.with(Op::Sub, b));
                Expr::apply(Op::Choose, unsigned, [x.compare(op, y), down, up]).convert(ty)
            }
        }
    }
}
