//! What the device does for the host in a long sweep. The trials in `faults` make each aid lie.

use crate::sandbox::*;

const GPU: &str = "calls_itself_a_gpu";

/// One of each way of making inputs and of filtering, on enough batches for every aim.
#[test]
fn a_device_with_aids_finds_what_the_host_finds_alone() {
    let cases = "math.pow.f32 math.asin.f64 math.fma.f32 integer.divide.int integer.shift_left_by_scalar.int half.vstore_half_rtp.f64";
    let run = |faults: &str| {
        let sandbox = Sandbox::new();
        let args = format!("{cases} --depth full --variant sample0x180000..0x18c000 --no-join");
        sandbox.run(faults, &args).expect(0, &["6 pass"]);
        sandbox.results().into_values().map(|result| result["checks"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(run(GPU), run(""));
}

#[test]
fn the_filter_keeps_the_worst_error_of_every_range() {
    let worst = |faults: &str| {
        let sandbox = Sandbox::new();
        sandbox.run(faults, "math.exp.f32 --depth full --shard 9/32").expect(0, &[]);
        let part = &sandbox.lines("out/parts.jsonl")[0];
        let ranges = part["worst_error"]["ranges"].as_array().unwrap().iter();
        let ulps: Vec<f64> = ranges.map(|range| range[2].as_f64().unwrap()).collect();
        (part["checks"].clone(), ulps)
    };
    let ((checks, filtered), (own_checks, own)) = (worst(GPU), worst(""));
    assert_eq!((checks, filtered.len()), (own_checks, own.len()));
    assert!(filtered.iter().zip(&own).all(|(a, b)| (a - b).abs() < 1e-3), "{filtered:?} {own:?}");
}

#[test]
fn the_filter_is_off_where_its_arithmetic_is_wrong() {
    let args = "math.exp.f32 --depth full --variant bits0x40000000..0x40001000";
    let liar = format!("{GPU},atomic_inc_is_lost");
    Sandbox::new().run(&liar, args).expect(1, &["filters results"]);
    Sandbox::new()
        .run(&format!("{liar},fma_of_doubles_rounds_twice"), args)
        .expect(1, &["two buffers differ"]);
}

#[test]
fn an_aid_that_is_refused_or_lies_hides_no_wrong_result() {
    let args = "math.exp.f32 --depth full --variant bits0x40490e00..0x40491200";
    for mishap in
        ["build_error:SECOND_POISON", "launches_run_out:filter", "launches_run_out:prepare"]
    {
        let sandbox = Sandbox::new();
        sandbox
            .run(&format!("{GPU},{mishap}"), &format!("{args} -v"))
            .expect(0, &["1 warn", "the host did the work"]);
    }
    let faults = format!("{GPU},launches_run_out:digest,exp_one_input:0x40490fdb");
    Sandbox::new().run(&faults, args).expect(1, &["bits 0x40490fdb, at width 4"]);

    let faults = format!("{GPU},atomic_xor_is_lost,rint_folds_ties_away");
    let sandbox = Sandbox::new();
    sandbox.run(&faults, "math.rint.relaxed_f32 --depth full").expect(1, &["with constant x"]);
    assert!(sandbox.read("out/results.jsonl").contains("the kernel that digests results"));
}
