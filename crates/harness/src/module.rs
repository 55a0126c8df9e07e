//! A SPIR-V module as data.

/// A module that is written only if it is to be built, since every process lists every case.
pub struct Module(Box<dyn Fn(u32) -> Vec<u32> + Send + Sync>);

impl Module {
    /// `write` gets the bits of an address, and gives the module's words.
    pub fn new(write: impl Fn(u32) -> Vec<u32> + Send + Sync + 'static) -> Module {
        Module(Box::new(write))
    }

    pub fn bytes(&self, address_bits: u32) -> Vec<u8> {
        bytemuck::cast_slice(&(self.0)(address_bits)).to_vec()
    }
}
