//! Writes OpenCL C by running generic Rust on symbols, so that a formula stands once.
//!
//! A symbol names a value of the function being written, and each operation on it adds a line.
//! Doubles have the type `real`, whose operations come from `doubles.cl` or `integer_doubles.cl`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use harness::oracle::number::{Double, Number, Truth, Word};
use harness::oracle::simd::Simd;

#[derive(Clone, Copy)]
pub struct Symbol<T>(usize, PhantomData<T>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Line {
    ty: &'static str,
    /// Each `$` stands for the next of `uses`.
    expression: String,
    uses: Vec<usize>,
}

#[derive(Default)]
struct Draft {
    lines: Vec<Line>,
    /// Equal lines are written once.
    numbers: HashMap<Line, usize>,
    tables: Vec<u64>,
}

thread_local! {
    /// Operators can take no context.
    static DRAFT: RefCell<Draft> = RefCell::default();
}

/// Functions of one program.
#[derive(Default)]
pub struct Functions {
    pub text: String,
    /// What their argument `tables` must point to.
    pub tables: Vec<u64>,
}

impl Functions {
    /// Adds `name(ulong *v, tables)`, which takes `N` words from `v` and leaves `M` there.
    pub fn add<const N: usize, const M: usize>(
        &mut self,
        name: &str,
        body: impl FnOnce([Symbol<u64>; N]) -> [Symbol<u64>; M],
    ) {
        DRAFT.set(Draft { tables: std::mem::take(&mut self.tables), ..Draft::default() });
        let results = body(std::array::from_fn(|k| line(format!("v[{k}]"), &[]))).map(|it| it.0);
        let Draft { lines, tables, .. } = DRAFT.take();
        self.tables = tables;

        let mut is_used = vec![false; lines.len()];
        results.iter().for_each(|result| is_used[*result] = true);
        for (number, line) in lines.iter().enumerate().rev() {
            if is_used[number] {
                line.uses.iter().for_each(|used| is_used[*used] = true);
            }
        }
        let is_constant = |number: usize| number >= N && lines[number].uses.is_empty();
        let named = |number: usize| match is_constant(number) {
            true => lines[number].expression.clone(),
            false => format!("v{number}"),
        };
        self.text +=
            &format!("\nstatic void {name}(ulong *v, global const ulong *restrict tables) {{\n");
        for number in (0..lines.len()).filter(|number| is_used[*number] && !is_constant(*number)) {
            let Line { ty, expression, uses } = &lines[number];
            let fill_in = |text: String, used: &usize| text.replacen('$', &named(*used), 1);
            let expression = uses.iter().fold(expression.clone(), fill_in);
            self.text += &format!("    {ty} v{number} = {expression};\n");
        }
        for (k, result) in results.into_iter().enumerate() {
            self.text += &format!("    v[{k}] = {};\n", named(result));
        }
        self.text += "}\n";
    }
}

/// What a symbol may stand for.
pub trait Plain: Copy {
    const TYPE: &'static str;

    fn literal(self) -> String;
}

impl Plain for bool {
    const TYPE: &'static str = "int";

    fn literal(self) -> String {
        u8::from(self).to_string()
    }
}

impl Plain for u64 {
    const TYPE: &'static str = "ulong";

    fn literal(self) -> String {
        format!("{self:#x}UL")
    }
}

impl Plain for f64 {
    const TYPE: &'static str = "real";

    fn literal(self) -> String {
        format!("real_of({:#x}UL)", self.to_bits())
    }
}

fn line<T: Plain>(expression: impl Into<String>, uses: &[usize]) -> Symbol<T> {
    let line = Line { ty: T::TYPE, expression: expression.into(), uses: uses.into() };
    let number = DRAFT.with_borrow_mut(|Draft { lines, numbers, .. }| {
        *numbers.entry(line).or_insert_with_key(|line| {
            lines.push(line.clone());
            lines.len() - 1
        })
    });
    Symbol(number, PhantomData)
}

fn binary<T: Plain, R: Plain>(
    expression: &str,
    a: Symbol<T>,
    b: impl Into<Symbol<T>>,
) -> Symbol<R> {
    line(expression, &[a.0, b.into().0])
}

/// Where `table` starts among all the tables.
fn start_of(table: &[u64]) -> usize {
    DRAFT.with_borrow_mut(|Draft { tables, .. }| {
        let known = tables.windows(table.len()).position(|other| other == table);
        known.unwrap_or_else(|| {
            tables.extend(table);
            tables.len() - table.len()
        })
    })
}

impl<T: Plain> From<T> for Symbol<T> {
    fn from(constant: T) -> Self {
        line(constant.literal(), &[])
    }
}

macro_rules! operators {
    ($plain:ty: $($name:ident $method:ident $expression:literal),*) => {$(
        impl<R: Into<Symbol<$plain>>> $name<R> for Symbol<$plain> {
            type Output = Self;

            fn $method(self, other: R) -> Self {
                binary($expression, self, other)
            }
        }
    )*};
}

operators!(bool: BitAnd bitand "$ & $", BitOr bitor "$ | $");
operators!(u64: BitAnd bitand "$ & $", BitOr bitor "$ | $", BitXor bitxor "$ ^ $");
operators!(u64: Add add "$ + $", Sub sub "$ - $", Mul mul "$ * $", Shl shl "$ << $", Shr shr "$ >> $");
operators!(f64: Add add "plus($, $)", Sub sub "minus($, $)", Mul mul "times($, $)", Div div "over($, $)");

macro_rules! number {
    ($plain:ty: $($method:ident $expression:literal),*) => {
        impl Number<$plain> for Symbol<$plain> {
            type Truth = Symbol<bool>;

            $(fn $method(self, other: impl Into<Self>) -> Symbol<bool> {
                binary($expression, self, other)
            })*

            fn select(condition: Symbol<bool>, then: impl Into<Self>, otherwise: impl Into<Self>) -> Self {
                line("$ ? $ : $", &[condition.0, then.into().0, otherwise.into().0])
            }
        }
    };
}

number!(u64: lt "$ < $", le "$ <= $", eq "$ == $");
number!(f64: lt "is_less($, $)", le "is_at_most($, $)", eq "is_equal($, $)");

impl Truth for Symbol<bool> {}

impl Not for Symbol<bool> {
    type Output = Self;

    fn not(self) -> Self {
        line("!$", &[self.0])
    }
}

impl Not for Symbol<u64> {
    type Output = Self;

    fn not(self) -> Self {
        line("~$", &[self.0])
    }
}

impl Word for Symbol<u64> {
    type Double = Symbol<f64>;

    fn wrapping_add(self, other: impl Into<Self>) -> Self {
        self + other
    }

    fn wrapping_sub(self, other: impl Into<Self>) -> Self {
        self - other
    }

    fn wrapping_mul(self, other: impl Into<Self>) -> Self {
        self * other
    }

    fn rotated_left(self, bits: Self) -> Self {
        (self << bits) | (self >> (bits.wrapping_neg() & 63))
    }

    fn remainder(self, divisor: Self) -> Self {
        binary("$ % $", self, divisor.at_least(1))
    }

    fn signed_lt(self, other: Self) -> Symbol<bool> {
        binary("as_long($) < as_long($)", self, other)
    }

    fn signed_shr(self, bits: impl Into<Self>) -> Self {
        binary("as_ulong(as_long($) >> $)", self, bits)
    }

    fn look_up(self, table: &[u64]) -> Self {
        line(format!("tables[{} + $]", start_of(table)), &[self.0])
    }
}

const SIGN: u64 = 1 << 63;

impl Neg for Symbol<f64> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::from_bits(self.to_bits() ^ SIGN)
    }
}

/// The math built-ins are under test, so all this is made of bits, operators and `fma`.
impl Double for Symbol<f64> {
    type Word = Symbol<u64>;

    fn to_bits(self) -> Symbol<u64> {
        line("bits_of($)", &[self.0])
    }

    fn from_bits(bits: Symbol<u64>) -> Self {
        line("real_of($)", &[bits.0])
    }

    fn mul_add(self, factor: impl Into<Self>, addend: impl Into<Self>) -> Self {
        line("fma($, $, $)", &[self.0, factor.into().0, addend.into().0])
    }

    fn abs(self) -> Self {
        Self::from_bits(self.to_bits() & !SIGN)
    }

    fn copysign(self, sign: Self) -> Self {
        Self::from_bits((self.to_bits() & !SIGN) | (sign.to_bits() & SIGN))
    }

    fn round_ties_even(self) -> Self {
        const ALL_INTEGERS: f64 = (1u64 << 52) as f64;
        let size = self.abs();
        Self::select(size.lt(ALL_INTEGERS), size + ALL_INTEGERS - ALL_INTEGERS, size).copysign(self)
    }

    fn floor(self) -> Self {
        let nearest = self.round_ties_even();
        Self::select(nearest.gt(self), nearest - 1.0, nearest)
    }

    fn trunc(self) -> Self {
        self.abs().floor().copysign(self)
    }

    fn sqrt(self) -> Self {
        // Halving the exponent guesses the inverse root to 3.5%. Each step of Newton's squares that.
        let guess = Self::from_bits(Symbol::from(0x5FE6_EB50_C7B5_37A9u64) - (self.to_bits() >> 1));
        let step = |inverse: Self| {
            (inverse * 0.5).mul_add((self * inverse).mul_add(-inverse, 1.0), inverse)
        };
        let inverse = step(step(step(guess)));
        let root = self * inverse;
        let root = root.mul_add(-root, self).mul_add(inverse * 0.5, root);
        let of_others = Self::select(self.lt(0.0), f64::NAN, self);
        Self::select(self.gt(0.0) & self.is_finite(), root, of_others)
    }

    fn row<const N: usize, const ROWS: usize>(
        table: &[[f64; N]; ROWS],
        index: Symbol<u64>,
    ) -> [Self; N] {
        let (first, table) = ((index & (ROWS as u64 - 1)) * N as u64, table.as_flattened());
        let start = start_of(bytemuck::cast_slice(table));
        std::array::from_fn(|k| line(format!("real_of(tables[{} + $])", start + k), &[first.0]))
    }

    fn vectorised<R>(_: Simd, work: impl FnOnce() -> R) -> R {
        work()
    }
}

#[test]
fn a_function_holds_what_its_results_need_once() {
    let mut functions = Functions::default();
    functions.add("f", |[x, y]: [Symbol<u64>; 2]| {
        let _unused = y * y;
        [(x + 1) ^ (x + 1), y.look_up(&[7, 8]) + y.look_up(&[7, 8])]
    });
    let lines: Vec<&str> = functions.text.lines().skip(2).map(str::trim).collect();
    let expected = "ulong v0 = v[0]; ulong v1 = v[1]; ulong v4 = v0 + 0x1UL; ulong v5 = v4 ^ v4; \
        ulong v6 = tables[0 + v1]; ulong v7 = v6 + v6; v[0] = v5; v[1] = v7; }";
    assert_eq!((lines.join(" "), functions.tables), (expected.into(), vec![7, 8]));
}
