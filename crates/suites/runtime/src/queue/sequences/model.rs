//! What the buffers hold when steps are done one at a time.

use harness::Rng;

use super::step::{Action, BUFFERS, BYTES, Region, Step};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    pub buffers: [Vec<u8>; BUFFERS],
}

impl Model {
    pub fn new() -> Model {
        let mut rng = Rng::with_seed(0);
        Model { buffers: [(); BUFFERS].map(|()| (0..BYTES).map(|_| rng.u8(..)).collect()) }
    }

    fn gather(&self, region: Region) -> Vec<u8> {
        region.offsets().map(|offset| self.buffers[region.buffer][offset]).collect()
    }

    /// Returns what the host gets to see, if anything.
    pub fn apply(&mut self, step: &Step) -> Option<Vec<u8>> {
        let bytes_read = step.src.map(|src| self.gather(src));
        let Some(dst) = step.dst else { return bytes_read };
        let shown = (step.action == Action::MapWrite).then(|| self.gather(dst));
        for (offset, byte) in dst.offsets().zip(bytes_read.unwrap_or_else(|| step.data())) {
            let stored = &mut self.buffers[dst.buffer][offset];
            *stored = match step.action {
                Action::Kernel => stored.wrapping_mul(3).wrapping_add(byte),
                _ => byte,
            };
        }
        shown
    }
}

#[cfg(test)]
mod tests {
    use fixtures::command::Kind;

    use super::super::step::Link;
    use super::*;

    fn step(action: Action, src: Option<Region>, dst: Option<Region>) -> Step {
        let (link, is_held, is_blocking) = (Link::WaitList, false, false);
        Step { action, src, dst, seed: 5, queue: 0, link, is_held, is_blocking }
    }

    #[test]
    fn steps_do_what_their_commands_do() {
        let mut model =
            Model { buffers: [vec![1, 2, 3, 4], vec![10, 20, 100, 40], vec![], vec![]] };
        let at = |buffer, offset, len| Some(Region::range(buffer, offset, len));
        assert_eq!(model.apply(&step(Action::Kernel, at(0, 0, 2), at(1, 1, 2))), None);
        assert_eq!(model.buffers[1], [10, 61, 46, 40]);
        model.apply(&step(Action::Transfer(Kind::CopyBuffer), at(1, 2, 2), at(0, 0, 2)));
        assert_eq!(
            model.apply(&step(Action::Transfer(Kind::ReadBuffer), at(0, 1, 3), None)),
            Some(vec![40, 3, 4])
        );

        let map = step(Action::MapWrite, None, at(0, 0, 2));
        assert_eq!(model.apply(&map), Some(vec![46, 40]));
        assert_eq!(model.buffers[0], [map.data(), vec![3, 4]].concat());
        assert_eq!(model.apply(&step(Action::MapInvalidate, None, at(0, 0, 2))), None);

        model.apply(&step(Action::Fill(2), None, at(1, 0, 4)));
        assert_eq!(model.buffers[1][..2], model.buffers[1][2..]);
        assert_ne!(model.buffers[1][0], model.buffers[1][1]);
    }
}
