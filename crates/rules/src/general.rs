//! The rules that any case can meet, whatever it is about.

use crate::prelude::*;

pub const VALID_CALL: Rule = Rule {
    id: "general.valid_call",
    text: "A valid call succeeds, a valid program builds, and neither crashes nor hangs.",
    section: api("opencl-runtime"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

pub const GUARDS: Rule = Rule {
    id: "general.guards",
    text: "A call or a kernel changes no memory outside the range that it was given.",
    section: api("_memory_objects"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

pub const WRONG_KIND: Rule = Rule {
    id: "general.wrong_kind",
    text: "A handle of the wrong kind is refused, though a driver need only notice a null one.",
    section: api("valid-object-definition"),
    binds: Binds::Never,
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
};

pub const LIMITS_WORK: Rule = Rule {
    id: "general.limits_work",
    text: "Work within the advertised limits runs, though a driver may run out of resources near them.",
    section: api("device-queries-table"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

pub const MEMORY_IS_THERE: Rule = Rule {
    id: "general.memory_is_there",
    text: "The advertised memory can be allocated, though other programs may have taken much of it.",
    section: api("CL_DEVICE_GLOBAL_MEM_SIZE"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

pub const UNCHANGED: Rule = Rule {
    id: "general.memory_unchanged",
    text: "A refused call enqueues no command, so memory keeps its contents.",
    section: api("_memory_objects"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
};

/// The section of each such call says so, and the link is to one of them.
pub const NULL_WITH_ERROR: Rule = Rule {
    id: "general.null_with_error",
    text: "A call that makes an object or a mapping returns NULL when it gives an error code.",
    section: api("clCreateBuffer"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Also,
};

/// For what no sentence protects, such as a map count or the room for an answer.
pub const STATE_UNCHANGED: Rule = Rule {
    id: "general.state_unchanged",
    text: "A refused call leaves its objects and outputs as they were, though no sentence says so.",
    section: api("introduction-error-codes"),
    binds: Binds::Never,
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
};

/// A run in which this was broken is never reused.
pub const AID: Rule = Rule {
    id: "general.aid",
    text: "A kernel that makes a sweep's inputs or looks over its results computes what its source says.",
    section: opencl_c("operators"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

pub const ALL: &[Rule] = &[
    VALID_CALL,
    GUARDS,
    WRONG_KIND,
    LIMITS_WORK,
    MEMORY_IS_THERE,
    UNCHANGED,
    NULL_WITH_ERROR,
    STATE_UNCHANGED,
];
