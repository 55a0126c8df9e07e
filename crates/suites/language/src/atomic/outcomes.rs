//! The outcomes of a litmus test that the memory model allows.

use harness::rules::prelude::*;

const SYNCHRONIZES: Rule = Rule {
    id: "atomic.release_acquire",
    text: "A work-item that acquires what another released, by operations or by fences in a scope \
           that holds both, sees all that the other stored before.",
    section: api("memory-ordering-rules"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const TOTAL_ORDER: Rule = Rule {
    id: "atomic.sequential_consistency",
    text: "Sequentially consistent operations and fences have one order for all, so two \
           work-items that each store and then load cannot both miss the other's store.",
    section: api("memory-ordering-rules"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const NO_LOAD_FROM_LATER_STORE: Rule = Rule {
    id: "atomic.load_buffering",
    text: "A load never takes its value from a store that, through a release and an acquire, \
           happens after it.",
    section: api("memory-ordering-rules"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const COHERENCE: Rule = Rule {
    id: "atomic.coherence",
    text: "The stores to one atomic object have one order, and no work-item loads an older value \
           after it has seen or stored a newer one.",
    section: api("memory-ordering-rules"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// What one item recorded in round `i` of `n`, which count from 1.
pub struct Round<'a> {
    pub i: u32,
    pub n: u32,
    /// 0 for one item of a pair, and 1 for the other.
    pub role: u32,
    /// What it loaded from its partner, in this round and in the one before.
    pub seen: u32,
    pub earlier: u32,
    /// Its second load.
    pub also: u32,
    /// What its partner saw in each round.
    pub theirs: &'a [u32],
}

#[derive(Clone, Copy)]
pub struct Outcomes {
    pub rule: Rule,
    /// What went wrong if it does not hold.
    pub complaint: &'static str,
    pub holds: fn(&Round<'_>) -> bool,
    /// The same in C.
    pub in_c: &'static str,
    /// Whether the partner's progress showed in this round.
    pub meets: fn(&Round<'_>) -> bool,
}

impl Round<'_> {
    /// Where an object has one writer, its values come in their order.
    fn is_coherent(&self) -> bool {
        self.earlier <= self.seen && self.seen <= self.n
    }

    fn their(&self, round: u32) -> u32 {
        self.theirs[round as usize - 1]
    }
}

/// `also` is the message that belongs to the flag `seen`.
pub const MESSAGE_PASSING: Outcomes = Outcomes {
    rule: SYNCHRONIZES,
    complaint: "a flag arrived without its message, or flags came out of order",
    holds: |r| r.is_coherent() && r.also == r.seen,
    in_c: "earlier <= seen && seen <= n && also == seen",
    meets: |r| r.seen != r.earlier,
};

/// The partner's first store that this item missed came later, so its load must see this store.
pub const STORE_BUFFERING: Outcomes = Outcomes {
    rule: TOTAL_ORDER,
    complaint: "two items each missed the other's store, or one missed its own",
    holds: |r| r.is_coherent() && r.also == r.i && (r.seen == r.n || r.their(r.seen + 1) >= r.i),
    in_c: "earlier <= seen && seen <= n && also == i && (seen == n || theirs[seen] >= i)",
    meets: |r| r.seen != r.earlier,
};

/// The partner's store that this item saw came earlier, so its load cannot see this store.
pub const LOAD_BUFFERING: Outcomes = Outcomes {
    rule: NO_LOAD_FROM_LATER_STORE,
    complaint: "two items each saw a store that follows the other's load, or one missed its own",
    holds: |r| r.is_coherent() && r.also == r.i && (r.seen == 0 || r.their(r.seen) < r.i),
    in_c: "earlier <= seen && seen <= n && also == i && (seen == 0 || theirs[seen - 1] < i)",
    meets: |r| r.seen != r.earlier,
};

pub const TWO_READS: Outcomes = Outcomes {
    rule: COHERENCE,
    complaint: "a load gave an older value than the load before it",
    holds: |r| r.is_coherent() && r.seen <= r.also && r.also <= r.n,
    in_c: "earlier <= seen && seen <= also && also <= n",
    meets: |r| r.seen != r.earlier,
};

/// Both store `2 * i + role` to one object. If this item then sees its partner's store, that came
/// later, so the partner cannot see this store or an older one after it.
pub const TWO_WRITERS: Outcomes = Outcomes {
    rule: COHERENCE,
    complaint: "a load gave a value that the item's own store had replaced",
    holds: |r| {
        let (own, j) = (2 * r.i + r.role, r.seen / 2);
        let is_theirs = r.seen % 2 != r.role && (1..=r.n).contains(&j);
        r.seen == own || is_theirs && (r.their(j) == r.seen || r.their(j) > own)
    },
    in_c: "seen == 2 * i + role || (seen % 2 != role && seen / 2 >= 1 && seen / 2 <= n \
           && (theirs[seen / 2 - 1] == seen || theirs[seen / 2 - 1] > 2 * i + role))",
    meets: |r| r.seen % 2 != r.role,
};

#[cfg(test)]
mod tests {
    use harness::Rng;

    use super::*;

    const N: u32 = 4;

    fn holds(allowed: Outcomes, seen: &[Vec<u32>; 2], also: impl Fn(u32, u32) -> u32) -> bool {
        (0..2).all(|role| {
            let (mine, theirs) = (&seen[role], &seen[1 - role]);
            (1..).zip(mine).all(|(i, &seen)| {
                let earlier = if i > 1 { mine[i as usize - 2] } else { 0 };
                let (n, role, also) = (mine.len() as u32, role as u32, also(i, seen));
                (allowed.holds)(&Round { i, n, role, seen, earlier, also, theirs })
            })
        })
    }

    /// What two items see when their steps are interleaved at random.
    fn interleaved(rng: &mut Rng, stores_first: bool, is_one_object: bool) -> [Vec<u32>; 2] {
        let mut turns: Vec<usize> = (0..4 * N as usize).map(|step| step % 2).collect();
        rng.shuffle(&mut turns);
        let (mut steps, mut objects, mut seen) = ([0; 2], [0; 2], [Vec::new(), Vec::new()]);
        for role in turns {
            let i = steps[role] / 2 + 1;
            match ((steps[role] % 2 == 0) == stores_first, is_one_object) {
                (true, true) => objects = [2 * i + role as u32; 2],
                (true, false) => objects[role] = i,
                (false, _) => seen[role].push(objects[1 - role]),
            }
            steps[role] += 1;
        }
        seen
    }

    #[test]
    fn every_interleaving_is_allowed() {
        let rng = &mut Rng::with_seed(1);
        for _ in 0..2000 {
            assert!(holds(STORE_BUFFERING, &interleaved(rng, true, false), |i, _| i));
            assert!(holds(LOAD_BUFFERING, &interleaved(rng, false, false), |i, _| i));
            assert!(holds(TWO_WRITERS, &interleaved(rng, true, true), |_, _| 0));
            assert!(holds(TWO_READS, &interleaved(rng, true, false), |_, seen| seen));
        }
    }

    #[test]
    fn the_forbidden_outcome_of_each_test_is_refused() {
        assert!(!holds(MESSAGE_PASSING, &[vec![1], vec![0]], |_, _| 0));
        assert!(!holds(STORE_BUFFERING, &[vec![0], vec![0]], |i, _| i));
        assert!(!holds(LOAD_BUFFERING, &[vec![1], vec![1]], |i, _| i));
        assert!(!holds(TWO_READS, &[vec![1], vec![0]], |_, _| 0));
        assert!(!holds(TWO_WRITERS, &[vec![3], vec![2]], |_, _| 0));
    }
}
