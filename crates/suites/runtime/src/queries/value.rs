//! What the value of an answer must be, both in words and as a check.

use fixtures::query::Answer;
use harness::cl::sys::*;
use harness::cl::{Info, Version, named};
use harness::rules::prelude::*;
use harness::{Requirement, Result};

use super::objects::Object;
use super::table::{Kind, Query};

/// The least value in the full profile, and in the embedded profile.
pub type Least = [u64; 2];

/// Each text completes a sentence that begins with the query's name.
pub enum Value {
    /// The specification fixes only the type.
    Any,
    /// The text names this number.
    Is(&'static str, u64),
    AtLeast(Least),
    /// With the feature; without it, 0.
    AtLeastWith(Requirement, Least),
    /// A limit of images: that of OpenCL 1.2, and the higher one of 2.0.
    Raised(Least, Least),
    Holds(&'static str, fn(&Answer<'_>) -> Result),
    /// For a check that needs the object that was asked.
    Matches(&'static str, fn(&Answer<'_>, &Object) -> Result),
}

use Value::*;

pub const BOOLEAN: Value = Holds("is CL_TRUE or CL_FALSE", boolean);
pub const EMPTY: Value = Holds("has the size 0 where nothing was given", |a| a.has_len::<u8>(0));

pub fn boolean(a: &Answer<'_>) -> Result {
    a.among(&[CL_FALSE, CL_TRUE])
}

pub fn is_custom(a: &Answer<'_>) -> Result<bool> {
    Ok(a.t.device.get::<cl_device_type>(named!(CL_DEVICE_TYPE))? & CL_DEVICE_TYPE_CUSTOM != 0)
}

/// A custom device need not reach it.
pub fn limit(a: &Answer<'_>, [full, embedded]: Least) -> Result {
    let least = if a.t.is_embedded()? { embedded } else { full };
    a.at_least(if is_custom(a)? { 0 } else { least })
}

/// Before 3.0, nothing is said of a limit whose feature the device lacks.
fn limit_with(a: &Answer<'_>, feature: Requirement, least: Least) -> Result {
    match a.t.has(feature)? {
        true => limit(a, least),
        false if a.t.version >= Version(3, 0) => a.is(0u64),
        false => a.at_least(0),
    }
}

fn in_words([full, embedded]: Least) -> String {
    match full == embedded {
        true => format!("is at least {full}"),
        false => format!("is at least {full} ({embedded} in the embedded profile)"),
    }
}

impl Value {
    fn text(&self) -> Option<String> {
        let with = |feature: Requirement, least: Least| {
            format!("{} with {feature}, and from OpenCL 3.0 on is 0 without", in_words(least))
        };
        Some(match *self {
            Any => return None,
            Is(what, _) => format!("is {what}"),
            AtLeast(least) => in_words(least),
            AtLeastWith(feature, least) => with(feature, least),
            Raised(least, _) => with(Requirement::Images, least),
            Holds(text, _) | Matches(text, _) => text.into(),
        })
    }
}

/// The rules that a row makes for its value.
#[derive(Clone, Copy)]
pub struct ValueRules {
    value: Option<Rule>,
    /// The Khronos suite checks only the limits of OpenCL 1.2.
    raised: Option<Rule>,
}

impl ValueRules {
    pub fn new(case: &str, query: &Query, khronos: Khronos) -> ValueRules {
        let rule = |suffix: &str, text: String, binds: Binds, khronos: Khronos| Rule {
            id: format!("{case}{suffix}").leak(),
            text: format!("{} {text}.", query.name.name).leak(),
            section: Kind::section(query.name.name),
            binds,
            harm: Harm::Detail,
            khronos,
        };
        let raised = match query.value {
            Raised(_, least) => Some(format!("{} with images", in_words(least))),
            _ => None,
        };
        ValueRules {
            value: query.value.text().map(|text| rule("", text, query.binds, khronos)),
            raised: raised.map(|text| rule(".raised", text, Binds::Since(2, 0), Khronos::Not)),
        }
    }

    pub fn all(self) -> impl Iterator<Item = Rule> {
        self.value.into_iter().chain(self.raised)
    }

    pub fn check(&self, value: &Value, a: &Answer<'_>, object: &Object) -> Result {
        let Some(rule) = &self.value else { return Ok(()) };
        a.t.under(rule, || match *value {
            Any => Ok(()),
            Is(_, number) => a.is(number),
            AtLeast(least) => limit(a, least),
            AtLeastWith(feature, least) => limit_with(a, feature, least),
            Raised(least, _) => limit_with(a, Requirement::Images, least),
            Holds(_, check) => check(a),
            Matches(_, check) => check(a, object),
        })?;
        match (value, &self.raised) {
            // A lower limit is no flaw in an older device, so that gets no warning.
            (Raised(_, least), Some(rule)) if a.t.is_bound_by(rule)? => {
                a.t.under(rule, || limit_with(a, Requirement::Images, *least))
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use fixtures::constants::Constants;

    /// Such a rule begins with its query.
    #[test]
    fn an_answer_whose_rule_names_a_constant_is_shown_by_name() {
        let (cases, mut seen) = (crate::queries::cases(), 0);
        for rule in cases.iter().flat_map(|case| &case.rules) {
            let (query, rest) = rule.text.split_once(' ').unwrap();
            if query.starts_with("CL_")
                && (rest.starts_with("is CL_") || rest.starts_with("holds CL_"))
            {
                assert!(Constants::of_query(query).is_some(), "{query}");
                seen += 1;
            }
        }
        assert!(seen > 20);
    }
}
