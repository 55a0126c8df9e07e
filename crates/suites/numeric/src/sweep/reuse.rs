//! Knows a part's results again, if they are bit for bit those that an earlier run has judged.
//!
//! A part that finds nothing to tell keeps a [`Record`]. With that, a later run leaves each block
//! unjudged for as long as it looks as before. The first that does not is judged at once, since a
//! wrong result may not come again, and those before it are then run again.

use base64::prelude::{BASE64_STANDARD, Engine};
use harness::oracle::model::{Judge, Sample, Tally};
use harness::{Result, Test};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::inputs::{Inputs, Stretch};
use super::rig::Rig;

/// What must be as it was, beside the results.
const BASIS: [&str; 5] = [
    "another build of clproof",
    "other inputs or widths",
    "other build options",
    "a device with another version or profile",
    "blocks of another size",
];

#[derive(Serialize, Deserialize)]
struct Record {
    /// A hash for each line of [`BASIS`].
    basis: [String; 5],
    /// 128 bits, of every block's digest and of the other fields.
    results: String,
    /// 32 bits of each block's digest, in base 64.
    blocks: String,
    checks: u64,
    /// The operands and results of each range's worst error, as 64-bit words in base 64.
    worst: String,
}

pub struct Reuse {
    basis: [String; 5],
    /// With its `blocks`, until a block differs.
    earlier: Option<(Record, Vec<u32>)>,
    /// For each block.
    digests: Vec<Option<u128>>,
    /// The numbers of the blocks that look as before.
    unjudged: Vec<usize>,
}

fn decoded<T: bytemuck::Pod>(text: &str) -> Vec<T> {
    bytemuck::pod_collect_to_vec(&BASE64_STANDARD.decode(text).unwrap_or_default())
}

impl Reuse {
    pub fn new(t: &Test<'_>, inputs: &Inputs<'_>, rig: &Rig, blocks: &[Stretch]) -> Result<Reuse> {
        let (first, last) = (&blocks[0], &blocks[blocks.len() - 1]);
        let forms: Vec<String> = rig.forms.iter().map(|form| form.name()).collect();
        let seed = first.is_sample.then_some(inputs.seed);
        let basis = [
            t.clproof_build()?.to_string(),
            format!("{:?}", (seed, first.indices.start, last.is_sample, last.indices.end, forms)),
            t.build_settings(),
            format!("{:?}", (t.version, t.profile()?)),
            format!("{:?}", (rig.block_len, rig.stride)),
        ];
        let basis = basis.map(|text| format!("{:016x}", xxh3_64(text.as_bytes())));
        let fitting = |digest: &serde_json::Value| {
            let record =
                Record::deserialize(digest).map_err(|_| "they cannot be read".to_owned())?;
            match (0..BASIS.len()).find(|line| record.basis[*line] != basis[*line]) {
                Some(line) => Err(format!("they were made with {}", BASIS[line])),
                None => Ok(record),
            }
        };
        let earlier =
            t.earlier_digest().and_then(|it| fitting(it).map_err(|why| t.pass_over(why)).ok());
        let earlier = earlier.map(|record| {
            let marks = decoded(&record.blocks);
            (record, marks)
        });
        Ok(Reuse { basis, earlier, digests: vec![None; blocks.len()], unjudged: Vec::new() })
    }

    /// Whether the next block may well need no judging.
    pub fn is_hopeful(&self) -> bool {
        self.earlier.is_some()
    }

    /// Notes a block's digest, and says whether the block is left unjudged for now.
    pub fn puts_off(&mut self, number: usize, digest: Option<u128>) -> bool {
        self.digests[number] = digest;
        let mark = digest.map(|digest| digest as u32);
        self.earlier.take_if(|(_, marks)| mark.is_none() || marks.get(number) != mark.as_ref());
        self.unjudged.extend(self.is_hopeful().then_some(number));
        self.is_hopeful()
    }

    /// After the last block: the earlier tally if all is as before, or else the blocks to run again.
    pub fn conclude(&mut self, judge: Judge<'_>) -> std::result::Result<Tally, Vec<usize>> {
        let (earlier, unjudged) = (self.earlier.take(), std::mem::take(&mut self.unjudged));
        let is_same =
            |it: &Record| self.results(it.checks, &it.worst).as_ref() == Some(&it.results);
        let Some((record, _)) = earlier.filter(|(record, _)| is_same(record)) else {
            return Err(unjudged);
        };
        let sample = |words: &[u64]| -> Sample {
            let (operands, results) = words.split_at(judge.operands.len());
            let word = |words: &[u64], k: usize| words.get(k).copied().unwrap_or(0);
            ([0, 1, 2].map(|k| word(operands, k)), [0, 1].map(|k| word(results, k)))
        };
        let words: Vec<u64> = decoded(&record.worst);
        let samples: Vec<Sample> =
            words.chunks(judge.operands.len() + judge.results.len()).map(sample).collect();
        let mut tally = Tally::default();
        judge.samples(&samples, 1, &mut tally);
        Ok(Tally { checks: record.checks, ..tally })
    }

    /// Keeps the record of a part whose `tally` is clean.
    pub fn keep(self, t: &Test<'_>, judge: Judge<'_>, tally: &Tally) {
        let measured = tally.worst.iter().filter(|worst| worst.share > 0.0);
        let words = measured.flat_map(|it| {
            [&it.operands[..judge.operands.len()], &it.results[..judge.results.len()]]
        });
        let words: Vec<u64> = words.flatten().copied().collect();
        let (checks, worst) = (tally.checks, BASE64_STANDARD.encode(bytemuck::cast_slice(&words)));
        let Some(results) = self.results(checks, &worst) else { return };
        let marks: Vec<u32> = self.digests.iter().flatten().map(|digest| *digest as u32).collect();
        let blocks = BASE64_STANDARD.encode(bytemuck::cast_slice(&marks));
        let record = Record { basis: self.basis, results, blocks, checks, worst };
        t.keep_digest(serde_json::to_value(record).expect("it has only strings and numbers"));
    }

    /// It covers the rest of a record too, so that a damaged one does not fit.
    fn results(&self, checks: u64, worst: &str) -> Option<String> {
        let digests: Vec<u128> = self.digests.iter().copied().collect::<Option<_>>()?;
        let rest = format!("{} {checks} {worst}", self.basis.concat());
        Some(format!(
            "{:032x}",
            xxh3_128(&[bytemuck::cast_slice(&digests), rest.as_bytes()].concat())
        ))
    }
}
