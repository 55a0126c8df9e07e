//! Calls that must be refused, and what their rows share.

mod building;
mod creation;
mod kernels;
mod objects;

use std::any::Any;
use std::ops::{Deref, DerefMut};

use fixtures::Site;
use fixtures::arguments::{List, buffer_as_wrong_kind, handle, kept, kept_block};
use fixtures::devices::context_of;
use fixtures::errors::{Call, ValidCall, change, context_rows, error_case, handle_rows, row, set};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{self, Host, Program};
use harness::rules::general::STATE_UNCHANGED;
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Test};

use super::devices::{DeviceSupply, PEERS, SUB_DEVICES};
use super::state::{FIRST, State};
use super::{Toolchain, seconds};

pub fn cases() -> Vec<Case> {
    let all = [creation::cases(), building::cases(), objects::cases(), kernels::cases()];
    all.into_iter().flatten().collect()
}

type Row<A> = fixtures::errors::Row<ProgramCall<A>>;
type Pass<A> = Box<dyn Fn(&A) -> cl::Result<Box<dyn Any>>>;
type Check = Box<dyn Fn(&Toolchain<'_>) -> Result>;

/// The invalid call is made on the same objects as the valid one, which saves a build.
struct ProgramCall<A> {
    arguments: A,
    pass: Pass<A>,
    /// What the latest call made. If that was invalid, it may not be safe to release.
    made: Option<Box<dyn Any>>,
    /// That the program is as the valid call left it.
    unchanged: Check,
    /// The rule of that check; `None` if no valid call is made.
    unchanged_rule: Option<Rule>,
    /// What even unchanged arguments give, on a device that lacks the feature.
    without_feature: Option<cl_int>,
    /// A device that is not in the context, for the rows that need one.
    foreign_device: Pointer,
    site: Site,
}

impl<A> ProgramCall<A> {
    fn new<T: Any>(
        tc: &Toolchain<'_>,
        arguments: A,
        pass: impl Fn(&A) -> cl::Result<T> + 'static,
    ) -> Self {
        ProgramCall {
            arguments,
            pass: Box::new(move |arguments| Ok(Box::new(pass(arguments)?))),
            made: None,
            unchanged: Box::new(|_| Ok(())),
            unchanged_rule: Some(STATE_UNCHANGED),
            without_feature: None,
            foreign_device: Pointer::null(),
            site: tc.site.clone(),
        }
    }

    /// Keeps `program` alive, to `check` it after the refusal.
    fn then(self, program: Program, check: fn(&Toolchain<'_>, &Program) -> Result) -> Result<Self> {
        Ok(ProgramCall { unchanged: Box::new(move |tc| check(tc, &program)), ..self })
    }
}

impl<A: 'static> Call for ProgramCall<A> {
    fn make(&mut self) -> cl::Result<()> {
        (self.pass)(&self.arguments).map(|made| self.made = Some(made))
    }

    fn can_be_valid(&self) -> bool {
        self.without_feature.is_none()
    }

    fn after_valid_call(self, _: &Test<'_>) -> Result<Option<Self>> {
        drop(self.made);
        Ok(Some(ProgramCall { made: None, ..self }))
    }

    fn other_codes(&self) -> Vec<cl_int> {
        self.without_feature.into_iter().collect()
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        let tc = Toolchain { t, site: self.site.clone() };
        self.unchanged_rule.map_or(Ok(()), |rule| t.under(&rule, || (self.unchanged)(&tc)))
    }
}

impl<A> Deref for ProgramCall<A> {
    type Target = A;

    fn deref(&self) -> &A {
        &self.arguments
    }
}

impl<A> DerefMut for ProgramCall<A> {
    fn deref_mut(&mut self) -> &mut A {
        &mut self.arguments
    }
}

/// A function under test.
struct Function<A> {
    name: &'static str,
    /// What the names of its cases start with.
    family: &'static str,
    /// For the valid call.
    requires: &'static [Requirement],
    valid: fn(&Toolchain<'_>) -> Result<ProgramCall<A>>,
}

type Field<A, T> = fn(&mut ProgramCall<A>) -> &mut T;

impl<A: 'static> Function<A> {
    fn cases<const N: usize>(&self, rows: [Row<A>; N]) -> Vec<Case> {
        rows.map(|row| self.case(row)).into()
    }

    fn case(&self, row: Row<A>) -> Case {
        let (valid, has_valid_call) = (self.valid, row.has_valid_call);
        self.case_from(row, move |t| {
            let mut call = valid(&Toolchain::of(t)?)?;
            call.unchanged_rule.take_if(|_| !has_valid_call);
            Ok(call)
        })
    }

    fn case_from(
        &self,
        row: Row<A>,
        prepare: impl Fn(&Test<'_>) -> Result<ProgramCall<A>> + Send + Sync + 'static,
    ) -> Case {
        let effort =
            seconds(if self.requires.contains(&Requirement::Compiler) { 0.2 } else { 0.05 });
        let requires = if row.has_valid_call { self.requires } else { &[] };
        error_case(self.family, vec![ValidCall::new(self.name, prepare)], row)
            .requires(requires.iter().copied())
            .efforts(effort, effort)
    }

    #[track_caller]
    fn context_cases(&self, context: Field<A, Pointer>) -> Vec<Case> {
        self.cases(context_rows(context))
    }

    #[track_caller]
    fn program_cases(&self, program: Field<A, Pointer>) -> Vec<Case> {
        let names = ["null_program", "wrong_kind_of_program"];
        self.cases(handle_rows(names, "program", &[CL_INVALID_PROGRAM], program))
    }

    #[rustfmt::skip]
    fn device_cases(&self, list: Field<A, List>) -> Vec<Case> {
        let mut cases = self.cases([
            Row { name: "device_count_without_list", codes: &[CL_INVALID_VALUE],
                  when: "device_list is NULL and num_devices is not 0",
                  change: change(move |_, call| list(call).items.clear()), ..row() },
            Row { name: "device_list_without_count", codes: &[CL_INVALID_VALUE],
                  when: "num_devices is 0 and device_list is not NULL",
                  change: change(move |_, call| list(call).count = 0), ..row() },
            Row { name: "null_device", when: "a device in device_list is NULL",
                  codes: &[CL_INVALID_DEVICE],
                  change: change(move |_, call| list(call).items[0] = Pointer::null()), ..row() },
            Row { name: "wrong_kind_of_device", when: "device_list holds an object of another kind",
                  codes: &[CL_INVALID_DEVICE], binds: Binds::Never,
                  change: change(move |t, call| {
                      set(&mut list(call).items[0], buffer_as_wrong_kind(t)?)
                  }), ..row() },
        ]);
        let foreign = Row::<A> {
            codes: &[CL_INVALID_DEVICE],
            change: change(move |_, call| list(call).items[0] = call.foreign_device.clone()),
            ..row()
        };
        cases.extend([
            self.with_foreign_device(PEERS, Row { name: "foreign_device",
                when: "a device in device_list is not in the context", ..foreign.clone() }),
            self.with_foreign_device(SUB_DEVICES, Row { name: "foreign_sub_device",
                when: "device_list holds a sibling of the context's only sub-device", ..foreign }),
        ]);
        cases
    }

    /// The valid call is made in a context of the first of two devices.
    fn with_foreign_device(&self, supply: DeviceSupply, row: Row<A>) -> Case {
        let valid = self.valid;
        let case = self.case_from(row, move |t| {
            let devices = (supply.find)(t)?;
            let site = Site::new(context_of(&devices[..1])?, &devices[0])?;
            let foreign_device = handle(&devices[1]);
            t.keep_alive(devices);
            Ok(ProgramCall { foreign_device, ..valid(&Toolchain { t, site })? })
        });
        case.requires([supply.requirement])
    }
}

/// Another program of the test's own context, which lives until the case ends.
fn program_in(t: &Test<'_>, state: State) -> Result<Pointer> {
    Ok(kept(t, state.reach(&Toolchain::of(t)?)?))
}

/// The address of a copy that lives until the case ends.
fn kept_bytes(t: &Test<'_>, bytes: &[u8]) -> Pointer {
    kept_block(t, Host::of(bytes))
}

fn still_runs(tc: &Toolchain<'_>, program: &Program) -> Result {
    tc.expect_probe("the program after the refusal", program, FIRST)
}
