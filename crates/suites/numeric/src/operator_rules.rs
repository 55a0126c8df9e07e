//! The rules of the operators, which `integer` and `relational` share.

use harness::rules::prelude::*;

pub const ARITHMETIC: Rule = Rule {
    id: "operator.arithmetic",
    text: "+, -, *, / and % give the exact integer result in every lane, wherever it is defined.",
    section: opencl_c("operators-arithmetic"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const UNARY: Rule = Rule {
    id: "operator.unary",
    text: "Unary + keeps a value and unary - negates it, in every lane.",
    section: opencl_c("operators-unary"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

pub const INCREMENT: Rule = Rule {
    id: "operator.increment",
    text: "++ and -- change a variable by one, and give its new value as a prefix and its old one as a suffix.",
    section: opencl_c("operators-prepost"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const RELATIONAL: Rule = Rule {
    id: "operator.relational",
    text: "<, >, <= and >= give 1 for a scalar and -1 for a lane that holds, and else 0, as with any NaN.",
    section: opencl_c("operators-relational"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const EQUALITY: Rule = Rule {
    id: "operator.equality",
    text: "== and != give 1 for a scalar and -1 for a lane that holds, and else 0; a NaN equals nothing.",
    section: opencl_c("operators-equality"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const BITWISE: Rule = Rule {
    id: "operator.bitwise",
    text: "&, |, ^ and ~ work on each bit of each lane.",
    section: opencl_c("operators-bitwise"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const LOGICAL: Rule = Rule {
    id: "operator.logical",
    text: "&& and || take any value but zero as true, and give 1 for a scalar and -1 for a lane.",
    section: opencl_c("operators-logical"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const LOGICAL_NOT: Rule = Rule {
    id: "operator.logical_not",
    text: "! gives 1 for a scalar zero and -1 for a lane that is zero, and else 0.",
    section: opencl_c("operators-logical-unary"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const CONDITIONAL: Rule = Rule {
    id: "operator.conditional",
    text: "?: chooses by whether a scalar is zero, and by the top bit of each lane of a vector.",
    section: opencl_c("operators-ternary-selection"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const SHIFT: Rule = Rule {
    id: "operator.shift",
    text: "A shift uses only the low bits of its count, after a small scalar has been promoted to int.",
    section: opencl_c("operators-shift"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const ASSIGNMENT: Rule = Rule {
    id: "operator.assignment",
    text: "A compound assignment gives what its operator would, converted to the type of the variable.",
    section: opencl_c("operators-assignment"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const CONVERSIONS: Rule = Rule {
    id: "operator.conversions",
    text: "A scalar beside a vector is converted to the type of its lanes, and a small scalar is promoted to int.",
    section: opencl_c("usual-arithmetic-conversions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};
