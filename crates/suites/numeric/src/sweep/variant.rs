//! The variants of a sweep: a form, a range of inputs, or both, as in `w4-bits0x3f800000..0x3f800180`.

use std::fmt;

use harness::oracle::model::BATCH;

use super::inputs::Stretch;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Variant {
    /// The name of a kernel.
    pub form: Option<String>,
    pub inputs: Option<Stretch>,
}

impl Variant {
    pub fn parse(text: &str) -> Option<Variant> {
        let number = |text: &str| u64::from_str_radix(text.strip_prefix("0x")?, 16).ok();
        let mut variant = Variant::default();
        for word in text.split('-') {
            if let Some(range) = word.strip_prefix("bits").or(word.strip_prefix("sample")) {
                let (start, end) = range.split_once("..")?;
                let indices = number(start)?..number(end)?;
                variant.inputs = Some(Stretch { is_sample: word.starts_with("sample"), indices });
            } else {
                variant.form = Some(word.into());
            }
        }
        Some(variant)
    }

    /// One form on the batch that holds `place`.
    pub fn round(form: String, block: &Stretch, place: usize) -> Variant {
        Variant { form: Some(form), inputs: block.blocks(BATCH).nth(place / BATCH) }
    }

    pub fn has_form(&self, name: &str) -> bool {
        self.form.as_ref().is_none_or(|form| form == name)
    }

    /// What is left of `stretch`, if anything. It starts with a whole batch.
    pub fn narrow(&self, mut stretch: Stretch) -> Option<Stretch> {
        if let Some(Stretch { is_sample, indices }) = &self.inputs {
            let is_met = *is_sample == stretch.is_sample && !indices.is_empty();
            let start = indices.start - indices.start % BATCH as u64;
            let end = if is_met { indices.end } else { 0 };
            stretch.indices = stretch.indices.start.max(start)..stretch.indices.end.min(end);
        }
        (stretch.len() > 0).then_some(stretch)
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let range = self.inputs.as_ref().map(|Stretch { is_sample, indices }| {
            let kind = if *is_sample { "sample" } else { "bits" };
            format!("{kind}{:#x}..{:#x}", indices.start, indices.end)
        });
        f.write_str(&self.form.clone().into_iter().chain(range).collect::<Vec<String>>().join("-"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variant_reads_back_as_it_is_written() {
        for text in ["w3", "constants", "bits0x0..0x100000000", "w16local-sample0x30..0x60"] {
            assert_eq!(Variant::parse(text).unwrap().to_string(), text);
        }
        assert!(["bits1..2", "w1-sample0x5"].iter().all(|text| Variant::parse(text).is_none()));
    }
}
