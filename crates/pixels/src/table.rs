//! The channel orders and data types (API 5.3.1.1).
//!
//! `CL_DEPTH_STENCIL` and its `CL_UNORM_INT24` are left out: only OpenGL makes such images.

use opencl_sys::*;

use crate::Encoding::{self, *};
use crate::Role::{self, *};

#[derive(Debug, PartialEq, Eq)]
pub struct Order {
    pub constant: &'static str,
    pub value: u32,
    /// In the order of memory.
    pub roles: &'static [Role],
    /// Whether an ignored channel follows them.
    pub is_padded: bool,
    pub is_srgb: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct DataType {
    pub constant: &'static str,
    pub value: u32,
    pub encoding: Encoding,
    pub storage: Storage,
    /// The only orders that it goes with; empty if there is no such limit.
    pub orders: &'static [u32],
}

#[derive(Debug, PartialEq, Eq)]
pub enum Storage {
    /// Each channel has a word of `word` bits, and uses the top `bits` of it.
    Words { word: u32, bits: u32 },
    /// All share one word. Each has its lowest bit and its width.
    Packed { word: u32, fields: &'static [(u32, u32)] },
    /// The top bytes of several texels, and then one byte with all their low bits.
    Raw { bits: u32 },
}

fn lower_case_name(constant: &str) -> String {
    constant.trim_start_matches("CL_").to_lowercase()
}

impl Order {
    /// `CL_Rx` and its like, whether or not the device stores the x.
    pub fn has_x(&self) -> bool {
        self.constant.ends_with('x')
    }

    /// As in the names of variants: `srgba`.
    pub fn name(&self) -> String {
        lower_case_name(self.constant)
    }
}

impl DataType {
    /// As in the names of cases: `unorm_int8`.
    pub fn name(&self) -> String {
        lower_case_name(self.constant)
    }
}

macro_rules! orders {
    ($($name:ident $constant:ident $roles:tt padded $padded:literal srgb $srgb:literal;)*) => {
        $(pub const $name: &Order = &Order {
            constant: stringify!($constant),
            value: $constant,
            roles: &$roles,
            is_padded: $padded,
            is_srgb: $srgb,
        };)*
        pub const ORDERS: &[&Order] = &[$($name),*];
    };
}

orders! {
    RGBA      CL_RGBA      [Red, Green, Blue, Alpha] padded false srgb false;
    BGRA      CL_BGRA      [Blue, Green, Red, Alpha] padded false srgb false;
    ARGB      CL_ARGB      [Alpha, Red, Green, Blue] padded false srgb false;
    ABGR      CL_ABGR      [Alpha, Blue, Green, Red] padded false srgb false;
    R         CL_R         [Red]                     padded false srgb false;
    A         CL_A         [Alpha]                   padded false srgb false;
    RG        CL_RG        [Red, Green]              padded false srgb false;
    RA        CL_RA        [Red, Alpha]              padded false srgb false;
    RGB       CL_RGB       [Red, Green, Blue]        padded false srgb false;
    RX        CL_Rx        [Red]                     padded true  srgb false;
    RGX       CL_RGx       [Red, Green]              padded true  srgb false;
    RGBX      CL_RGBx      [Red, Green, Blue]        padded true  srgb false;
    INTENSITY CL_INTENSITY [Intensity]               padded false srgb false;
    LUMINANCE CL_LUMINANCE [Luminance]               padded false srgb false;
    DEPTH     CL_DEPTH     [Depth]                   padded false srgb false;
    SRGB      CL_sRGB      [Red, Green, Blue]        padded false srgb true;
    SRGBX     CL_sRGBx     [Red, Green, Blue]        padded true  srgb true;
    SRGBA     CL_sRGBA     [Red, Green, Blue, Alpha] padded false srgb true;
    SBGRA     CL_sBGRA     [Blue, Green, Red, Alpha] padded false srgb true;
}

/// The same orders without the ignored channel. Only late revisions say that it is stored, and the
/// Khronos suite takes it that it is not.
pub const UNPADDED: [&Order; 2] =
    [&Order { is_padded: false, ..*RX }, &Order { is_padded: false, ..*RGX }];

macro_rules! data_types {
    ($($name:ident $constant:ident $encoding:ident $storage:expr, $orders:expr;)*) => {
        $(pub const $name: &DataType = &DataType {
            constant: stringify!($constant),
            value: $constant,
            encoding: $encoding,
            storage: $storage,
            orders: $orders,
        };)*
        pub const DATA_TYPES: &[&DataType] = &[$($name),*];
    };
}

const fn whole(bits: u32) -> Storage {
    Storage::Words { word: bits, bits }
}

const fn top(bits: u32) -> Storage {
    Storage::Words { word: 16, bits }
}

const fn packed(word: u32, fields: &'static [(u32, u32)]) -> Storage {
    Storage::Packed { word, fields }
}

const ANY: &[u32] = &[];
const THREE: &[u32] = &[CL_RGB, CL_RGBx];
const PLAIN: &[u32] = &[CL_R, CL_RG, CL_RGBA];

data_types! {
    UNORM_INT8         CL_UNORM_INT8             Unorm    whole(8), ANY;
    UNORM_INT16        CL_UNORM_INT16            Unorm    whole(16), ANY;
    SNORM_INT8         CL_SNORM_INT8             Snorm    whole(8), ANY;
    SNORM_INT16        CL_SNORM_INT16            Snorm    whole(16), ANY;
    SIGNED_INT8        CL_SIGNED_INT8            Signed   whole(8), ANY;
    SIGNED_INT16       CL_SIGNED_INT16           Signed   whole(16), ANY;
    SIGNED_INT32       CL_SIGNED_INT32           Signed   whole(32), ANY;
    UNSIGNED_INT8      CL_UNSIGNED_INT8          Unsigned whole(8), ANY;
    UNSIGNED_INT16     CL_UNSIGNED_INT16         Unsigned whole(16), ANY;
    UNSIGNED_INT32     CL_UNSIGNED_INT32         Unsigned whole(32), ANY;
    HALF_FLOAT         CL_HALF_FLOAT             Half     whole(16), ANY;
    FLOAT              CL_FLOAT                  Float    whole(32), ANY;
    UNORM_SHORT_565    CL_UNORM_SHORT_565        Unorm    packed(16, &[(11, 5), (5, 6), (0, 5)]), THREE;
    UNORM_SHORT_555    CL_UNORM_SHORT_555        Unorm    packed(16, &[(10, 5), (5, 5), (0, 5)]), THREE;
    UNORM_INT_101010   CL_UNORM_INT_101010       Unorm    packed(32, &[(20, 10), (10, 10), (0, 10)]), THREE;
    UNORM_INT_101010_2 CL_UNORM_INT_101010_2     Unorm    packed(32, &[(22, 10), (12, 10), (2, 10), (0, 2)]), &[CL_RGBA];
    UNORM_INT_2_101010 CL_UNORM_INT_2_101010_EXT Unorm    packed(32, &[(30, 2), (20, 10), (10, 10), (0, 10)]), &[CL_ABGR];
    UNORM_INT10X6      CL_UNORM_INT10X6_EXT      Unorm    top(10), PLAIN;
    UNORM_INT12X4      CL_UNORM_INT12X4_EXT      Unorm    top(12), PLAIN;
    UNORM_INT14X2      CL_UNORM_INT14X2_EXT      Unorm    top(14), PLAIN;
    UNSIGNED_INT10X6   CL_UNSIGNED_INT10X6_EXT   Unsigned top(10), PLAIN;
    UNSIGNED_INT12X4   CL_UNSIGNED_INT12X4_EXT   Unsigned top(12), PLAIN;
    UNSIGNED_INT14X2   CL_UNSIGNED_INT14X2_EXT   Unsigned top(14), PLAIN;
    UNSIGNED_INT_RAW10 CL_UNSIGNED_INT_RAW10_EXT Unsigned Storage::Raw { bits: 10 }, &[CL_R];
    UNSIGNED_INT_RAW12 CL_UNSIGNED_INT_RAW12_EXT Unsigned Storage::Raw { bits: 12 }, &[CL_R];
}
