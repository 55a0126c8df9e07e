//! What the right answer is for images: pixel formats and sampling.
