//! Math built-ins.

use harness::Case;
use harness::oracle::Type;
use harness::oracle::rule::{Pattern, exact};

use crate::sweep::Operation;

pub fn cases() -> Vec<Case> {
    Type::FLOATS.map(copysign).into()
}

fn copysign(ty: Type) -> Case {
    let rule =
        move |_: &_| exact(move |[x, y, _]| Pattern::bits(ty, ty.magnitude(x) | y & ty.sign_bit()));
    Operation::new(&[ty, ty], &[ty], "r = copysign(x, y);", rule)
        .full(1 << 32)
        .case(format!("math.copysign.{}", ty.label()), "OpenCL C 6.15.2")
        .family("math.rounded")
}
