//! Every query of every kind of object: its size, its value, and each way of asking.

mod answer;
mod device;
mod device_rules;
mod errors;
mod kinds;
mod names;
mod objects;
mod runtime;
mod table;

use harness::cl::arg::Named;
use harness::cl::sys::cl_device_info;
use harness::{Case, Result, Test};

use kinds::KINDS;
use table::{Kind, Query};

pub fn cases() -> Vec<Case> {
    let of_kind = |kind: &'static Kind| kind.queries.iter().map(move |query| case(kind, query));
    let no_buffer = |kind: &'static Kind| {
        let name = format!("{}.query.{}no_buffer", kind.group, kind.label);
        Case::new(name, kind.spec, |t| answer::without_buffer(t, kind))
            .family(format!("{}.query", kind.group))
            .requires(kind.requires.iter().copied())
    };
    let valid = KINDS.iter().flat_map(of_kind).chain(KINDS.iter().map(no_buffer));
    valid.chain(errors::cases()).collect()
}

fn case(kind: &'static Kind, query: &'static Query) -> Case {
    let family = format!("{}.query", kind.group);
    let name = format!("{family}.{}", kind.word_for(query));
    let case = Case::new(name, kind.spec, |t| answer::check(t, kind, query))
        .family(family)
        .requires(kind.requires.iter().copied().chain(query.requires));
    let claims = kind.khronos.iter().chain(query.khronos);
    claims.fold(case, |case, test| case.khronos(table::khronos(test)))
}

/// The queries of the device under test whose answers its sub-devices should repeat.
pub fn inherited(t: &Test<'_>) -> Result<Vec<Named<cl_device_info>>> {
    let mut names: Vec<Named<cl_device_info>> = Vec::new();
    for query in device::DEVICE.iter().filter(|query| query.is_inherited) {
        if query.is_known(t)? {
            names.push(crate::device::check::declared(query.name));
        }
    }
    Ok(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_is_listed_once_and_by_its_own_kind() {
        let mut names: Vec<&str> =
            KINDS.iter().flat_map(|kind| kind.queries).map(|query| query.name.name).collect();
        let listed = names.len();
        names.sort();
        names.dedup();
        assert_eq!(names.len(), listed);
        assert!(KINDS.iter().all(|kind| kind.queries[0].requires.is_none()));
    }
}
