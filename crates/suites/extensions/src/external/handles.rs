//! The two types of file descriptor, and the calls that give and take them.

use fixtures::arguments::{declared, handle};
use fixtures::properties::{Item, constant, number};
use fixtures::semaphore::binary;
use fixtures::{Site, features};
use harness::cl::arg::{Named, Null, Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Device, Host, Info, Semaphore, SemaphoreFunctions, call, named};
use harness::{Requirement, Result, Test};

#[derive(Clone, Copy)]
pub struct HandleType {
    pub name: &'static str,
    pub constant: Named<cl_uint>,
    /// That the device both exports and imports it.
    pub both_ways: &'static [Requirement],
}

pub const OPAQUE_FD: HandleType = HandleType {
    name: "opaque_fd",
    constant: named!(CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR),
    both_ways: &[EXPORTS_OPAQUE, IMPORTS_OPAQUE],
};

/// An export or an import copies the payload, and the export counts as a wait.
pub const SYNC_FD: HandleType = HandleType {
    name: "sync_fd",
    constant: named!(CL_SEMAPHORE_HANDLE_SYNC_FD_KHR),
    both_ways: &[EXPORTS_SYNC, IMPORTS_SYNC],
};

pub const EXPORTED: Named<cl_uint> = named!(CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR);
pub const IMPORTED: Named<cl_uint> = named!(CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR);

pub fn lists(device: &Device, query: Named<cl_uint>, handle_type: cl_uint) -> cl::Result<bool> {
    Ok(device.info_list::<cl_uint>(declared(query))?.values().contains(&handle_type))
}

features! {
    pub EXPORTS_OPAQUE "the export of semaphores by opaque fd"
        |d, _| lists(d, EXPORTED, CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR);
    pub IMPORTS_OPAQUE "the import of semaphores by opaque fd"
        |d, _| lists(d, IMPORTED, CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR);
    pub EXPORTS_SYNC "the export of semaphores by sync fd"
        |d, _| lists(d, EXPORTED, CL_SEMAPHORE_HANDLE_SYNC_FD_KHR);
    pub IMPORTS_SYNC "the import of semaphores by sync fd"
        |d, _| lists(d, IMPORTED, CL_SEMAPHORE_HANDLE_SYNC_FD_KHR);
    pub REIMPORT "clReImportSemaphoreSyncFdKHR, of revision 0.9.2"
        |d, _| Ok(d.extension_revision(super::EXTENSION)? >= Some([0, 9, 2]));
}

/// A file descriptor, which an import takes over.
pub type Fd = Spelled<cl_int>;

/// The sync fd of something that has been signaled already.
pub fn signaled_fd() -> Fd {
    Spelled(-1, "-1".into())
}

pub fn export_list(types: &[HandleType]) -> Vec<Item> {
    let name = constant(named!(CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR));
    [name]
        .into_iter()
        .chain(types.iter().map(|it| constant(it.constant)))
        .chain([number(0)])
        .collect()
}

/// The arguments of `clGetSemaphoreHandleForTypeKHR`.
pub struct Export {
    pub semaphore: Pointer,
    pub device: Pointer,
    pub handle_type: Named<cl_uint>,
    pub size: usize,
    pub fd: Host<cl_int>,
    pub size_ret: Host<usize>,
    functions: SemaphoreFunctions,
}

impl Export {
    pub fn into_fd(self) -> Fd {
        Spelled(self.fd.values()[0], format!("*(cl_int *)({})", self.fd.view().place()))
    }

    pub fn make(&mut self) -> cl::Result<()> {
        let (semaphore, device) = (self.semaphore.clone(), self.device.clone());
        // SAFETY: the size is at most that of the block.
        unsafe {
            call!(self.functions => clGetSemaphoreHandleForTypeKHR(
                semaphore, device, self.handle_type, self.size, self.fd.pointer(), self.size_ret.pointer()
            ))
        }
    }
}

impl HandleType {
    pub fn is_sync_fd(self) -> bool {
        self.constant == SYNC_FD.constant
    }

    pub fn exportable(self, site: &Site) -> cl::Result<Semaphore> {
        binary(site, export_list(&[self]))
    }

    pub fn export_of(self, semaphore: &Semaphore, device: &Device) -> Export {
        Export {
            semaphore: handle(semaphore),
            device: handle(device),
            handle_type: declared(self.constant),
            size: size_of::<cl_int>(),
            fd: Host::new(1),
            size_ret: Host::new(1),
            functions: *semaphore.functions(),
        }
    }

    /// For a sync fd, a signal must have been enqueued.
    pub fn export(self, t: &Test<'_>, semaphore: &Semaphore) -> Result<Fd> {
        let mut export = self.export_of(semaphore, t.device);
        export.make()?;
        t.check_host_guards(&export.fd)?;
        Ok(export.into_fd())
    }

    /// The property that imports `fd`.
    pub fn importing(self, fd: Fd) -> [Item; 2] {
        [constant(self.constant), Spelled(i64::from(fd.0) as u64, format!("(cl_ulong){}", fd.1))]
    }

    pub fn import(self, site: &Site, fd: Fd) -> cl::Result<Semaphore> {
        binary(site, self.importing(fd))
    }
}

pub fn reimport(functions: &SemaphoreFunctions, semaphore: Pointer, fd: Fd) -> cl::Result<()> {
    // SAFETY: there are no properties, and the caller gives the descriptor up.
    unsafe { call!(functions => clReImportSemaphoreSyncFdKHR(semaphore, Null, fd)) }
}
