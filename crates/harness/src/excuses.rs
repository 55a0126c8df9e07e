//! What the specification forgives: running out near a maximum, and missing a handle's kind.

use std::fmt::Display;

use cl::activity;
use cl::sys::{
    CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES, cl_int,
};
use rules::general::{LIMITS_WORK, MEMORY_IS_THERE, WRONG_KIND};
use rules::{Failure, Symptom};

use crate::{FailedCheck, Notice, Result, Stop, Test, only_warns};

#[derive(Clone, Copy, Debug)]
enum Resource {
    Launch,
    Objects,
    Memory,
}

/// How much some work asks of a maximum that the device advertises.
pub struct Demand {
    resource: Resource,
    maximum: String,
    is_near: bool,
}

impl Demand {
    /// Of a kernel: work-items in a group, arguments, local memory. Excuses building and running it.
    pub fn of_launch(maximum: impl Display, used: usize, most: usize) -> Demand {
        Demand {
            resource: Resource::Launch,
            maximum: maximum.to_string(),
            is_near: used > most / 2,
        }
    }

    /// Of a kernel that is known to be at the maximum.
    pub fn of_largest_launch(maximum: impl Display) -> Demand {
        Demand::of_launch(maximum, 1, 1)
    }

    pub fn of_group(items: usize, most: usize) -> Demand {
        Demand::of_launch("CL_KERNEL_WORK_GROUP_SIZE", items, most)
    }

    /// Of the number or shape of objects. Excuses making and using them, but not making a buffer.
    pub fn of_objects(maximum: impl Display, used: usize, most: usize) -> Demand {
        Demand { resource: Resource::Objects, ..Demand::of_launch(maximum, used, most) }
    }

    /// Of objects that are known to be at the maximum.
    pub fn of_largest_objects(maximum: impl Display) -> Demand {
        Demand::of_objects(maximum, 1, 1)
    }

    /// Of bytes. Other programs use the device's memory too, so an eighth is already near.
    pub fn of_memory(maximum: impl Display, used: u64, most: u64) -> Demand {
        Demand {
            resource: Resource::Memory,
            maximum: maximum.to_string(),
            is_near: used > most / 8,
        }
    }

    fn excuses(&self, function: &str, code: cl_int) -> bool {
        let is_exhausted = [CL_OUT_OF_RESOURCES, CL_OUT_OF_HOST_MEMORY].contains(&code);
        let lacks_memory = is_exhausted || code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
        let makes_object = function.starts_with("clCreate") && !activity::is_build(function);
        self.is_near
            && match self.resource {
                Resource::Launch => is_exhausted && !makes_object,
                Resource::Objects => lacks_memory && !(makes_object && function.contains("Buffer")),
                Resource::Memory => lacks_memory,
            }
    }
}

impl Test<'_> {
    /// Runs work in which running out is only a warning, if its `demand` is near the maximum.
    pub fn at_limit(&self, demand: Demand, work: impl FnOnce() -> Result) -> Result {
        work().map_err(|stop| match stop {
            Stop::Refused { error: error @ cl::Error::Code { function, code }, .. }
                if demand.excuses(function, code.0) =>
            {
                self.taint();
                let rule = match demand.resource {
                    Resource::Launch | Resource::Objects => LIMITS_WORK,
                    Resource::Memory => MEMORY_IS_THERE,
                };
                let detail = format!(" near {}", demand.maximum);
                FailedCheck::of_refusal(&error, &detail).under(&rule).into()
            }
            other => other,
        })
    }

    /// Marks a live object that is to stand where another kind belongs. Whatever the driver does in
    /// a later [`invalid_call`](Self::invalid_call), a crash included, is only a warning.
    pub fn wrong_kind<T>(&self, handle: T) -> T {
        self.account.borrow_mut().has_wrong_kind = true;
        handle
    }

    /// Makes a call that must be refused. [`expect_error`](Self::expect_error) does this by itself.
    pub fn invalid_call<T>(
        &self,
        call: impl FnOnce() -> T,
        is_refused: impl FnOnce(&T) -> bool,
    ) -> T {
        let has_wrong_kind = self.account.borrow().has_wrong_kind;
        let rule = if has_wrong_kind { WRONG_KIND } else { self.rule.get() };
        let failure =
            Failure::new(&rule, self.is_bound_by(&rule).unwrap_or(true), Symptom::Accepted);
        (self.notify)(Notice::InvalidCall(Box::new(failure), only_warns(&rule)));
        let result = call();
        let mut account = self.account.borrow_mut();
        if has_wrong_kind {
            (account.has_passed_wrong_kind, account.follows_wrong_kind) = (true, true);
            // Even a refusal may have come by chance, after the driver had used the handle.
            account.is_tainted = true;
            account.has_missed_wrong_kind |= !is_refused(&result);
        }
        if !account.has_missed_wrong_kind {
            (self.notify)(Notice::ValidAgain);
        }
        result
    }

    /// At once, since the driver may crash before the failed check is recorded.
    pub(crate) fn note_acceptance(&self, function: Option<&str>) {
        let rule = self.rule.get();
        if self.is_bound_by(&rule).unwrap_or(true) && !self.account.borrow().has_wrong_kind {
            let failure = Failure::new(&rule, true, Symptom::Accepted);
            let call = function.map(String::from);
            (self.notify)(Notice::Accepted(Box::new(Failure { call, ..failure })));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_calls_that_need_a_resource_are_excused_and_only_near_its_maximum() {
        let (out, no_memory) = (CL_OUT_OF_RESOURCES, CL_MEM_OBJECT_ALLOCATION_FAILURE);
        for (demand, function, code, is_excused) in [
            (Demand::of_launch("", 129, 256), "clEnqueueNDRangeKernel", out, true),
            (Demand::of_launch("", 128, 256), "clEnqueueNDRangeKernel", out, false),
            (Demand::of_launch("", 256, 256), "clEnqueueNDRangeKernel", no_memory, false),
            (Demand::of_launch("", 256, 256), "clBuildProgram", out, true),
            (Demand::of_launch("", 256, 256), "clCreateBuffer", out, false),
            (Demand::of_objects("", 9, 9), "clCreateImage", no_memory, true),
            (Demand::of_objects("", 9, 9), "clCreateBuffer", no_memory, false),
            (Demand::of_memory("", 1 << 30, 1 << 32), "clCreateBuffer", no_memory, true),
            (Demand::of_memory("", 1 << 25, 1 << 32), "clCreateBuffer", no_memory, false),
            (Demand::of_memory("", 9, 9), "clCreateBuffer", cl::sys::CL_INVALID_VALUE, false),
        ] {
            assert_eq!(demand.excuses(function, code), is_excused, "{function} {code}");
        }
    }
}
