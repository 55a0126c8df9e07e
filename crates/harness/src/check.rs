//! Checks. Each counts what it compared, and when it fails, records what it expected as data.
//!
//! `what` says in a few words which values these are, such as "the buffer after the copy".

use std::fmt::Display;

use bytemuck::Pod;
use cl::sys::cl_int;
use cl::{Code, Host, POISON, View, trace};
use oracle::{Allowed, Kind, Scalar};
use rules::Symptom;
use rules::general::{GUARDS, NULL_WITH_ERROR};

use crate::{FailedCheck, Result, Stop, Test};

/// How many wrong values a message lists.
const MOST_SHOWN: usize = 4;

/// Up to this size, a reproducer checks all of an exact result, and not just one wrong value.
const MOST_REPLAYED_BYTES: usize = 64 << 10;

/// Of a result that is larger than this, it checks only a part, from the first wrong value on.
const MOST_RECORDED_BYTES: usize = 1 << 20;

fn c_text(text: impl Display) -> String {
    trace::c_string(text.to_string().as_bytes())
}

/// The C statement that checks the first value of `found`.
fn spell_bits<T: Scalar>(expectation: &str, found: View<'_, T>, allowed: &Allowed<T>) -> String {
    let ranges = allowed.bit_ranges();
    let ends = ranges.iter().map(|(low, high)| format!("{low:#x}, {high:#x}"));
    let (text, place, ends) =
        (c_text(expectation), found.place(), trace::c_array("uint64_t", ends));
    format!("expect_bits({text}, {place}, {}, {}, {ends});", size_of::<T>(), ranges.len())
}

fn spell_bytes<T: Scalar>(what: impl Display, found: View<'_, T>, expected: &[u8]) -> String {
    let (text, place, data) = (c_text(what), found.place(), trace::data(expected));
    format!("expect_bytes({text}, {place}, {data}, {});", expected.len())
}

/// The bytes of the one value that is allowed, if only one is.
fn only_bytes<T: Scalar>(allowed: &Allowed<T>) -> Option<Vec<u8>> {
    match allowed.bit_ranges()[..] {
        [(low, high)] if low == high => Some(low.to_le_bytes()[..size_of::<T>()].to_vec()),
        _ => None,
    }
}

fn is_poison<T: Scalar>(value: T) -> bool {
    size_of::<T>() > 1 && bytemuck::bytes_of(&value).iter().all(|byte| *byte == POISON)
}

fn shown<T: Scalar>(value: T) -> String {
    let remark = if is_poison(value) { ", which is the poison: nothing was written" } else { "" };
    format!("{}{remark}", value.show())
}

/// `is_allowed` is asked of the other zero.
fn symptom<T: Scalar>(wrong: T, is_allowed: impl FnOnce(T) -> bool) -> Symptom {
    let is_zero = matches!(T::KIND, Kind::Float { .. }) && wrong.bits() & !T::SIGN_BIT == 0;
    match () {
        () if is_poison(wrong) => Symptom::NotWritten,
        () if is_zero && is_allowed(T::with_bits(wrong.bits() ^ T::SIGN_BIT)) => {
            Symptom::SignOfZero
        }
        () => Symptom::WrongValue,
    }
}

/// Of several wrong values. A few may look like the poison or a zero by chance.
fn failed(symptoms: impl Iterator<Item = Symptom>, wrong: usize, message: String) -> Stop {
    let common = symptoms.reduce(|a, b| if a == b { a } else { Symptom::WrongValue });
    let check = FailedCheck::new(common.unwrap_or(Symptom::WrongValue), message);
    FailedCheck { wrong: Some(wrong as u64), ..check }.into()
}

fn listing(
    what: impl Display,
    wrong: usize,
    all: usize,
    lines: impl Iterator<Item = String>,
) -> String {
    let lines: Vec<String> = lines.take(MOST_SHOWN).collect();
    match all {
        1 => format!("{what} is wrong\n{}", lines.concat()),
        _ => format!("{what}: {wrong} of {all} values are wrong\n{}", lines.join("\n")),
    }
}

impl Test<'_> {
    /// Counts results that the body judged by itself. It reports wrong ones with [`Test::wrong`].
    pub fn checked(&self, results: u64) {
        self.account.borrow_mut().checks += results;
    }

    /// Records that the first value of `found` is not in `allowed`, and says so in one line.
    pub fn wrong<T: Scalar>(
        &self,
        what: impl Display,
        found: View<'_, T>,
        allowed: &Allowed<T>,
    ) -> String {
        let expectation = format!("{what}: expected {allowed}");
        trace::conclude(|| spell_bits(&expectation, found, allowed));
        format!("{expectation}, found {}", shown(found.values()[0]))
    }

    /// One value, such as the answer to a query.
    pub fn expect<'v, T: Scalar>(
        &self,
        what: impl Display,
        found: impl Into<View<'v, T>>,
        allowed: Allowed<T>,
    ) -> Result {
        let found: View<'_, T> = found.into();
        assert_eq!(found.values().len(), 1, "{what} is one value");
        self.checked(1);
        if allowed.contains(found.values()[0]) {
            return Ok(());
        }
        let symptom = symptom(found.values()[0], |zero| allowed.contains(zero));
        Err(FailedCheck::new(symptom, self.wrong(what, found, &allowed)).into())
    }

    /// Each value against what `allowed` gives for its index. `None` is neither judged nor counted.
    /// `label` names a wrong value by what was called, and with which inputs.
    pub fn expect_each<'v, T: Scalar>(
        &self,
        what: impl Display,
        found: impl Into<View<'v, T>>,
        allowed: impl Fn(usize) -> Option<Allowed<T>>,
        label: impl Fn(usize) -> String,
    ) -> Result {
        let found: View<'_, T> = found.into();
        let (mut judged, mut wrong) = (0, Vec::new());
        for (index, value) in found.values().iter().enumerate() {
            if let Some(allowed) = allowed(index) {
                judged += 1;
                if !allowed.contains(*value) {
                    wrong.push(index);
                }
            }
        }
        self.checked(judged as u64);
        if wrong.is_empty() {
            return Ok(());
        }
        if trace::is_recording() && size_of_val(found.values()) <= MOST_REPLAYED_BYTES {
            // Where the fault is a race, other values will be wrong in the next run.
            let exact = |index: usize| only_bytes(&allowed(index)?);
            let all: Option<Vec<Vec<u8>>> = (0..found.values().len()).map(exact).collect();
            if let (Some(all), Some(first)) = (all, allowed(wrong[0])) {
                let expectation = format!("{}: expected {first}", label(wrong[0]));
                trace::statement(|| {
                    spell_bits(&expectation, found.slice(wrong[0]..wrong[0] + 1), &first)
                });
                trace::conclude(|| spell_bytes(&what, found, &all.concat()));
            }
        }
        let line = |&index: &usize| {
            Some(self.wrong(label(index), found.slice(index..index + 1), &allowed(index)?))
        };
        let message = listing(what, wrong.len(), judged, wrong.iter().filter_map(line));
        let symptom = |&index: &usize| {
            symptom(found.values()[index], |zero| {
                allowed(index).is_some_and(|it| it.contains(zero))
            })
        };
        Err(failed(wrong.iter().map(symptom), wrong.len(), message))
    }

    /// Every value, bit for bit.
    pub fn expect_equal<'v, T: Scalar>(
        &self,
        what: impl Display,
        found: impl Into<View<'v, T>>,
        expected: &[T],
    ) -> Result {
        self.checked(expected.len() as u64);
        same_bits(what, found.into(), expected)
    }

    /// A rule that no list of values expresses. `condition` is the same rule in C.
    pub fn expect_that(
        &self,
        complaint: impl Display,
        holds: bool,
        condition: impl FnOnce() -> String,
    ) -> Result {
        self.checked(1);
        if holds {
            return Ok(());
        }
        trace::conclude(|| format!("expect({}, {});", c_text(&complaint), condition()));
        Err(Stop::fail(complaint))
    }

    /// Makes one call, which must be refused with any of `codes`.
    pub fn expect_error<T>(
        &self,
        what: impl Display,
        codes: &[cl_int],
        call: impl FnOnce() -> cl::Result<T>,
    ) -> Result {
        self.checked(1);
        let is_refused = |result: &cl::Result<T>| {
            result
                .as_ref()
                .err()
                .and_then(cl::Error::code)
                .is_some_and(|code| codes.contains(&code))
        };
        let result = self.invalid_call(|| trace::expecting(codes, call), is_refused);
        if let Some(function) = trace::expected_of() {
            let mut account = self.account.borrow_mut();
            account.expected_errors.extend(codes.iter().map(|code| (function, *code)));
            let returned = result.as_ref().err().and_then(cl::Error::code);
            let returned = returned.filter(|code| codes.contains(code));
            account
                .returned_errors
                .extend(returned.map(|code| format!("{function}:{}", Code(code))));
        }
        let code = result.as_ref().err().and_then(cl::Error::code);
        let found = match result {
            Err(cl::Error::Code { function, .. }) if Some(function) != trace::expected_of() => {
                return Err(Stop::Error(format!(
                    "{what}: {function} must be the first call, for its reproducer"
                )));
            }
            Err(error) if error.code().is_some_and(|code| codes.contains(&code)) => {
                let Some(variable) = trace::stray_result() else { return Ok(()) };
                let complaint = format!("{what}: {error}, but its result is not NULL");
                let is_null = || format!("{variable} == NULL");
                return self
                    .under(&NULL_WITH_ERROR, || self.expect_that(complaint, false, is_null));
            }
            Err(error @ (cl::Error::Missing(_) | cl::Error::Withheld(_))) => {
                return Err(error.into());
            }
            Err(error) => error.to_string(),
            Ok(made) => {
                // Whatever an invalid call made may not be safe to release.
                std::mem::forget(made);
                self.note_acceptance(trace::expected_of());
                self.account.borrow_mut().is_tainted = true;
                "the call succeeded".into()
            }
        };
        trace::stop();
        let names: Vec<String> = codes.iter().map(|code| Code(*code).to_string()).collect();
        let message = format!("{what}: expected {}, but {found}", names.join(" or "));
        let symptom = if code.is_some() { Symptom::WrongCode } else { Symptom::Accepted };
        let call = trace::expected_of().map(String::from);
        let expected = Some(names.join(" or "));
        Err(FailedCheck { call, code, expected, ..FailedCheck::new(symptom, message) }.into())
    }

    /// Fails if the driver wrote just outside a host block. Guards are not counted as checks.
    pub fn check_host_guards<T: Pod>(&self, host: &Host<T>) -> Result {
        for (side, guard) in ["before", "after"].into_iter().zip(host.guards()) {
            expect_guard(format_args!("the guard bytes {side} a host range"), guard, POISON)?;
        }
        Ok(())
    }
}

/// Fails unless `guard` still holds nothing but `filling`. It is not counted as a check.
pub fn expect_guard(what: impl Display, guard: View<'_, u8>, filling: u8) -> Result {
    same_bits(what, guard, &vec![filling; guard.values().len()]).map_err(|stop| {
        stop.amended(|check| (check.rule, check.symptom) = (Some(GUARDS), Symptom::Overwritten))
    })
}

fn same_bits<T: Scalar>(what: impl Display, found: View<'_, T>, expected: &[T]) -> Result {
    let (values, bytes) = (found.values(), bytemuck::cast_slice::<T, u8>(expected));
    assert_eq!(values.len(), expected.len(), "{what} has the expected length");
    if bytemuck::cast_slice::<T, u8>(values) == bytes {
        return Ok(());
    }
    let wrong = (0..values.len()).filter(|&index| values[index].bits() != expected[index].bits());
    trace::conclude(|| match wrong.clone().next() {
        Some(first) if bytes.len() > MOST_RECORDED_BYTES => {
            let part = first..values.len().min(first + MOST_REPLAYED_BYTES / size_of::<T>());
            let (what, bytes) = (format!("{what}, from [{first}] on"), &expected[part.clone()]);
            spell_bytes(what, found.slice(part), bytemuck::cast_slice(bytes))
        }
        _ => spell_bytes(&what, found, bytes),
    });
    // A driver that finishes a command late may still be writing.
    let count = wrong.clone().count();
    if count == 0 {
        return Err(Stop::fail(format!("{what}: the values were wrong, and then changed")));
    }
    let line = |index: usize| {
        format!("[{index}]: expected {}, found {}", expected[index].show(), shown(values[index]))
    };
    let symptom =
        |index: usize| symptom(values[index], |zero| zero.bits() == expected[index].bits());
    let message = listing(what, count, values.len(), wrong.clone().map(line));
    Err(failed(wrong.map(symptom), count, message))
}
