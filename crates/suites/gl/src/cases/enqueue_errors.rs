//! Arguments that an acquire and a release must refuse.

use fixtures::arguments::{List, event_as_wrong_kind, handle, kept};
use fixtures::command::Submission;
use fixtures::errors::{self, Variants, change, enqueue_rows, row, set, variants};
use fixtures::exchange::{Modelled, READ_ONLY};
use harness::cl::arg::{Null, Pointer};
use harness::cl::sys::cl_egl::*;
use harness::cl::sys::*;
use harness::rules::prelude::*;
use harness::{Case, Result, Test, cl};

use super::{Scope, Valid, samples};
use crate::interop::{Interop, Setting};
use crate::native::Api;
use crate::shared::{Shared, Sharing};
use crate::wrapped::{Operation, Route, Wrapped};

/// A call on objects that are in the state which `operation` needs.
struct Call {
    operation: Operation,
    submission: Submission,
    mem_objects: List,
    wrapped: Wrapped,
    setting: Setting,
}

type Row = errors::Row<Call>;

impl Call {
    fn new(interop: &Interop<'_>, sharing: Sharing, operation: Operation) -> Result<Call> {
        let mut shared = Shared::new(interop, sharing)?;
        if operation == Operation::Release {
            shared.acquire(shared.all())?;
        }
        let (submission, mem_objects) = (Submission::new(&shared.site), shared.list(shared.all()));
        Ok(Call {
            operation,
            submission,
            mem_objects,
            wrapped: shared.wrapped,
            setting: interop.setting,
        })
    }
}

impl errors::Call for Call {
    fn make(&mut self) -> cl::Result<()> {
        self.wrapped.submit(self.operation, &self.submission, &self.mem_objects, Null)
    }
}

impl errors::Enqueue for Call {
    fn submission(&mut self) -> &mut Submission {
        &mut self.submission
    }
}

fn count(v: &Variants<'_, Call>) -> Result {
    v.refuses("no_count", |call| call.mem_objects.count = 0)?;
    v.refuses("no_list", |call| call.mem_objects.items.clear())
}

/// Tries `wrong` alone, and after the valid objects.
fn in_list(v: &Variants<'_, Call>, wrong: impl Fn(&Test<'_>, &Call) -> Result<Pointer>) -> Result {
    [("alone", 0), ("last", usize::MAX)].into_iter().try_for_each(|(name, valid)| {
        v.refuses(name, |call| {
            let items = call.mem_objects.items.iter().take(valid).cloned();
            let list = List::of(items.chain([wrong(v.t, call)?]));
            set(&mut call.mem_objects, list)
        })
    })
}

fn ordinary_object(t: &Test<'_>, call: &Call) -> Result<Pointer> {
    let exchange = Interop::open(t, call.setting)?.exchange;
    Ok(kept(t, exchange.ordinary(call.wrapped.objects[0].layout, READ_ONLY)?.memory))
}

#[rustfmt::skip]
fn rows(route: Route) -> Vec<Row> {
    let is_egl = route == Route::EglImage;
    let own = [
        Row { name: "count", when: "only one of mem_objects and num_objects is given",
            codes: &[CL_INVALID_VALUE], change: variants(count), ..row() },
        Row { name: "null_object", when: "an object in mem_objects is NULL", codes: &[CL_INVALID_MEM_OBJECT],
            change: variants(|v| in_list(v, |_, _| Ok(Pointer::null()))), ..row() },
        Row { name: "wrong_kind_of_object", when: "mem_objects holds an object of another kind",
            codes: &[CL_INVALID_MEM_OBJECT], binds: Binds::Never,
            change: variants(|v| in_list(v, |t, _| event_as_wrong_kind(t))), ..row() },
        Row { name: "ordinary_object", when: "an object in mem_objects is not shared",
            codes: if is_egl { &[CL_INVALID_EGL_OBJECT_KHR] } else { &[CL_INVALID_GL_OBJECT] },
            change: variants(|v| in_list(v, ordinary_object)), ..row() },
        // The objects are of another context too, which each extension has its own code for.
        Row { name: "other_context", when: "command_queue is of another context, which shares nothing",
            codes: if is_egl { &[CL_INVALID_MEM_OBJECT, CL_INVALID_CONTEXT] } else { &[CL_INVALID_CONTEXT] },
            change: change(|t, call: &mut Call| call.submission.queue = handle(&t.queue)), ..row() },
    ];
    // These functions list no error for it.
    let unlisted = |row: Row| if row.name == "foreign_event" { Row { binds: Binds::Never, ..row } } else { row };
    own.into_iter().chain(enqueue_rows(&[]).into_iter().map(unlisted)).collect()
}

pub fn cases(api: Api) -> Vec<Case> {
    let mut cases = Vec::new();
    for operation in Operation::BOTH {
        let name = operation.name();
        for (scope, topic) in [
            (Scope::Gl(api), format!("{name}_error")),
            (Scope::EglImage(api), format!("egl_image_error.{name}")),
        ] {
            let route = scope.route();
            let valid = |it: Sharing| {
                Valid::new(operation.function(route), it.description.target.name, move |interop| {
                    Call::new(interop, it, operation)
                })
            };
            let valid: Vec<Valid<Call>> = samples(route).into_iter().take(2).map(valid).collect();
            cases.extend(rows(route).into_iter().map(|row| scope.error_case(&topic, &valid, row)));
        }
    }
    cases
}
