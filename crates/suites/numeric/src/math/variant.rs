//! The variants of a sweep: a width, a range of inputs, or both, as in `w4-bits0x3f800000..0x3f800030`.

use std::fmt;
use std::ops::Range;

use super::WIDTHS;
use super::inputs::Inputs;
use super::rig::LANES;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Variant {
    pub width: Option<usize>,
    /// Whether the indices are of the sample rather than bit patterns, and the indices.
    pub range: Option<(bool, Range<u64>)>,
}

impl Variant {
    pub fn parse(text: &str) -> Option<Variant> {
        let number = |text: &str| u64::from_str_radix(text.strip_prefix("0x")?, 16).ok();
        let mut variant = Variant::default();
        for word in text.split('-') {
            if let Some(width) = word.strip_prefix('w') {
                variant.width = Some(width.parse().ok().filter(|width| WIDTHS.contains(width))?);
            } else {
                let (start, end) =
                    word.strip_prefix("bits").or(word.strip_prefix("sample"))?.split_once("..")?;
                variant.range = Some((word.starts_with("sample"), number(start)?..number(end)?));
            }
        }
        Some(variant)
    }

    /// The few inputs round `place` that keep it in its lane at every width.
    pub fn round(width: usize, block: &Inputs, place: usize) -> Variant {
        let start = block.indices.start + (place - place % LANES) as u64;
        Variant {
            width: Some(width),
            range: Some((
                block.sample.is_some(),
                start..block.indices.end.min(start + LANES as u64),
            )),
        }
    }

    /// What is left of `inputs`, if anything.
    pub fn narrow(&self, mut inputs: Inputs) -> Option<Inputs> {
        if let Some((of_sample, range)) = &self.range {
            let end = if *of_sample == inputs.sample.is_some() { range.end } else { 0 };
            inputs.indices = inputs.indices.start.max(range.start)..inputs.indices.end.min(end);
        }
        (inputs.len() > 0).then_some(inputs)
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.width.map(|width| format!("w{width}"));
        let range = self.range.as_ref().map(|(of_sample, range)| {
            format!(
                "{}{:#x}..{:#x}",
                if *of_sample { "sample" } else { "bits" },
                range.start,
                range.end
            )
        });
        f.write_str(&width.into_iter().chain(range).collect::<Vec<String>>().join("-"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variant_reads_back_as_it_is_written() {
        for text in ["w3", "bits0x0..0x100000000", "w16-sample0x30..0x60"] {
            assert_eq!(Variant::parse(text).unwrap().to_string(), text);
        }
        assert!(
            ["", "w5", "bits1..2", "global5-local1"]
                .iter()
                .all(|text| Variant::parse(text).is_none())
        );
    }
}
