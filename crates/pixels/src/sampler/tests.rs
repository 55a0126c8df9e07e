use fastrand::Rng;

use super::Addressing::{Clamp, ClampToEdge, MirroredRepeat, Repeat};
use super::Coordinates::*;
use super::Filter::*;
use super::contents::{self, Palette};
use super::*;
use crate::table::*;
use crate::{DataType, Format, Order, Region, Texels};

const PLAIN: Precision = Precision { is_half: false, is_embedded: false, has_no_drift: false };

fn row(order: &'static Order, data_type: &'static DataType, stored: &[u32]) -> Surface {
    let size = [stored.len(), 1, 1];
    let texels = Texels::from_fn(Format { order, data_type }, size, |index| [stored[index]; 4]);
    Surface::new(&texels, Geometry { size, axes: 1, dimensions: 1 }, PLAIN)
}

fn ramp() -> Surface {
    row(R, FLOAT, &[10.0, 20.0, 40.0, 80.0].map(f32::to_bits))
}

fn at((coordinates, addressing, filter): (Coordinates, Addressing, Filter), x: f64) -> Grid {
    Grid {
        sampler: Sampler { coordinates, addressing, filter },
        axes: [x, 0.0, 0.0].map(|u| vec![u]),
    }
}

fn verdict(surface: &Surface, grid: &Grid, red: f32) -> &'static str {
    let found = Reads::new(surface, grid).judge(&[[red, 0.0, 0.0, 1.0].map(f32::to_bits)]);
    ["right", "doubtful", "wrong"][found.doubtful.len() + 2 * found.wrong.len()]
}

#[test]
fn without_drift_only_the_texel_of_the_formulas_is_right() {
    let (mut surface, grid) = (ramp(), at((Normalized, Repeat, Nearest), 1.26));
    assert_eq!(verdict(&surface, &grid, 10.0), "right");
    surface.precision.has_no_drift = true;
    assert_eq!([10.0, 20.0].map(|red| verdict(&surface, &grid, red)), ["doubtful", "right"]);
    // The fraction rounds up to 1, which wraps round.
    assert_eq!(verdict(&surface, &at((Normalized, Repeat, Nearest), -1e-9), 10.0), "right");
}

#[test]
fn a_blend_of_ten_bit_channels_is_doubtful_one_step_off() {
    let (surface, grid) =
        (row(RGB, UNORM_INT_101010, &[0, 0]), at((Unnormalized, ClampToEdge, Linear), 1.0));
    assert_eq!(verdict(&surface, &grid, 0.9 / 1023.0), "doubtful");
}

#[test]
fn the_best_result_follows_the_formulas() {
    for (sampler, x, red) in [
        ((Integer, ClampToEdge, Nearest), 9.0, 80.0),
        ((Unnormalized, Clamp, Nearest), -1e-9, 0.0),
        ((Unnormalized, Clamp, Nearest), 3.99, 80.0),
        ((Unnormalized, Clamp, Linear), 4.25, 20.0),
        ((Unnormalized, ClampToEdge, Linear), 1.75, 25.0),
        ((Normalized, Repeat, Nearest), -0.125, 80.0),
        ((Normalized, Repeat, Linear), 1.0, 45.0),
        ((Normalized, MirroredRepeat, Nearest), 1.375, 40.0),
        ((Normalized, MirroredRepeat, Linear), -1.0, 80.0),
    ] {
        let best = Reads::new(&ramp(), &at(sampler, x)).best(0);
        assert_eq!(best.map(f32::from_bits), [red, 0.0, 0.0, 1.0], "{sampler:?} at {x}");
    }
}

#[test]
fn only_imprecise_samplers_have_doubtful_results() {
    for (sampler, x, red, expected) in [
        ((Unnormalized, Clamp, Nearest), 1.0, 10.0, "wrong"),
        ((Unnormalized, Clamp, Nearest), 1.0, 20f32.next_up(), "wrong"),
        ((Normalized, Clamp, Nearest), 1.05 / 4.0, 10.0, "right"),
        ((Normalized, Clamp, Nearest), 1.25 / 4.0, 10.0, "doubtful"),
        ((Normalized, Clamp, Nearest), 1.5 / 4.0, 10.0, "wrong"),
        ((Normalized, Clamp, Nearest), 1.5 / 4.0, 40.0, "wrong"),
        ((Normalized, Clamp, Nearest), 1.05 / 4.0, 15.0, "wrong"),
        ((Unnormalized, Clamp, Linear), 2.0, 30.3, "right"),
        ((Unnormalized, Clamp, Linear), 2.0, 20.0, "doubtful"),
        ((Unnormalized, Clamp, Linear), 2.0, 41.0, "wrong"),
        ((Unnormalized, Clamp, Linear), 2.0, f32::NAN, "wrong"),
    ] {
        assert_eq!(verdict(&ramp(), &at(sampler, x), red), expected, "{red} by {sampler:?} at {x}");
    }
}

#[test]
fn conversions_keep_to_their_bounds() {
    let fifth = 51f32 / 255.0;
    for (data_type, stored, red, expected) in [
        (UNORM_INT8, 51, fifth.next_down(), "right"),
        (UNORM_INT8, 51, fifth.next_up().next_up(), "wrong"),
        (UNORM_INT8, 255, 1f32.next_down(), "wrong"),
        (SNORM_INT8, 0x80, -1.0, "right"),
        (SNORM_INT8, 0xff, (-1f32 / 127.0).next_up(), "right"),
        (FLOAT, 1, 0.0, "right"),
        (FLOAT, 1 << 31, 0.0, "wrong"),
        (FLOAT, 0x7f80_0001, -f32::NAN, "right"),
        (HALF_FLOAT, 1, 0.0, "wrong"),
    ] {
        let found =
            verdict(&row(R, data_type, &[stored]), &at((Integer, Clamp, Nearest), 0.0), red);
        assert_eq!(found, expected, "{red} from {stored:#x} of {}", data_type.constant);
    }
}

#[test]
fn the_border_is_opaque_unless_the_order_has_room_for_alpha() {
    for (order, alpha) in [(R, 1), (LUMINANCE, 1), (RX, 0), (INTENSITY, 0), (BGRA, 0)] {
        let (surface, grid) = (row(order, SIGNED_INT8, &[7]), at((Integer, Clamp, Nearest), -1.0));
        assert_eq!(Reads::new(&surface, &grid).best(0), [0, 0, 0, alpha]);
    }
}

#[test]
fn layers_round_to_even_and_are_never_blended() {
    let size = [1, 4, 1];
    let texels = Texels::from_fn(ramp().format, size, |layer| [(layer as f32).to_bits(); 4]);
    let surface = Surface::new(&texels, Geometry { size, axes: 2, dimensions: 1 }, PLAIN);
    let mut grid = at((Normalized, Repeat, Linear), 0.5);
    grid.axes[1] = vec![-3.0, 0.5, 1.5, 2.5, 2.6, 9.0];
    let layers = [0, 1, 2, 3, 4, 5].map(|index| Reads::new(&surface, &grid).best(index)[0]);
    assert_eq!(layers.map(f32::from_bits), [0.0, 0.0, 2.0, 2.0, 3.0, 3.0]);
}

#[test]
fn the_best_results_are_right_and_permitted_and_shifted_ones_are_not() {
    let (mut rng, geometry) =
        (Rng::with_seed(1), Geometry { size: [8, 3, 2], axes: 3, dimensions: 3 });
    for format in Format::all().step_by(5) {
        let surface = Surface::new(&contents::blendable(format, 48, &mut rng), geometry, PLAIN);
        let blends = !format.data_type.encoding.is_integer();
        for sampler in Sampler::all(Nearest).chain(Sampler::all(Linear).filter(|_| blends)) {
            let grid = Grid::new(geometry, sampler, (surface.whole(), 8), 0, &mut rng).unwrap();
            let reads = Reads::new(&surface, &grid);
            let mut found: Vec<_> = (0..grid.points().texels()).map(|n| reads.best(n)).collect();
            assert_eq!(reads.judge(&found), Findings::default(), "{format} with {sampler}");
            assert!(
                (0..found.len()).step_by(37).all(|n| reads.wrong_component(n, found[n]).is_none())
            );
            found.rotate_left(3);
            assert_ne!(reads.judge(&found), Findings::default(), "{format} with {sampler}");
        }
    }
}

#[test]
fn every_texel_is_read_at_its_last_float() {
    let (surface, sampler) = (ramp(), at((Unnormalized, Clamp, Nearest), 0.0).sampler);
    let (window, mut rng) = ((surface.whole(), 4), Rng::with_seed(1));
    let grid = |pass| Grid::new(surface.geometry, sampler, window, pass, &mut rng).unwrap();
    let grids: Vec<Grid> = (0..Grid::PASSES).map(grid).collect();
    for last in [1.0, 2.0, 3.0, 4.0].map(f32::next_down) {
        assert!(grids.iter().any(|grid| grid.axes[0].contains(&last.into())), "{last}");
    }
}

#[test]
fn sweeps_reach_every_value_of_every_channel() {
    for (order, data_type) in [(RGBA, SNORM_INT8), (RG, HALF_FLOAT), (RGB, UNORM_SHORT_565)] {
        let (format, mut rng) = (Format { order, data_type }, Rng::with_seed(1));
        let texels = contents::every_value(format, &mut rng);
        let colours = Palette::EveryValue.colours(format, 4 * texels.count(), false, &mut rng);
        for (slot, channel) in format.channels().enumerate() {
            let held = (0..texels.count()).map(|index| format.load(&texels.bytes, index)[slot]);
            let written = colours.iter().map(|colour| format.encode(*colour)[slot]);
            let [held, written]: [std::collections::BTreeSet<u32>; 2] =
                [held.collect(), written.collect()];
            assert_eq!(held.len(), 1 << channel.bits);
            assert!(held.difference(&written).all(|stored| !channel.is_ordinary(*stored)));
        }
    }
}

#[test]
fn a_write_changes_no_gap() {
    let (format, size) = (Format { order: R, data_type: UNORM_INT8 }, [6, 2, 1]);
    let (old, colours) =
        (Texels::from_fn(format, [7, 1, 1], |_| [9; 4]), [[0.5f32.to_bits(); 4]; 7]);
    let writes = Writes::new(&old, size, &colours, true);
    let second_row = Region { origin: [0, 1, 0], size: [6, 1, 1] };
    assert!(writes.allows(second_row, &[128, 127, 128, 128, 128, 9]));
    assert!(!writes.allows(second_row, &[128; 6]));
    assert!(!writes.allows(second_row, &[128, 126, 128, 128, 128, 9]));
}
