//! Decides whether some serial order of read-modify-write calls explains what they returned.
//!
//! A call leads from the value that it returned to the one that it left. An order exists just if
//! these steps make one trail from the object's first value to its last: each value is left as
//! often as it is reached, and none lies apart from the rest. `history.c` does the same.

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub place: usize,
    pub before: u64,
    pub after: u64,
}

/// A value of an object that no order explains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flaw {
    pub place: usize,
    pub value: u64,
    /// How much more often it was found than put there. At zero, it lies apart from the trail.
    pub excess: i64,
}

/// Values as nodes, in sets that steps join. It has a table of its own, since a `HashMap` takes
/// most of the group's time in a debug build.
struct Graph {
    /// One more than the index of a node, or zero.
    table: Vec<usize>,
    nodes: Vec<Flaw>,
    parents: Vec<usize>,
}

impl Graph {
    fn node(&mut self, place: usize, value: u64) -> usize {
        const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
        let hash = (value ^ value >> 32 ^ (place as u64).wrapping_mul(MIXER)).wrapping_mul(MIXER);
        let mut at = (hash >> 32) as usize;
        loop {
            at %= self.table.len();
            match self.table[at].checked_sub(1) {
                Some(node)
                    if self.nodes[node].place == place && self.nodes[node].value == value =>
                {
                    return node;
                }
                Some(_) => at += 1,
                None => {
                    self.parents.push(self.nodes.len());
                    self.nodes.push(Flaw { place, value, excess: 0 });
                    self.table[at] = self.nodes.len();
                    return self.nodes.len() - 1;
                }
            }
        }
    }

    fn root(&mut self, mut node: usize) -> usize {
        while self.parents[node] != node {
            self.parents[node] = self.parents[self.parents[node]];
            node = self.parents[node];
        }
        node
    }

    /// Returns the node that the step starts from.
    fn add(&mut self, Step { place, before, after }: Step) -> usize {
        let (from, to) = (self.node(place, before), self.node(place, after));
        self.nodes[from].excess += 1;
        self.nodes[to].excess -= 1;
        let (one, other) = (self.root(from), self.root(to));
        self.parents[one.max(other)] = one.min(other);
        from
    }
}

/// `first` and `last` hold the values of every place.
pub fn flaw(first: &[u64], steps: &[Step], last: &[u64]) -> Option<Flaw> {
    let table = vec![0; 3 * (first.len() + steps.len())];
    let mut graph = Graph { table, nodes: Vec::new(), parents: Vec::new() };
    // A step from the end back to the start closes each trail.
    let close = |place: usize| graph.add(Step { place, before: last[place], after: first[place] });
    let ends: Vec<usize> = (0..first.len()).map(close).collect();
    for step in steps {
        graph.add(*step);
    }
    if let Some(flaw) = graph.nodes.iter().find(|node| node.excess > 0) {
        return Some(*flaw);
    }
    (0..graph.nodes.len()).find_map(|node| {
        let flaw = graph.nodes[node];
        (graph.root(node) != graph.root(ends[flaw.place])).then_some(flaw)
    })
}

#[cfg(test)]
mod tests {
    use harness::Rng;

    use super::*;

    fn steps(pairs: &[(u64, u64)]) -> Vec<Step> {
        pairs.iter().map(|&(before, after)| Step { place: 0, before, after }).collect()
    }

    fn has_order(held: u64, pairs: &[(u64, u64)], last: u64) -> bool {
        let goes_first = |index: usize| {
            let rest = [&pairs[..index], &pairs[index + 1..]].concat();
            pairs[index].0 == held && has_order(pairs[index].1, &rest, last)
        };
        if pairs.is_empty() { held == last } else { (0..pairs.len()).any(goes_first) }
    }

    #[test]
    fn it_agrees_with_trying_every_order() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..5000 {
            let pairs: Vec<(u64, u64)> =
                (0..rng.usize(..6)).map(|_| (rng.u64(..3), rng.u64(..3))).collect();
            let last = rng.u64(..3);
            let is_explained = flaw(&[0], &steps(&pairs), &[last]).is_none();
            assert_eq!(is_explained, has_order(0, &pairs, last), "{pairs:?} to {last}");
        }
    }

    #[test]
    fn a_lost_update_and_a_changed_neighbour_are_named() {
        let lost = flaw(&[5], &steps(&[(5, 6), (5, 6)]), &[6]);
        assert_eq!(lost, Some(Flaw { place: 0, value: 5, excess: 1 }));
        let changed = flaw(&[5, 7], &steps(&[(5, 6)]), &[6, 8]);
        assert_eq!(changed, Some(Flaw { place: 1, value: 8, excess: 1 }));
    }
}
