//! Texels in linear memory, with padding after their rows and slices.

use harness::cl::{Host, POISON, Pitched, Rows, View, trace};
use harness::{Result, Test};
use pixels::{Format, Texels};

use crate::kind::Kind;

const PADDING: &str = "the padding between rows";

#[derive(Clone, Copy)]
pub struct HostLayout {
    /// Counted in bytes. Each layer of a 1D array is a slice.
    pub rows: Rows,
    pub row_pitch: usize,
    pub slice_pitch: usize,
    pub kind: Kind,
}

/// What pitches are multiples of. Raw formats have no element size, and drivers take theirs as two.
pub fn unit(format: Format) -> usize {
    format.bytes(format.group()) * if format.group() > 1 { 2 } else { 1 }
}

pub fn has_slices(kind: Kind) -> bool {
    kind.is_array() || kind == Kind::Image3d
}

impl HostLayout {
    pub fn tight(kind: Kind, format: Format, [width, height, depth]: [usize; 3]) -> HostLayout {
        let (height, depth) = if kind == Kind::Array1d { (1, height) } else { (height, depth) };
        let rows = Rows { pixel_bytes: 1, size: [format.bytes(width), height, depth] };
        HostLayout { rows, row_pitch: rows.row_bytes(), slice_pitch: rows.slice_bytes(), kind }
    }

    /// So many more texels in a row, and rows in a slice. A 1D array's pitches stay equal.
    pub fn padded(kind: Kind, format: Format, size: [usize; 3], padding: usize) -> HostLayout {
        let tight = HostLayout::tight(kind, format, size);
        if padding == 0 {
            return tight;
        }
        let row_pitch = tight.row_pitch.next_multiple_of(unit(format)) + padding * unit(format);
        HostLayout::with_row_pitch(kind, format, size, row_pitch, padding)
    }

    /// An image of three axes has `more_rows` in each slice.
    pub fn with_row_pitch(
        kind: Kind,
        format: Format,
        size: [usize; 3],
        row_pitch: usize,
        more_rows: usize,
    ) -> HostLayout {
        let tight = HostLayout::tight(kind, format, size);
        assert!(row_pitch >= tight.row_pitch);
        let more_rows = if kind.axes() == 3 { more_rows } else { 0 };
        HostLayout { row_pitch, slice_pitch: row_pitch * (tight.rows.size[1] + more_rows), ..tight }
    }

    pub fn is_tight(self) -> bool {
        self.bytes() == self.rows.bytes()
    }

    /// As queries give them.
    pub fn pitches(self) -> [usize; 2] {
        [self.row_pitch, if has_slices(self.kind) { self.slice_pitch } else { 0 }]
    }

    /// As arguments, which may be zero where there is no padding.
    pub fn given_pitches(self) -> [usize; 2] {
        if self.is_tight() { [0; 2] } else { self.pitches() }
    }

    pub fn bytes(self) -> usize {
        self.slice_pitch * self.rows.size[2]
    }

    /// Where the texel `at` of the image starts.
    pub fn offset(self, format: Format, [x, y, z]: [usize; 3]) -> usize {
        let (row, slice) = if self.kind == Kind::Array1d { (0, y) } else { (y, z) };
        format.bytes(x) + row * self.row_pitch + slice * self.slice_pitch
    }

    pub fn at(self, start: *mut u8) -> Pitched {
        Pitched { start, row: self.row_pitch, slice: self.slice_pitch }
    }

    /// The padding is poison.
    pub fn spread(self, packed: &[u8]) -> Vec<u8> {
        let mut bytes = vec![POISON; self.bytes()];
        // SAFETY: every row lies within these bytes.
        unsafe { self.rows.scatter(packed, self.at(bytes.as_mut_ptr())) };
        bytes
    }

    pub fn host(self, texels: &Texels) -> Host<u8> {
        Host::of(&self.spread(&texels.bytes))
    }

    /// The texels of `padded`, whose padding must still be poison.
    pub fn strip(self, t: &Test<'_>, padded: Host<u8>) -> Result<Host<u8>> {
        if self.is_tight() {
            return Ok(padded);
        }
        let packed = self.gather(padded.view());
        let intact = self.spread(packed.values());
        if padded.values() != intact {
            // A reproducer must not expect the texels that were found, which may be wrong too.
            let live: Host<u8> = Host::new(intact.len());
            let to = format!("{}, {}, {}", live.view().place(), self.row_pitch, self.slice_pitch);
            self.rows.record_copy(&to, &self.rows.spell_packed(&packed));
            let [found, live] = [&padded, &live].map(|host| host.view().place());
            trace::conclude(|| {
                format!("expect_bytes({PADDING:?}, {found}, {live}, {});", intact.len())
            });
        }
        t.expect_equal(PADDING, &padded, &intact)?;
        Ok(packed)
    }

    pub fn gather(self, padded: View<'_, u8>) -> Host<u8> {
        assert!(padded.values().len() >= self.bytes());
        let spelled = format!("{}, {}, {}", padded.place(), self.row_pitch, self.slice_pitch);
        // SAFETY: every row lies within the view, which is only read.
        unsafe { self.rows.load(self.at(padded.values().as_ptr().cast_mut()), &spelled) }
    }
}
