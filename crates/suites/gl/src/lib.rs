//! Cases for sharing with OpenGL and OpenGL ES.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
