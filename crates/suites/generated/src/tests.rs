use std::convert::Infallible;

use harness::oracle::collective::Form;

use crate::generate::{FIRST_OF_ALL_THEMES, LARGEST_ORDINARY_GROUP, Theme};
use crate::math::Math;
use crate::need::Need;
use crate::operation::Op;
use crate::tree::*;
use crate::types::{DOUBLE, FLOAT, FLOAT_ONE, HALF, INT, Type, UINT};
use crate::*;

const OUT: Name = 0;
const LOCAL: Name = 1;
const WORD: Name = 2;
const UNION: Name = 3;
const POINTER: Name = 4;
const BYTE: Type = Type { bits: 8, ..UINT };
const FENCE: Statement = Statement::Barrier(Fences { local: true, global: false });

/// For two groups of two items.
fn kernel_of(body: Block) -> Kernel {
    let array = |name: &str, len: usize, storage: Storage| Variable {
        name: name.into(),
        layout: Layout::Plain(Member { ty: UINT, len: Some(len) }),
        storage,
    };
    let own = |layout: Layout, storage: Storage| Variable { name: "v".into(), layout, storage };
    Kernel {
        group: vec![2],
        groups: vec![2],
        members: Vec::new(),
        union_members: [(UINT, 2), (BYTE, 8), (FLOAT, 2)]
            .map(|(ty, len)| Member { ty, len: Some(len) })
            .into(),
        variables: vec![
            array("out", 4, Storage::Global(vec![0; 4])),
            array("l", 2, Storage::Local),
            own(Layout::single(UINT), Storage::Private),
            own(Layout::Union, Storage::Private),
            own(Layout::single(UINT), Storage::Pointer),
        ],
        functions: vec![Function { body, ..Function::default() }],
    }
}

/// What is left in `out`.
fn outcome(body: Block) -> std::result::Result<Vec<u32>, &'static str> {
    evaluate::buffers(&kernel_of(body)).map(|mut buffers| buffers.remove(OUT))
}

fn put(value: Expr) -> Statement {
    Place::whole(OUT).at(Id::Gid.into()).assign(value)
}

fn lid_xor(lane: i128) -> Expr {
    Expr::from(Id::Lid).with_constant(Op::Xor, lane)
}

#[test]
fn an_exchange_needs_a_barrier_with_the_right_fence() {
    let write = Place::whole(LOCAL).at(lid_xor(0)).assign(Id::Gid.into());
    let read = put(Place::whole(LOCAL).at(lid_xor(1)).read(UINT));
    let with = |between: &[Statement]| {
        outcome([vec![write.clone()], between.to_vec(), vec![read.clone()]].concat())
    };
    assert_eq!(with(&[FENCE]), Ok(vec![1, 0, 3, 2]));
    assert_eq!(with(&[]), Err("a race"));
    assert_eq!(with(&[Statement::Barrier(Fences { local: false, global: true })]), Err("a race"));
    assert_eq!(outcome(vec![read]), Err("a read of what was never written"));
}

#[test]
fn groups_share_only_through_atomics_that_commute() {
    let place = Place::whole(OUT).at(lid_xor(0));
    let atomic =
        |op: Op| Statement::Atomic { op, place: place.clone(), value: Id::Gid.into(), old: None };
    assert_eq!(outcome(vec![atomic(Op::Add)]), Ok(vec![2, 4]));
    assert_eq!(outcome(vec![atomic(Op::Add), atomic(Op::Xor)]), Err("a race"));
    assert_eq!(outcome(vec![place.assign(lid_xor(0))]), Err("a race"));
}

#[test]
fn a_barrier_needs_every_item_or_none() {
    let unless_zero =
        |condition: Expr, then: Statement| Statement::If(condition, vec![then], vec![]);
    assert!(outcome(vec![unless_zero(Id::Group(0).into(), FENCE)]).is_ok());
    assert_eq!(outcome(vec![unless_zero(lid_xor(0), FENCE)]), Err("a divergent barrier"));
    let leave = unless_zero(lid_xor(0), Statement::Return(None));
    assert_eq!(outcome(vec![leave, FENCE]), Err("a divergent barrier"));
}

#[test]
fn undefined_arithmetic_indices_and_loops_are_refused() {
    let overflow = Expr::constant(INT, INT.most()).with_constant(Op::Add, 1).convert(UINT);
    assert_eq!(outcome(vec![put(overflow)]), Err("signed overflow"));
    assert_eq!(outcome(vec![put(lid_xor(0).with_constant(Op::Rem, 0))]), Err("division by zero"));
    let inexact = Expr::constant(UINT, (1 << 24) + 1).convert(FLOAT);
    assert_eq!(outcome(vec![Statement::If(inexact, vec![], vec![])]), Err("an inexact float"));
    let outside = Place::whole(LOCAL).at(lid_xor(2)).assign(lid_xor(0));
    assert_eq!(outcome(vec![outside]), Err("an index out of bounds"));
    let endless = Statement::While { condition: lid_xor(0), body: vec![], tests_first: true };
    assert_eq!(outcome(vec![endless]), Err("an endless loop"));
}

#[test]
fn floats_must_be_exact_in_their_own_type_and_hide_the_sign_of_zero() {
    let of = |op: Op, ty: Type, x: f64, y: f64| {
        let operands = [x, y].map(|value| vec![(value * FLOAT_ONE as f64) as i128]);
        op.apply(ty, ty, &operands).map(|lanes| lanes[0] as f64 / FLOAT_ONE as f64)
    };
    for (ty, digits) in [(HALF, 11), (FLOAT, 24), (DOUBLE, 53)] {
        let end = 2_f64.powi(digits);
        assert_eq!(of(Op::Sub, ty, end, 1.0), Ok(end - 1.0));
        assert!(of(Op::Add, ty, end, 1.0).is_err());
    }
    assert!(of(Op::Mul, HALF, 256.0, 256.0).is_err());
    assert_eq!(of(Op::Div, DOUBLE, 3.0, 4.0), Ok(0.75));
    assert_eq!(of(Op::Math(Math::Sqrt), DOUBLE, 2.25, 0.0), Ok(1.5));
    assert!(of(Op::Div, DOUBLE, 1.0, 3.0).is_err() && of(Op::Div, FLOAT, 4.0, 2.0).is_err());
    assert!(of(Op::Math(Math::Sqrt), DOUBLE, 2.0, 0.0).is_err());
    assert!(of(Op::Math(Math::Sqrt), FLOAT, 4.0, 0.0).is_err());
    assert_eq!(of(Op::Math(Math::Copysign), FLOAT, 1.0, 0.0), Err("the sign of a zero"));
    for (x, y) in
        (-20..20).flat_map(|x| [-6, 1, 4].map(|y| (f64::from(x) / 4.0, f64::from(y) / 4.0)))
    {
        let remainder = x - (x / y).round_ties_even() * y;
        assert_eq!(of(Op::Math(Math::Remainder), FLOAT, x, y), Ok(remainder));
        assert_eq!(of(Op::Math(Math::Fmod), FLOAT, x, y), Ok(x % y));
        assert_eq!(of(Op::Math(Math::Round), FLOAT, x, y), Ok(x.round()));
    }
}

fn element(member: usize, index: i128) -> Place {
    Place { variable: UNION, member: Some(member), index: None }.at(Expr::constant(UINT, index))
}

#[test]
fn one_member_of_a_union_is_not_assigned_straight_to_another() {
    let store = element(1, 2).assign(element(0, 0).read(UINT).convert(BYTE));
    let source = print::print(&kernel_of(vec![store])).source;
    assert!(source.contains("{ uchar value = (uchar)v.m0[0u]; v.m1[2u] = value; }"), "{source}");
}

#[test]
fn a_union_shares_its_bytes() {
    let after = |store: Statement| {
        let declare = Statement::Declare(UNION, Whole::Values(vec![lid_xor(0)]));
        outcome(vec![declare, store, put(element(0, 0).read(UINT))]).map(|out| out[1])
    };
    assert_eq!(after(element(1, 2).assign(Expr::constant(BYTE, 0xab))), Ok(0xab_0001));
    assert_eq!(after(element(2, 0).assign(Expr::constant(FLOAT, FLOAT_ONE))), Ok(0x3f80_0000));
    assert_eq!(after(element(2, 0).assign(Expr::constant(FLOAT, 0))), Err("the sign of a zero"));
    assert_eq!(after(element(1, 8).assign(Expr::constant(BYTE, 0))), Err("an index out of bounds"));
}

#[test]
fn a_race_shows_through_a_generic_pointer() {
    let through = |index: Expr| {
        let (target, pointer) =
            (Whole::Address(Place::whole(LOCAL).at(index)), Place::whole(POINTER));
        let store = pointer.clone().assign(Id::Gid.into());
        outcome(vec![Statement::Declare(POINTER, target), store, put(pointer.read(UINT))])
    };
    assert_eq!(through(lid_xor(1)), Ok(vec![0, 1, 2, 3]));
    assert_eq!(through(Expr::constant(UINT, 0)), Err("a race"));
}

#[test]
fn a_goto_skips_or_repeats_but_may_not_split_a_barrier() {
    let with = |is_at_start: bool, then: Statement| {
        let jump = Statement::If(lid_xor(0), vec![Statement::Goto(1)], vec![]);
        outcome(vec![Statement::Labelled { label: 1, is_at_start, body: vec![jump, then] }, FENCE])
    };
    assert_eq!(with(false, put(lid_xor(7))), Ok(vec![7, 0, 7]));
    assert_eq!(with(false, FENCE), Err("a divergent barrier"));
    assert_eq!(with(true, put(lid_xor(7))), Err("an endless loop"));
}

#[test]
fn a_collective_needs_every_item_and_arguments_that_agree() {
    let call = |function: Collective, operands: &[Expr]| Statement::WorkGroup {
        function,
        operands: operands.into(),
        result: WORD,
    };
    let result = |call: Statement| outcome(vec![call, put(Place::whole(WORD).read(UINT))]);
    let (gid, sum) = (Expr::from(Id::Gid), |form: Form| Collective::Combine(form, Op::Add));
    let reduce = call(sum(Form::Reduce), std::slice::from_ref(&gid));
    assert_eq!(result(reduce.clone()), Ok(vec![1, 1, 5, 5]));
    assert_eq!(result(call(sum(Form::ExclusiveScan), &[lid_xor(2)])), Ok(vec![0, 2, 0, 2]));
    assert_eq!(
        result(Statement::If(lid_xor(0), vec![reduce], vec![])),
        Err("a divergent collective")
    );
    let large = [Expr::constant(INT, 1 << 30)];
    assert_eq!(result(call(sum(Form::Reduce), &large)), Err("signed overflow"));

    let from = |source: Expr| result(call(Collective::Broadcast, &[gid.clone(), source]));
    assert_eq!(from(Id::Group(0).into()), Ok(vec![0, 0, 3, 3]));
    assert_eq!(from(lid_xor(0)), Err("an argument that differs between items"));
    assert_eq!(from(Id::Size.into()), Err("an index out of bounds"));

    let into = |index: Expr| {
        let (function, place) = (sum(Form::Reduce), Place::whole(OUT).at(index));
        outcome(vec![Statement::SubGroup { function, place, value: gid.clone() }])
    };
    assert_eq!(into(Id::Group(0).into()), Ok(vec![1, 5]));
    assert_eq!(into(lid_xor(0)), Err("an argument that differs between items"));
}

fn halves(seed: u64) -> impl Iterator<Item = Kernel> {
    std::iter::successors(Some(generate::kernel(seed)), Kernel::halved)
}

/// A large group is slow to evaluate, so it is halved.
fn quick(seed: u64) -> (Kernel, Launch) {
    let kernel = halves(seed).find(|kernel| kernel.group_size() <= LARGEST_ORDINARY_GROUP);
    with_launch(seed, kernel.unwrap()).unwrap()
}

#[test]
fn every_seed_is_well_defined_and_the_grammar_is_all_used() {
    let sources: String = (0..600).map(|seed| quick(seed).1.source).collect();
    let words = "Record -> switch default: continue; break; return; do atomic_min local fma( \
                 shuffle( upsample( _sat_rtn any( CLK_GLOBAL_MEM_FENCE get_local_id(2) f2( half4 \
                 double sqrt( ldexp( ilogb( remainder( isless( Overlay goto label2: &l &g \
                 work_group_scan_exclusive_min work_group_any sub_group_broadcast sub_group_all";
    for word in words.split(' ') {
        assert!(sources.contains(word), "no kernel has {word}");
    }
}

/// Baselines name these kernels, so a change to the generator needs new case names.
#[test]
fn the_fixed_kernels_stay_the_same() {
    let hash = |text: String| {
        text.bytes().fold(0_u64, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()))
    };
    // With its shape, arguments and right answer.
    let whole = |seed: u64| {
        let mut launch = serde_json::to_value(quick(seed).1).unwrap();
        launch.as_object_mut().unwrap().remove("needs");
        launch.to_string()
    };
    let (first, later) = (0..FIRST_OF_ALL_THEMES, fixed::LATER_SEEDS.iter().map(|(seed, _)| *seed));
    assert_eq!(hash(first.clone().map(|seed| quick(seed).1.source).collect()), 5571390713181564945);
    assert_eq!(hash(first.map(whole).collect()), 1101193723477602414);
    assert_eq!(hash(later.map(whole).collect()), 2999649077431100228);
}

#[test]
fn a_fixed_case_requires_just_what_its_kernel_uses() {
    for (seed, needs) in fixed::LATER_SEEDS {
        assert_eq!(quick(*seed).1.needs, *needs, "seed {seed}");
    }
}

#[test]
fn a_kernel_test_names_its_features_and_some_kernels_need_none() {
    let all: Vec<Launch> = (40..160).map(|seed| quick(seed).1).collect();
    let file = |need: Need| {
        let launch = all.iter().find(|launch| launch.needs.contains(&need)).unwrap();
        launch.kernel_test("title", Build::Optimised)
    };
    assert!(file(Need::Half).contains("require_device_extensions: cl_khr_fp16"));
    let generic = file(Need::Generic);
    assert!(generic.contains("require_device_features: __opencl_c_generic_address_space"));
    assert!(!generic.contains("-cl-std"));
    let plain = all.iter().filter(|launch| launch.needs.is_empty());
    assert!(plain.clone().count() >= 10);
    for Launch { source, .. } in plain {
        assert!(["long", "half", "double", "_group_r"].iter().all(|word| !source.contains(word)));
    }
}

#[test]
fn a_group_can_be_halved_down_to_one_item_with_the_same_source() {
    for seed in 0..70 {
        let source = print::print(&generate::kernel(seed)).source;
        for kernel in halves(seed).filter(|kernel| kernel.group_size() < LARGEST_ORDINARY_GROUP) {
            assert_eq!(with_launch(seed, kernel).unwrap().1.source, source);
        }
        assert_eq!(halves(seed).last().unwrap().group_size(), 1);
    }
    assert_eq!((Theme::of(44), generate::kernel(44).group_size()), (Theme::Largest, 8192));
}

#[test]
fn shrinking_keeps_what_goes_wrong_and_little_else() {
    let words = "rotate( barrier( switch -> goto Overlay fmod( work_group_reduce sub_group_scan";
    for word in words.split(' ') {
        let mut kernels = (0..).map(quick);
        let (kernel, _) = kernels.find(|(_, launch)| launch.source.contains(word)).unwrap();
        let mut has_word = |_: &Kernel, launch: Launch| Ok(launch.source.contains(word));
        let Ok(small) = shrink::<Infallible>(kernel, &mut has_word);
        let source = Launch::of(&small).unwrap().source;
        assert!(source.contains(word) && source.lines().count() <= 12, "{source}");
    }
}
