//! The types of image, and the sizes that cases give them.
//!
//! A size is as the API's regions have it: `[width, layers, 1]` for a 1D array.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Info, named, trace};
use harness::{Demand, Depth, Result, Test};
use pixels::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Image1d,
    Buffer1d,
    Array1d,
    Image2d,
    Array2d,
    Image3d,
}

/// The least; odd and unequal; powers of two; wider than a tile.
const QUICK_SIZES: [[usize; 3]; 4] = [[1, 1, 1], [13, 7, 5], [16, 4, 2], [67, 18, 3]];
const FULL_SIZES: [[usize; 3]; 6] =
    [[2, 2, 2], [1, 9, 3], [3, 1, 11], [64, 64, 8], [257, 129, 9], [1021, 67, 4]];
/// Only a 1D image buffer can be too long for this.
const LONG_BYTES: usize = 16 << 20;

impl Kind {
    pub const ALL: [Kind; 6] =
        [Kind::Image1d, Kind::Buffer1d, Kind::Array1d, Kind::Image2d, Kind::Array2d, Kind::Image3d];

    /// Those that can have pitches, mip levels and samplers.
    pub const WITHOUT_BUFFER: [Kind; 5] =
        [Kind::Image1d, Kind::Array1d, Kind::Image2d, Kind::Array2d, Kind::Image3d];

    /// For a sentence.
    pub fn plural(self) -> &'static str {
        ["1D images", "1D image buffers", "1D arrays", "2D images", "2D arrays", "3D images"]
            [self as usize]
    }

    /// What Khronos's image executables call it.
    pub fn khronos_name(self) -> &'static str {
        ["1D", "1Dbuffer", "1Darray", "2D", "2Darray", "3D"][self as usize]
    }

    /// The test of this type in such an executable, for [`Case::khronos`](harness::Case::khronos).
    pub fn test_in(self, executable: &str) -> String {
        format!("{executable}:{}", self.khronos_name())
    }

    /// As in the names of cases.
    pub fn name(self) -> &'static str {
        ["1d", "1d_buffer", "1d_array", "2d", "2d_array", "3d"][self as usize]
    }

    pub fn constant(self) -> Named<cl_mem_object_type> {
        match self {
            Kind::Image1d => named!(CL_MEM_OBJECT_IMAGE1D),
            Kind::Buffer1d => named!(CL_MEM_OBJECT_IMAGE1D_BUFFER),
            Kind::Array1d => named!(CL_MEM_OBJECT_IMAGE1D_ARRAY),
            Kind::Image2d => named!(CL_MEM_OBJECT_IMAGE2D),
            Kind::Array2d => named!(CL_MEM_OBJECT_IMAGE2D_ARRAY),
            Kind::Image3d => named!(CL_MEM_OBJECT_IMAGE3D),
        }
    }

    /// Without the layers of an array.
    pub fn dimensions(self) -> usize {
        match self {
            Kind::Image1d | Kind::Buffer1d | Kind::Array1d => 1,
            Kind::Image2d | Kind::Array2d => 2,
            Kind::Image3d => 3,
        }
    }

    pub fn is_array(self) -> bool {
        matches!(self, Kind::Array1d | Kind::Array2d)
    }

    /// How many entries of a size it uses.
    pub fn axes(self) -> usize {
        self.dimensions() + usize::from(self.is_array())
    }

    /// The nearest size that this type and format can have. `clCreateImage3D` wants two slices,
    /// so a single one has a case of its own.
    pub fn fit(self, format: Format, size: [usize; 3]) -> [usize; 3] {
        let least = [1, 1, if self == Kind::Image3d { 2 } else { 1 }];
        let [width, height, depth] =
            std::array::from_fn(
                |axis| if axis < self.axes() { size[axis].max(least[axis]) } else { 1 },
            );
        [width.next_multiple_of(format.group()), height, depth]
    }

    /// Small sizes for the depth of the run, within the limits of every profile.
    pub fn sizes(self, t: &Test<'_>, format: Format) -> Vec<[usize; 3]> {
        let more: &[[usize; 3]] = if t.depth == Depth::Full { &FULL_SIZES } else { &[] };
        let mut sizes: Vec<[usize; 3]> =
            QUICK_SIZES.iter().chain(more).map(|size| self.fit(format, *size)).collect();
        sizes.sort_unstable();
        sizes.dedup();
        sizes
    }

    /// Each side in turn at a 32nd of its limit: too long for a narrow field, but far from running
    /// out. A side that the small sizes pass already is left out.
    pub fn long_sizes(self, t: &Test<'_>, format: Format) -> Result<Vec<[usize; 3]>> {
        let (limits, room) = (self.max_size(t)?, format.texels_in(LONG_BYTES));
        let long = |axis: usize| {
            let mut size = [3; 3];
            size[axis] = (limits[axis] / 32).min(room);
            let is_new = QUICK_SIZES.iter().all(|small| small[axis] < size[axis]);
            is_new.then(|| self.fit(format, size))
        };
        Ok((0..self.axes()).filter_map(long).collect())
    }

    /// The query for the limit of each entry of a size that it uses.
    pub fn limit_queries(self) -> Vec<Named<cl_device_info>> {
        let (width, height) =
            (named!(CL_DEVICE_IMAGE2D_MAX_WIDTH), named!(CL_DEVICE_IMAGE2D_MAX_HEIGHT));
        let layers = named!(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
        match self {
            Kind::Image1d => vec![width],
            Kind::Buffer1d => vec![named!(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE)],
            Kind::Array1d => vec![width, layers],
            Kind::Image2d => vec![width, height],
            Kind::Array2d => vec![width, height, layers],
            Kind::Image3d => vec![
                named!(CL_DEVICE_IMAGE3D_MAX_WIDTH),
                named!(CL_DEVICE_IMAGE3D_MAX_HEIGHT),
                named!(CL_DEVICE_IMAGE3D_MAX_DEPTH),
            ],
        }
    }

    /// The device's limit for each entry of a size.
    pub fn max_size(self, t: &Test<'_>) -> Result<[usize; 3]> {
        let mut size = [1; 3];
        for (side, query) in size.iter_mut().zip(self.limit_queries()) {
            *side = t.device.positive(query)?;
        }
        Ok(size)
    }

    /// Runs work on an image of `size`, in which running out is excused if a side or the memory is
    /// near its maximum.
    pub fn at_limit(
        self,
        t: &Test<'_>,
        format: Format,
        size: [usize; 3],
        work: impl FnOnce() -> Result,
    ) -> Result {
        let (queries, limits) = (self.limit_queries(), self.max_size(t)?);
        let share = |axis: &usize| size[*axis] as u128 * 1024 / limits[*axis] as u128;
        let axis = (0..queries.len()).max_by_key(share).unwrap_or(0);
        let of_side = Demand::of_objects(queries[axis].name, size[axis], limits[axis]);
        let query = named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
        let most: cl_ulong = trace::unless_at_fault(|| t.device.get(query))?;
        let of_memory =
            Demand::of_memory(query.name, format.bytes(size.iter().product()) as u64, most);
        t.at_limit(of_memory, || t.at_limit(of_side, work))
    }

    /// The size of a mipmap level. Layers do not shrink.
    pub fn level_size(self, size: [usize; 3], level: usize) -> [usize; 3] {
        std::array::from_fn(|axis| {
            if axis < self.dimensions() { (size[axis] >> level).max(1) } else { size[axis] }
        })
    }

    /// An origin in a mipmap level: the level follows the entries that the type uses.
    pub fn origin_at_level(self, origin: [usize; 3], level: usize) -> Vec<usize> {
        let mut entries = origin.to_vec();
        entries.push(0);
        entries[self.axes()] = level;
        entries
    }

    /// A variant's name, such as `rgba-13x7`.
    pub fn variant(self, format: Format, size: [usize; 3]) -> String {
        let sides: Vec<String> = size[..self.axes()].iter().map(usize::to_string).collect();
        format!("{}-{}", format.order.name(), sides.join("x"))
    }
}
