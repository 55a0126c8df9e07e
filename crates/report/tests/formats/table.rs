use std::collections::BTreeMap;

use report::Run;

use crate::runs::*;

fn rows(run: &Run) -> Vec<BTreeMap<String, String>> {
    let table = report::csv::report(run).unwrap();
    expect_tame(&table);
    csv::Reader::from_reader(table.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[test]
fn each_planned_case_has_a_row_and_only_a_whole_one_passes() {
    let rows = rows(&every_state());
    let column = |name: &str| rows.iter().map(|row| &*row[name]).collect::<Vec<_>>().join(",");
    assert_eq!(
        column("status"),
        "pass,warn,skip,fail,crash,timeout,error,fail,fail,pass,crash,\
         unfinished,unfinished,fail,partial,fail,unfinished,fail"
    );
    assert!(column("verdict").contains("known_flake,improvement,flake,,,unexpected,,"));
    assert_eq!([&rows[0]["worst_ulps"], &rows[0]["spec"]], ["0.75", "API 5.2"]);
    assert_eq!(rows[3]["message"], "wrong\nin detail");
}

#[test]
fn unruly_text_stays_in_its_cell_and_is_no_formula() {
    let [row] = &rows(&unruly())[..] else { panic!("there is one case") };
    for column in ["case", "worst_input", "variant", "spec", "device", "message", "output"] {
        assert_eq!(row[column], format!("'{SHOWN}\n'@forged"), "{column}");
    }
}
