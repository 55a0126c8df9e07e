//! The one body of error cases: make the valid call, spoil one argument, and call again.

use harness::cl;
use harness::cl::sys::cl_int;
use harness::{Case, Requirement, Result, Test};

/// The arguments of one function.
pub trait Call: Sized + 'static {
    const FUNCTION: &str;

    fn valid(t: &Test<'_>) -> Result<Self>;

    /// Calls the function first of all, and releases what it made.
    fn make(&mut self) -> cl::Result<()>;

    fn expect_no_change(&self, _: &Test<'_>) -> Result {
        Ok(())
    }
}

pub type Spoil<C> = fn(&Test<'_>, &mut C) -> Result;

/// A name, what else it requires, the allowed codes with the intended one first, and the spoiling.
pub type Refusal<C> = (&'static str, &'static [Requirement], &'static [cl_int], Spoil<C>);

/// Cases named `family.NAME`, which claim the test `khronos` of `test_api`.
pub fn refusals<C: Call>(
    family: &'static str,
    spec: &'static str,
    khronos: &'static str,
    rows: &[Refusal<C>],
) -> Vec<Case> {
    let case = |&(name, requires, codes, spoil): &Refusal<C>| {
        let body = move |t: &Test<'_>| {
            C::valid(t)?.make()?;
            let mut call = C::valid(t)?;
            spoil(t, &mut call)?;
            t.expect_error(
                format!("{} with {}", C::FUNCTION, name.replace('_', " ")),
                codes,
                || call.make(),
            )?;
            call.expect_no_change(t)
        };
        Case::new(format!("{family}.{name}"), spec, body)
            .family(family)
            .requires(requires.iter().copied())
            .provokes(C::FUNCTION, codes[0])
            .khronos(format!("test_api:{khronos}"))
    };
    rows.iter().map(case).collect()
}

/// Ends a spoiling.
pub fn set<T>(argument: &mut T, value: T) -> Result {
    *argument = value;
    Ok(())
}

/// Defines a [`Call`] whose only argument is the handle that `$object` gives.
macro_rules! handle_call {
    ($call:ident, $function:ident, |$t:ident| $object:expr) => {
        struct $call($crate::device::check::Handle);

        impl $crate::device::refusal::Call for $call {
            const FUNCTION: &str = stringify!($function);

            fn valid($t: &harness::Test<'_>) -> harness::Result<Self> {
                Ok($call($object))
            }

            fn make(&mut self) -> harness::cl::Result<()> {
                // SAFETY: the handle is null, or alive with a reference to spare.
                unsafe { harness::cl::call!($function(self.0.clone())) }
            }
        }
    };
}
pub(crate) use handle_call;
