//! What a SPIR-V file says of itself: which devices can take it, and which kernels it has.
//!
//! Only its outline is read, so a module may use any extension's instructions.

use anyhow::{Context, Result, bail, ensure};
use harness::Requirement;
use harness::cl::{Version, text_of};

const MAGIC_NUMBER: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;

const OP_MEMORY_MODEL: u32 = 14;
const OP_ENTRY_POINT: u32 = 15;
const OP_FUNCTION: u32 = 54;
const OP_FUNCTION_END: u32 = 56;

const PHYSICAL_32: u32 = 1;
const PHYSICAL_64: u32 = 2;

#[derive(Debug)]
pub struct Spirv {
    /// In the host's byte order.
    pub words: Vec<u32>,
    pub requirements: [Requirement; 2],
    pub kernels: Vec<String>,
}

impl Spirv {
    pub fn parse(bytes: &[u8]) -> Result<Spirv> {
        let word: fn([u8; 4]) -> u32 = match bytes.first_chunk() {
            Some(first) if *first == MAGIC_NUMBER.to_le_bytes() => u32::from_le_bytes,
            Some(first) if *first == MAGIC_NUMBER.to_be_bytes() => u32::from_be_bytes,
            _ => bail!("it lacks the magic number of SPIR-V; assemble a text with spirv-as first"),
        };
        let (whole, rest) = bytes.as_chunks();
        ensure!(rest.is_empty(), "its {} bytes are no whole number of SPIR-V words", bytes.len());
        let words: Vec<u32> = whole.iter().copied().map(word).collect();
        ensure!(words.len() >= HEADER_WORDS, "it is cut short in its SPIR-V header");
        let version = match words[1].to_be_bytes() {
            [0, major @ 1..=255, minor, 0] => Version(major.into(), minor.into()),
            _ => bail!("its header has {:#x} where the version of SPIR-V belongs", words[1]),
        };

        let (mut addressing, mut entry_points) = (None, Vec::new());
        let (mut open_function, mut functions) = (None, Vec::new());
        for (opcode, operands) in instructions(&words)? {
            match (opcode, operands) {
                (OP_MEMORY_MODEL, [model, ..]) => addressing = Some(*model),
                (OP_ENTRY_POINT, [_, id, name @ ..]) => entry_points.push((*id, string(name))),
                (OP_FUNCTION, [_, id, ..]) => open_function = Some(*id),
                (OP_FUNCTION_END, _) => functions.extend(open_function.take()),
                _ => {}
            }
        }
        let address_bits = match addressing.context("it has no OpMemoryModel")? {
            PHYSICAL_32 => 32,
            PHYSICAL_64 => 64,
            _ => bail!("it is not for OpenCL, whose addressing model is Physical32 or Physical64"),
        };
        ensure!(open_function.is_none(), "it is cut short in a function");
        if let Some((_, name)) = entry_points.iter().find(|(id, _)| !functions.contains(id)) {
            bail!("it has no function for its entry point {name:?}");
        }
        let requirements = [Requirement::Spirv(version), Requirement::AddressBits(address_bits)];
        let kernels = entry_points.into_iter().map(|(_, name)| name).collect();
        Ok(Spirv { words, requirements, kernels })
    }
}

/// Each opcode with its operands.
fn instructions(words: &[u32]) -> Result<Vec<(u32, &[u32])>> {
    let (mut found, mut at) = (Vec::new(), HEADER_WORDS);
    while let Some(first) = words.get(at) {
        let (count, opcode) = ((first >> 16) as usize, first & 0xffff);
        let operands = words.get(at + 1..at + count).with_context(|| {
            format!("it is damaged or cut short: the instruction at word {at} claims {count} words")
        })?;
        found.push((opcode, operands));
        at += count;
    }
    Ok(found)
}

fn string(words: &[u32]) -> String {
    text_of(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>())
}
