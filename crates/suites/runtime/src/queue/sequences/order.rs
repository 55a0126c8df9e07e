//! The waits that keep any list of steps free of races.
//!
//! A buffer counts as a whole: before 2.0, to change any of it while another queue uses it is
//! undefined.

use super::step::{BUFFERS, Link, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    In,
    OutOf,
}

/// For each step, the earlier ones that it must wait for, but for those that its queue sees to.
pub fn wait_lists(queues: &[Order], steps: &[Step]) -> Vec<Vec<usize>> {
    let mut writer: [Option<usize>; BUFFERS] = [None; BUFFERS];
    let mut readers: [Vec<usize>; BUFFERS] = Default::default();
    // By queue, the steps that its latest barrier waits for. `event.order` tests earlier barriers.
    let mut barred: Vec<Vec<usize>> = vec![Vec::new(); queues.len()];
    let mut lists = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let mut list: Vec<usize> = Vec::new();
        if let Some(src) = step.src {
            list.extend(writer[src.buffer]);
            readers[src.buffer].push(index);
        }
        if let Some(dst) = step.dst {
            list.extend(writer[dst.buffer].replace(index));
            list.append(&mut readers[dst.buffer]);
        }
        list.sort_unstable();
        list.dedup();
        list.retain(|earlier| {
            let is_in_turn = queues[step.queue] == Order::In && steps[*earlier].queue == step.queue;
            let is_barred = step.link != Link::Barrier && barred[step.queue].contains(earlier);
            !is_in_turn && !is_barred
        });
        if step.link == Link::Barrier && !list.is_empty() {
            barred[step.queue].clone_from(&list);
        }
        lists.push(list);
    }
    lists
}

#[cfg(test)]
mod tests {
    use harness::Rng;

    use super::super::model::Model;
    use super::super::step::generate;
    use super::*;

    /// Does the steps in a random order that the queues, barriers and lists allow.
    fn outcome(
        rng: &mut Rng,
        queues: &[Order],
        steps: &[Step],
        lists: &[Vec<usize>],
    ) -> (Model, Vec<Option<Vec<u8>>>) {
        let (mut model, mut seen) = (Model::new(), vec![None; steps.len()]);
        let mut done = vec![false; steps.len()];
        loop {
            let has_waited = |index: usize| lists[index].iter().all(|earlier| done[*earlier]);
            let is_ready = |index: &usize| {
                let queue = steps[*index].queue;
                let lets_by = |earlier: usize| match queues[queue] {
                    Order::In => done[earlier],
                    Order::OutOf => steps[earlier].link != Link::Barrier || has_waited(earlier),
                };
                let mut same_queue = (0..*index).filter(|earlier| steps[*earlier].queue == queue);
                !done[*index] && has_waited(*index) && same_queue.all(lets_by)
            };
            let Some(next) = rng.choice((0..steps.len()).filter(is_ready).collect::<Vec<_>>())
            else {
                assert!(done.iter().all(|done| *done), "the steps wait for each other");
                return (model, seen);
            };
            (seen[next], done[next]) = (model.apply(&steps[next]), true);
        }
    }

    #[test]
    fn every_allowed_order_gives_the_same_and_only_thanks_to_the_lists() {
        let (queues, mut rng) = ([Order::In, Order::OutOf, Order::OutOf], Rng::with_seed(2));
        for _ in 0..20 {
            let steps = generate(&mut rng, queues.len(), 30);
            let mut model = Model::new();
            let seen: Vec<_> = steps.iter().map(|step| model.apply(step)).collect();
            let in_turn = (model, seen);
            let lists = wait_lists(&queues, &steps);
            assert!((0..5).all(|_| outcome(&mut rng, &queues, &steps, &lists) == in_turn));
            assert!(outcome(&mut rng, &queues, &steps, &vec![vec![]; 30]) != in_turn);
        }
    }
}
