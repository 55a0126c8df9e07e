//! What a shared object is, and its bytes, through the functions below a fault.

use std::ptr::{null, null_mut};

use cl::Table;
use cl::sys::*;

/// Calls a function of a table that is known to have it.
macro_rules! below {
    ($table:ident.$function:ident($($argument:expr),* $(,)?)) => {
        $table.$function.expect("the driver has it")($($argument),*)
    };
}
pub(super) use below;

/// Asks a query whose answer is one plain value. That is zero if the query fails.
macro_rules! ask {
    ($table:ident.$function:ident($object:expr, $query:expr) as $answer:ty) => {{
        let mut value: $answer = std::mem::zeroed();
        let (size, place) = (size_of::<$answer>(), (&raw mut value).cast());
        $table.$function.expect("the driver has it")(
            $object,
            $query,
            size,
            place,
            std::ptr::null_mut(),
        );
        value
    }};
}
pub(super) use ask;

/// A memory object, shared or not.
#[derive(Clone, Copy)]
pub struct Object {
    pub handle: cl_mem,
    pub context: cl_context,
    pub object_type: cl_mem_object_type,
    pub flags: cl_mem_flags,
    /// Zero if it does not come from GL, as is the name.
    pub gl_type: cl_gl_object_type,
    pub name: cl_GLuint,
    /// Zero but for a texture, as is the level.
    pub target: cl_GLenum,
    pub level: cl_GLint,
    /// Zero for a buffer.
    pub format: (cl_channel_order, cl_channel_type),
    /// One byte for a buffer.
    pub element_size: usize,
    pub region: [usize; 3],
}

impl Object {
    /// `None` if the driver does not know the handle.
    pub fn of(table: &Table, handle: cl_mem) -> Option<Object> {
        let (mut gl_type, mut name) = (0, 0);
        // SAFETY: the driver judges the handle first.
        unsafe {
            if below!(table.clGetGLObjectInfo(handle, &mut gl_type, &mut name))
                == CL_INVALID_MEM_OBJECT
            {
                return None;
            }
            let object_type = ask!(table.clGetMemObjectInfo(handle, CL_MEM_TYPE) as cl_uint);
            let mut object = Object {
                handle,
                context: ask!(table.clGetMemObjectInfo(handle, CL_MEM_CONTEXT) as cl_context),
                object_type,
                flags: ask!(table.clGetMemObjectInfo(handle, CL_MEM_FLAGS) as cl_mem_flags),
                gl_type,
                name,
                target: ask!(table.clGetGLTextureInfo(handle, CL_GL_TEXTURE_TARGET) as cl_GLenum),
                level: ask!(table.clGetGLTextureInfo(handle, CL_GL_MIPMAP_LEVEL) as cl_GLint),
                format: (0, 0),
                element_size: 1,
                region: [ask!(table.clGetMemObjectInfo(handle, CL_MEM_SIZE) as usize), 1, 1],
            };
            if object_type != CL_MEM_OBJECT_BUFFER {
                let size = |query| ask!(table.clGetImageInfo(handle, query) as usize).max(1);
                let layers = size(CL_IMAGE_ARRAY_SIZE);
                object.format =
                    ask!(table.clGetImageInfo(handle, CL_IMAGE_FORMAT) as [cl_uint; 2]).into();
                object.element_size = size(CL_IMAGE_ELEMENT_SIZE);
                object.region = match object_type {
                    CL_MEM_OBJECT_IMAGE1D_ARRAY => [size(CL_IMAGE_WIDTH), layers, 1],
                    _ => {
                        [size(CL_IMAGE_WIDTH), size(CL_IMAGE_HEIGHT), size(CL_IMAGE_DEPTH) * layers]
                    }
                };
            }
            Some(object)
        }
    }

    pub fn is_buffer(&self) -> bool {
        self.object_type == CL_MEM_OBJECT_BUFFER
    }

    pub fn row_size(&self) -> usize {
        self.element_size * self.region[0]
    }

    pub fn slice_size(&self) -> usize {
        self.row_size() * self.region[1]
    }

    /// Waits for the queue's commands. `None` for an object that no command may read.
    pub fn read(&self, table: &Table, queue: cl_command_queue) -> Option<Vec<u8>> {
        let mut bytes = vec![0; self.slice_size() * self.region[2]];
        self.transfer(table, queue, &mut bytes, false).then_some(bytes)
    }

    pub fn write(&self, table: &Table, queue: cl_command_queue, mut bytes: Vec<u8>) {
        self.transfer(table, queue, &mut bytes, true);
    }

    /// Through a buffer, since the host may have no access to the object.
    fn transfer(
        &self,
        table: &Table,
        queue: cl_command_queue,
        bytes: &mut [u8],
        is_write: bool,
    ) -> bool {
        let (own, size, host) = (self.handle, bytes.len(), bytes.as_mut_ptr().cast());
        let (origin, region) = ([0; 3].as_ptr(), self.region.as_ptr());
        // SAFETY: the object, the buffer and the bytes have one size, and each step is waited for.
        unsafe {
            below!(table.clFinish(queue));
            let buffer = below!(table.clCreateBuffer(
                self.context,
                CL_MEM_COPY_HOST_PTR,
                size,
                host,
                null_mut()
            ));
            let (src, dst) = if is_write { (buffer, own) } else { (own, buffer) };
            let status = match (self.is_buffer(), is_write) {
                (true, _) => below!(table.clEnqueueCopyBuffer(
                    queue,
                    src,
                    dst,
                    0,
                    0,
                    size,
                    0,
                    null(),
                    null_mut()
                )),
                (false, true) => below!(table.clEnqueueCopyBufferToImage(
                    queue,
                    src,
                    dst,
                    0,
                    origin,
                    region,
                    0,
                    null(),
                    null_mut()
                )),
                (false, false) => below!(table.clEnqueueCopyImageToBuffer(
                    queue,
                    src,
                    dst,
                    origin,
                    region,
                    0,
                    0,
                    null(),
                    null_mut()
                )),
            };
            below!(table.clFinish(queue));
            below!(table.clEnqueueReadBuffer(
                queue,
                buffer,
                CL_TRUE,
                0,
                size,
                host,
                0,
                null(),
                null_mut()
            ));
            below!(table.clReleaseMemObject(buffer));
            status == CL_SUCCESS
        }
    }
}

/// Exchanges the first and third of four bytes.
pub fn swap_red_and_blue(bytes: &mut [u8]) {
    bytes.chunks_mut(4).for_each(|texel| texel.swap(0, 2));
}
