//! Pictures of a failure: a crop round the first wrong texel, as expected, as found, and where the
//! two differ.

use harness::{Picture, Test};
use pixels::{Encoding, Format};

const MOST_SIDE: usize = 64;

const RIGHT: [u8; 4] = [0, 0, 0, 255];
const WRONG: [u8; 4] = [255, 0, 0, 255];
const FIRST_WRONG: [u8; 4] = [255, 255, 0, 255];

/// One texel, or one result of a kernel. Colours are as [`Format::decode`] gives them.
pub struct Shown {
    pub expected: [f64; 4],
    pub actual: [f64; 4],
    pub is_wrong: bool,
}

/// Call it just before returning the failure. `first` and the argument of `shown` are indices,
/// counted along the rows of `size`.
pub fn show(
    t: &Test<'_>,
    format: Format,
    size: [usize; 3],
    first: usize,
    shown: impl Fn(usize) -> Shown,
) {
    t.pictures(|| draw(format, size, first, shown));
}

fn draw(
    format: Format,
    size: [usize; 3],
    first: usize,
    shown: impl Fn(usize) -> Shown,
) -> Vec<Picture> {
    let (sides, indices) = crop(size, first);
    let texels: Vec<(usize, Shown)> = indices.map(|index| (index, shown(index))).collect();
    let picture = |name: &str, paint: &dyn Fn(usize, &Shown) -> [u8; 4]| {
        let rgba: Vec<u8> = texels.iter().flat_map(|(index, texel)| paint(*index, texel)).collect();
        Picture {
            name: name.into(),
            png: png(sides, &rgba).expect("a small picture can be encoded"),
        }
    };
    vec![
        picture("expected", &|_, texel| visible(format, texel.expected)),
        picture("actual", &|_, texel| visible(format, texel.actual)),
        picture("difference", &|index, texel| match texel.is_wrong {
            true if index == first => FIRST_WRONG,
            true => WRONG,
            false => RIGHT,
        }),
    ]
}

/// The width and height of a window on the slice that holds `first`, and the indices in it.
fn crop([width, height, _]: [usize; 3], first: usize) -> ([usize; 2], impl Iterator<Item = usize>) {
    let window = |at: usize, side: usize| {
        let start = at.saturating_sub(MOST_SIDE / 2).min(side.saturating_sub(MOST_SIDE));
        start..start + side.min(MOST_SIDE)
    };
    let (columns, rows) = (window(first % width, width), window(first / width % height, height));
    let slice = first - first % (width * height);
    (
        [columns.len(), rows.len()],
        rows.flat_map(move |y| columns.clone().map(move |x| slice + y * width + x)),
    )
}

/// Spreads the format's range over a byte. Alpha only dims, so that no colour is hidden.
fn visible(format: Format, colour: [f64; 4]) -> [u8; 4] {
    let channel = format.channel(0);
    let (least, greatest) = channel.range();
    let [red, green, blue, alpha] = colour.map(|value| match channel.encoding {
        Encoding::Unorm => value,
        Encoding::Snorm => (value + 1.0) / 2.0,
        Encoding::Signed | Encoding::Unsigned => (value - least as f64) / (greatest - least) as f64,
        Encoding::Half | Encoding::Float => (value / (1.0 + value.abs()) + 1.0) / 2.0,
    });
    [red, green, blue, (alpha + 1.0) / 2.0].map(|value| (value * 255.0).round() as u8)
}

fn png([width, height]: [usize; 2], rgba: &[u8]) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgba)?;
    writer.finish()?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_crop_is_small_and_holds_the_first_wrong_texel() {
        for (size, sides) in [([1, 1, 1], [1, 1]), ([200, 3, 2], [64, 3]), ([65, 100, 3], [64, 64])]
        {
            let count: usize = size.iter().product();
            for first in [0, count / 2, count - 1] {
                let (found, indices) = crop(size, first);
                let indices: Vec<usize> = indices.collect();
                assert_eq!((found, indices.len()), (sides, sides[0] * sides[1]));
                assert!(indices.contains(&first) && indices.iter().all(|index| *index < count));
            }
        }
    }

    #[test]
    fn the_difference_marks_wrong_texels() {
        let format = Format::all().next().unwrap();
        let shown = |index| Shown { expected: [0.0; 4], actual: [1.0; 4], is_wrong: index > 0 };
        let pictures = draw(format, [3, 1, 1], 1, shown);
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(&pictures[2].png)).read_info().unwrap();
        let mut rgba = [0; 12];
        reader.next_frame(&mut rgba).unwrap();
        assert_eq!(rgba.to_vec(), [RIGHT, FIRST_WRONG, WRONG].concat());
    }
}
