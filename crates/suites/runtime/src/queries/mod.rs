//! Every query of every kind of object: its size, its value, and each way of asking.

mod asked_by;
mod asking;
mod device;
mod device_values;
mod errors;
mod extensions;
mod inherited;
mod kinds;
mod names;
mod objects;
mod runtime;
mod survey;
mod table;
mod value;

use harness::Case;

use kinds::KINDS;

pub fn cases() -> Vec<Case> {
    let each = KINDS.iter().flat_map(|kind| kind.queries.iter().map(|q| asking::case(kind, q)));
    let valid = each
        .chain(KINDS.iter().map(asking::no_buffer_case))
        .chain([inherited::case(), survey::case()]);
    valid.chain(errors::cases()).collect()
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
