use std::convert::Infallible;

use crate::operation::Op;
use crate::tree::*;
use crate::types::{INT, UINT};
use crate::*;

const OUT: Name = 0;
const LOCAL: Name = 1;
const FENCE: Statement = Statement::Barrier(Fences { local: true, global: false });

/// What two groups of two items leave in `out`.
fn outcome(body: Block) -> std::result::Result<Vec<u32>, &'static str> {
    let array = |name: &str, len: usize, storage: Storage| Variable {
        name: name.into(),
        layout: Layout::Plain(Member { ty: UINT, len: Some(len) }),
        storage,
    };
    let kernel = Kernel {
        group: vec![2],
        groups: vec![2],
        members: Vec::new(),
        variables: vec![
            array("out", 4, Storage::Global(vec![0; 4])),
            array("l", 2, Storage::Local),
        ],
        functions: vec![Function { body, ..Function::default() }],
    };
    evaluate::buffers(&kernel).map(|mut buffers| buffers.remove(OUT))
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
    let inexact = Expr::constant(UINT, (1 << 24) + 1).convert(types::FLOAT);
    assert_eq!(outcome(vec![Statement::If(inexact, vec![], vec![])]), Err("an inexact float"));
    let outside = Place::whole(LOCAL).at(lid_xor(2)).assign(lid_xor(0));
    assert_eq!(outcome(vec![outside]), Err("an index out of bounds"));
    let endless = Statement::While { condition: lid_xor(0), body: vec![], tests_first: true };
    assert_eq!(outcome(vec![endless]), Err("an endless loop"));
}

#[test]
fn every_seed_is_well_defined_and_the_grammar_is_all_used() {
    let sources: String = (0..400).map(|seed| generate(seed).unwrap().1.source).collect();
    let words = "Record -> switch default: continue; break; return; do atomic_min local fma( \
                 shuffle( upsample( _sat_rtn any( CLK_GLOBAL_MEM_FENCE get_local_id(2) f2(";
    for word in words.split(' ') {
        assert!(sources.contains(word), "no kernel has {word}");
    }
}

/// Baselines name these kernels, so a change to the generator needs new case names.
#[test]
fn the_fixed_kernels_stay_the_same() {
    let sources = (0..FIXED_SEEDS).flat_map(|seed| generate(seed).unwrap().1.source.into_bytes());
    let hash = sources.fold(0_u64, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    assert_eq!(hash, 5571390713181564945);
}

#[test]
fn shrinking_keeps_what_goes_wrong_and_little_else() {
    for word in ["rotate(", "barrier(", "switch", "->"] {
        let mut kernels = (0..).map(|seed| generate(seed).unwrap());
        let (kernel, _) = kernels.find(|(_, launch)| launch.source.contains(word)).unwrap();
        let mut has_word = |_: &Kernel, launch: Launch| Ok(launch.source.contains(word));
        let Ok(small) = shrink::<Infallible>(kernel, &mut has_word);
        let source = Launch::of(&small).unwrap().source;
        assert!(source.contains(word) && source.lines().count() <= 12, "{source}");
    }
}
