//! The rules of the atomic functions. Those of the memory model are beside their cases.

use harness::rules::prelude::*;

pub const LEGACY: Rule = Rule {
    id: "atomic.legacy",
    text: "atomic_add and the other 32-bit functions of OpenCL C 1.x return the old value and \
           store the result in one step that no work-item of the work-group can come between.",
    section: opencl_c("atomic-legacy"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const LEGACY_64: Rule = Rule {
    id: "atomic.legacy_int64",
    text: "atom_add and its kin on long and ulong return the old value and store the result, all \
           64 bits, in one step that no work-item of the work-group can come between.",
    section: opencl_c("atomic-legacy-int64"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const ACROSS_GROUPS: Rule = Rule {
    id: "atomic.legacy_across_groups",
    text: "The functions of OpenCL C 1.x on global memory are atomic between work-groups too, as \
           programs assume, though the text promises only work-group scope.",
    section: opencl_c("atomic-legacy"),
    binds: Binds::Never,
    harm: Harm::WrongResult,
    khronos: Khronos::Only,
};

pub const INIT: Rule = Rule {
    id: "atomic.init",
    text: "After atomic_init, an atomic object holds exactly the given value.",
    section: opencl_c("the-atomic_init-function"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const STORE_LOAD: Rule = Rule {
    id: "atomic.store_load",
    text: "atomic_store and atomic_load move a whole value, so a load gives one that was stored \
           and never a mixture of two.",
    section: opencl_c("atomic_store"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const EXCHANGE: Rule = Rule {
    id: "atomic.exchange",
    text: "atomic_exchange stores the new value and returns the one before it, in one step within \
           its scope.",
    section: opencl_c("atomic_exchange"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const COMPARE_EXCHANGE: Rule = Rule {
    id: "atomic.compare_exchange",
    text: "A compare-and-exchange stores the desired value and returns true only if the object \
           equals the expected one, and otherwise returns false with the value of the object in \
           expected, in one step within its scope.",
    section: opencl_c("atomic_compare_exchange"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const COMPARE_EXCHANGE_FLOAT: Rule = Rule {
    id: "atomic.compare_exchange_float",
    text: "Compare-and-exchange works on atomic_float and atomic_double, and compares their bits, \
           so a NaN equals itself and the two zeros differ.",
    section: opencl_c("atomic_compare_exchange"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

pub const EXPECTED_IN_MEMORY: Rule = Rule {
    id: "atomic.expected_in_memory",
    text: "The expected value of a compare-and-exchange may lie in global or local memory, and is \
           compared and updated there bit for bit.",
    section: opencl_c("atomic_compare_exchange"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

pub const RELEASE_OR_ACQUIRE: Rule = Rule {
    id: "atomic.release_or_acquire",
    text: "A compare-and-exchange works with release on success and acquire on failure, though \
           that failure order may count as the stronger.",
    section: opencl_c("atomic_compare_exchange"),
    binds: Binds::Never,
    harm: Harm::WrongResult,
    khronos: Khronos::Only,
};

pub const WEAK_SUCCEEDS: Rule = Rule {
    id: "atomic.weak_succeeds",
    text: "A weak compare-and-exchange whose values are equal succeeds within 1,000 tries, though \
           it may fail without cause any number of times.",
    section: opencl_c("atomic_compare_exchange"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

pub const FETCH: Rule = Rule {
    id: "atomic.fetch",
    text: "atomic_fetch_add and its kin return the old value and store the result of their \
           operation, in one step within their scope, and signed sums wrap.",
    section: opencl_c("atomic_fetch_key"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const FLOAT_FUNCTIONS: Rule = Rule {
    id: "atomic.float_functions",
    text: "The floating-point functions that a device reports for cl_ext_float_atomics return the \
           old value and store a right result, in one step within their scope.",
    section: api("cl_ext_float_atomics"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const FLAG: Rule = Rule {
    id: "atomic.flag",
    text: "atomic_flag_test_and_set sets a flag and tells whether it was set, in one step, so \
           that with atomic_flag_clear it makes a lock.",
    section: opencl_c("atomic_flag_test_and_set"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};
