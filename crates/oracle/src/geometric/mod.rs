//! What the geometric functions may give (OpenCL C 6.15.5).

mod lengths;
mod norm;
mod products;

pub use norm::{Component, Norm};

use crate::Type;
use crate::model::{Answer, Arithmetic, Profile, Span};

/// The bits of each component; zero past the width.
pub type Vector = [u64; 4];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Dot,
    Cross,
    Length,
    Distance,
    Normalize,
    FastLength,
    FastDistance,
    FastNormalize,
}

impl Function {
    pub fn is_binary(self) -> bool {
        use Function::*;
        matches!(self, Dot | Cross | Distance | FastDistance)
    }

    pub fn is_fast(self) -> bool {
        use Function::*;
        matches!(self, FastLength | FastDistance | FastNormalize)
    }
}

/// A function at one type and width.
#[derive(Clone, Copy, Debug)]
pub struct Overload {
    pub function: Function,
    pub ty: Type,
    pub width: usize,
}

impl Overload {
    pub fn result_width(self) -> usize {
        use Function::*;
        if matches!(self.function, Cross | Normalize | FastNormalize) { self.width } else { 1 }
    }

    /// For each lane of the result. `q` must be zero for a function of one vector.
    pub fn answers(self, profile: &Profile, p: Vector, q: Vector) -> [Answer; 4] {
        let Overload { function, ty, width } = self;
        let arithmetic = profile.of(ty);
        let call = Call {
            function,
            ty,
            width,
            arithmetic,
            is_bounded: !profile.is_embedded || ty == Type::Double,
            p: p.map(|bits| ty.value(bits)),
            q: q.map(|bits| ty.value(bits)),
        };
        let mut answers: [Answer; 4] = Default::default();
        if arithmetic.lacks_infinity_and_nan && !p.iter().chain(&q).all(|x| ty.is_finite(*x)) {
            return answers;
        }
        match function {
            Function::Dot => answers[0] = call.dot(),
            Function::Cross => answers = call.cross(),
            Function::Normalize | Function::FastNormalize => answers = call.normalize(),
            _ => answers[0] = call.distance(),
        }
        answers
    }
}

struct Call {
    function: Function,
    ty: Type,
    width: usize,
    arithmetic: Arithmetic,
    /// The embedded profile leaves all but the prescribed results to the implementation (7.4).
    is_bounded: bool,
    p: [f64; 4],
    q: [f64; 4],
}

impl Call {
    fn greatest(&self) -> f64 {
        self.ty.value(self.ty.infinity() - 1)
    }

    fn least_normal(&self) -> f64 {
        self.ty.value(self.ty.least_normal())
    }

    /// The Khronos suite holds floats of the embedded profile to the full profile's bounds, times this.
    fn leniency(&self) -> f64 {
        use Function::*;
        let is_eased = matches!(self.function, Cross | Distance | FastDistance);
        if is_eased && !self.is_bounded && self.arithmetic.truncates { 2.0 } else { 1.0 }
    }

    /// What is left on this device of an answer that rests on an error bound.
    fn bounded(&self, answer: Answer) -> Answer {
        let ty = self.ty;
        let overflows = |[span, _]: &[Span; 2]| match *span {
            Span::Between(least, greatest) => !(ty.is_finite(least) && ty.is_finite(greatest)),
            Span::Any | Span::Nan => false,
        };
        if self.arithmetic.lacks_infinity_and_nan && answer.outcomes.iter().any(overflows) {
            return Answer::default();
        }
        match answer.outcomes[..] {
            _ if self.is_bounded => answer,
            [[span, _]] if ty == Type::Float => {
                Answer { customary: answer.customary.or(Some(span)), ..Answer::default() }
            }
            _ => Answer::default(),
        }
    }
}
