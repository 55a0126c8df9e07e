//! One kernel that has many imports as its arguments.

use fixtures::Site;
use fixtures::exchange::{Bits, Exchange, Layout, READ_WRITE};
use harness::cl::sys::*;
use harness::cl::{ImageFormat, NdRange, named};
use harness::{Argument, Case, Result, Source, Test};

use super::{BUFFER, BUFFER_TESTS, IMAGE_TESTS, IMAGE2D, claims, fence_twins};
use crate::import::Operation::{Acquire, Release};
use crate::import::{memory_handles, resource};
use crate::shared::{ACQUIRED, RELEASED, Shared};

const OF_BUFFERS: &str =
    "kernel void OWN(act)(global uchar *a, global uchar *b, global uchar *c, global uchar *d) {
    size_t i = get_global_id(0);
    uchar first = a[i];
    a[i] = b[i], b[i] = c[i], c[i] = d[i], d[i] = first;
}";

const OF_IMAGES: &str = "#define PAIR(n) read_only image2d_t src##n, write_only image2d_t dst##n
#define COPY(n) write_imageui(dst##n, at, read_imageui(src##n, at))
kernel void OWN(act)(PAIR(0), PAIR(1), PAIR(2), PAIR(3)) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    COPY(0), COPY(1), COPY(2), COPY(3);
}";

pub fn cases() -> Vec<Case> {
    let format = ImageFormat { order: named!(CL_RGBA), data_type: named!(CL_UNSIGNED_INT8) };
    let image = Layout::image(IMAGE2D.constant, format, IMAGE2D.size);
    let copy_pairs = |all: &mut [Vec<u8>]| all.chunks_mut(2).for_each(|it| it[1] = it[0].clone());
    let buffers = Case::new("vulkan.data.buffer_arguments", ACQUIRED, |t| {
        launch(t, &[BUFFER.layout(); 4], |all| all.rotate_left(1))
    })
    .about("Runs one kernel that both reads and writes each of four imported buffers.")
    .program(Source::new(OF_BUFFERS));
    let images = Case::new("vulkan.data.image2d_arguments", ACQUIRED, move |t| {
        launch(t, &[image; 8], copy_pairs)
    })
    .about("Runs one kernel that copies four imported images to four others.")
    .requires(IMAGE2D.requirement())
    .program(Source::new(OF_IMAGES));
    let of_buffers = format!("{BUFFER_TESTS} {}", fence_twins(BUFFER_TESTS));
    let cases = [claims(buffers, &of_buffers), claims(images, IMAGE_TESTS)];
    cases.map(|case| case.also([RELEASED]).family("vulkan.rounds")).into()
}

/// `model` does to the contents what the kernel does.
fn launch(t: &Test<'_>, layouts: &[Layout], model: fn(&mut [Vec<u8>])) -> Result {
    let (exchange, kernel) = (Exchange::new(t, Site::of(t)?), t.kernel("act")?);
    let range = NdRange::of(&layouts[0].rows.size[..layouts[0].coordinates()]);
    memory_handles(t)?.into_iter().try_for_each(|by| {
        t.variant(by.name, || {
            let resources = layouts.iter().map(|layout| resource(t, *layout, by));
            let mut shared = Shared::new(t, resources.collect::<Result<_>>()?)?;
            let imports = shared.import(&exchange, READ_WRITE)?;
            shared.agree_on_layout(&imports)?;
            shared.refill(Bits::ANY)?;
            shared.vulkan.finish()?;
            (0..).zip(&imports.objects).try_for_each(|(at, it)| it.memory.set(&kernel, at))?;
            Acquire.enqueue_plainly(&exchange.site, &imports.objects)?;
            exchange.queue().launch(&kernel, &range, &[])?;
            Release.enqueue_plainly(&exchange.site, &imports.objects)?;
            exchange.queue().finish()?;
            model(&mut shared.models);
            shared.start_reading()?;
            shared.vulkan.finish()?;
            t.under(&RELEASED, || shared.check_vulkan(&exchange, "after the kernel"))
        })
    })
}
