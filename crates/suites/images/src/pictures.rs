//! Pictures of a failure: a crop round the first wrong texel, as expected, as found, and where the
//! two differ.

use harness::{Picture, Test};
use pixels::sampler::{Geometry, Grid};
use pixels::{Encoding, Format, Region};

const MOST_SIDE: usize = 64;

const RIGHT: [u8; 4] = [0, 0, 0, 255];
const WRONG: [u8; 4] = [255, 0, 0, 255];
const FIRST_WRONG: [u8; 4] = [255, 255, 0, 255];
const DIFFERENCE_LEGEND: &str = "Yellow is the first wrong one, red is wrong, and black is right.";

/// One texel, or one result of a kernel. Colours are as [`Format::decode`] gives them.
pub struct Shown {
    pub expected: [f64; 4],
    pub actual: [f64; 4],
    pub is_wrong: bool,
}

/// What the pixels of a picture stand for.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Texels(Region),
    /// A kernel's reads from an image.
    Reads(&'a Grid, Geometry),
}

impl Source<'_> {
    fn size(self) -> [usize; 3] {
        match self {
            Source::Texels(region) => region.size,
            Source::Reads(grid, _) => grid.points().size,
        }
    }

    fn coordinates(self, index: usize) -> [String; 3] {
        match self {
            Source::Texels(region) => region.position(index).map(|at| at.to_string()),
            Source::Reads(grid, _) => grid.point(index).map(|at| match at.fract() == 0.0 {
                true => at.to_string(),
                // It is a float, whose shortest form has half the digits.
                false => format!("{:?}", at as f32),
            }),
        }
    }

    fn place(self, first: usize) -> String {
        let at = self.coordinates(first);
        match self {
            Source::Texels(Region { origin, size }) => format!(
                "Each pixel is a texel at z = {}, out of those compared: origin {origin:?}, region \
                 {size:?}. The first wrong one is [{}].",
                at[2],
                at.join(", ")
            ),
            Source::Reads(_, Geometry { size, axes, .. }) => format!(
                "Each pixel is one read{} from an image of size {:?}, at the coordinates on the \
                 edges. The first wrong one is at [{}].",
                if axes == 3 { format!(" at z = {}", at[2]) } else { String::new() },
                &size[..axes],
                at[..axes].join(", ")
            ),
        }
    }
}

/// Call it just before returning the failure. `first` and the argument of `shown` are indices,
/// counted along the rows of `source`.
pub fn show(
    t: &Test<'_>,
    format: Format,
    source: Source<'_>,
    first: usize,
    shown: impl Fn(usize) -> Shown,
) {
    t.pictures(|| draw(format, source, first, shown));
}

fn draw(
    format: Format,
    source: Source<'_>,
    first: usize,
    shown: impl Fn(usize) -> Shown,
) -> Vec<Picture> {
    let (sides, indices) = crop(source.size(), first);
    let texels: Vec<(usize, Shown)> = indices.map(|index| (index, shown(index))).collect();
    let coordinates = || texels.iter().map(|(index, _)| source.coordinates(*index));
    let picture = |name: &str, legend: &str, paint: &dyn Fn(usize, &Shown) -> [u8; 4]| {
        let rgba: Vec<u8> = texels.iter().flat_map(|(index, texel)| paint(*index, texel)).collect();
        Picture {
            name: name.into(),
            png: png(sides, &rgba).expect("a small picture can be encoded"),
            legend: legend.into(),
            place: source.place(first),
            columns: coordinates().take(sides[0]).map(|[x, _, _]| x).collect(),
            rows: coordinates().step_by(sides[0]).map(|[_, y, _]| y).collect(),
        }
    };
    let legend = legend(format);
    vec![
        picture("expected", &legend, &|_, texel| visible(format, texel.expected)),
        picture("actual", &legend, &|_, texel| visible(format, texel.actual)),
        picture("difference", DIFFERENCE_LEGEND, &|index, texel| match texel.is_wrong {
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

/// What [`visible`] does, in words.
fn legend(format: Format) -> String {
    let channel = format.channel(0);
    let (least, greatest) = channel.range();
    let range = match channel.encoding {
        Encoding::Unorm => "0 to 1".into(),
        Encoding::Snorm => "-1 to 1".into(),
        Encoding::Signed | Encoding::Unsigned => format!("{least} to {greatest}"),
        Encoding::Half | Encoding::Float => "far below 0 to far above it".into(),
    };
    format!(
        "Red, green and blue go from dark to bright as their values go from {range}. The less \
         alpha, the more the chequered ground shows. Values that are close look the same."
    )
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
    use pixels::sampler::{Addressing, Coordinates, Filter, Sampler};

    use super::*;

    fn wrong_from(source: Source<'_>, first: usize) -> Vec<Picture> {
        let shown =
            |index| Shown { expected: [0.0; 4], actual: [1.0; 4], is_wrong: index >= first };
        draw(Format::all().next().unwrap(), source, first, shown)
    }

    #[test]
    fn texels_are_labelled_with_their_place_in_the_image() {
        let region = Region { origin: [1000, 20, 5], size: [200, 3, 2] };
        let Picture { columns, rows, place, .. } = &wrong_from(Source::Texels(region), 900)[0];
        assert_eq!((columns.len(), &*columns[0], &*columns[63]), (64, "1068", "1131"));
        assert_eq!(rows, &["20", "21", "22"]);
        assert!(place.contains("z = 6,") && place.ends_with("[1100, 21, 6]."), "{place}");
    }

    #[test]
    fn reads_are_labelled_with_their_coordinates() {
        let sampler = Sampler {
            coordinates: Coordinates::Normalized,
            addressing: Addressing::Repeat,
            filter: Filter::Nearest,
        };
        let grid = Grid { sampler, axes: [vec![0.5, -1.0], vec![0.25, 2.0], vec![0.0]] };
        let geometry = Geometry { size: [13, 7, 1], dimensions: 2, axes: 2 };
        let Picture { columns, rows, place, .. } =
            &wrong_from(Source::Reads(&grid, geometry), 3)[0];
        assert_eq!([columns, rows], [&["0.5", "-1"], &["0.25", "2"]]);
        assert!(place.contains("size [13, 7],") && place.ends_with("[-1, 2]."), "{place}");
    }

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
        let pictures = wrong_from(Source::Texels(Region::whole([3, 1, 1])), 1);
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(&pictures[2].png)).read_info().unwrap();
        let mut rgba = [0; 12];
        reader.next_frame(&mut rgba).unwrap();
        assert_eq!(rgba.to_vec(), [RIGHT, FIRST_WRONG, WRONG].concat());
    }
}
