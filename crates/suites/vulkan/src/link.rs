//! A semaphore that one of the two APIs signals, and the other waits on.

use std::fmt;

use fixtures::Site;
use fixtures::arguments::handle;
use fixtures::command::Submission;
use fixtures::external_semaphore::{
    EXPORTED, IMPORTED, REIMPORT, export_list, reimport, signaled_fd,
};
use fixtures::properties::{Item, constant};
use fixtures::semaphore::Operation::{Signal, Wait};
use fixtures::semaphore::{binary, device_list};
use harness::cl::arg::Spelled;
use harness::cl::sys::cl_int;
use harness::cl::{Event, Host, Semaphore};
use harness::rules::prelude::*;
use harness::{Result, Test};

use crate::calls::{Vulkan, VulkanSemaphore};
use crate::handles::{SEMAPHORE_HANDLES, SemaphoreHandle, is_listed};

/// A case that makes a [`Link`] lists it.
pub const HANDLE: Rule = Rule {
    id: "vulkan.semaphore_handle",
    text: "Vulkan can import an exported semaphore, if its device has the same UUID.",
    section: api("_exporting_semaphore_external_handles"),
    // No text says which other APIs are compatible.
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Api {
    OpenCl,
    Vulkan,
}

/// One way to have a link.
#[derive(Clone, Copy)]
pub struct Route {
    pub by: SemaphoreHandle,
    pub exporter: Api,
}

impl Route {
    /// Those that both devices have, for a semaphore that `signaler` signals.
    pub fn all(t: &Test<'_>, signaler: Api) -> Result<Vec<Route>> {
        let (vulkan, mut routes) = (Vulkan::of(t)?, Vec::new());
        for by in SEMAPHORE_HANDLES {
            for (exporter, query, vulkan_can) in [
                (Api::Vulkan, IMPORTED, vulkan.exports(by)),
                (Api::OpenCl, EXPORTED, vulkan.imports(by)),
            ] {
                // A sync fd stands for one signal, so only the signaler can export it.
                let is_possible = vulkan_can && (exporter == signaler || !by.opencl.is_sync_fd());
                if is_possible && is_listed(t, query, by.opencl.constant) {
                    routes.push(Route { by, exporter });
                }
            }
        }
        Ok(routes)
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let how = if self.exporter == Api::Vulkan { "imported" } else { "exported" };
        write!(f, "{how}_{}", self.by.opencl.name)
    }
}

/// Each signal must have been waited for before the next.
pub struct Link<'a> {
    t: &'a Test<'a>,
    route: Route,
    opencl: Semaphore,
    vulkan: VulkanSemaphore,
}

pub fn import(site: &Site, by: SemaphoreHandle, exported: Item) -> Result<Semaphore> {
    let handle_property = [constant(by.opencl.constant), exported];
    Ok(binary(site, handle_property.into_iter().chain(device_list([handle(&site.device)])))?)
}

impl<'a> Link<'a> {
    pub fn new(t: &'a Test<'a>, site: &Site, route: Route) -> Result<Link<'a>> {
        let Route { by, exporter } = route;
        let vulkan = VulkanSemaphore::new(Vulkan::of(t)?, by, exporter == Api::Vulkan)?;
        let opencl = match exporter {
            Api::Vulkan if by.opencl.is_sync_fd() => by.opencl.import(site, signaled_fd())?,
            Api::Vulkan => import(site, by, vulkan.export()?)?,
            Api::OpenCl => binary(
                site,
                [export_list(&[by.opencl]), device_list([handle(&site.device)])].concat(),
            )?,
        };
        let link = Link { t, route, opencl, vulkan };
        if exporter == Api::OpenCl && !by.opencl.is_sync_fd() {
            link.export_to_vulkan()?;
        }
        Ok(link)
    }

    fn export_to_vulkan(&self) -> Result {
        let (t, by) = (self.t, self.route.by.opencl);
        let mut export = by.export_of(&self.opencl, t.device);
        if cfg!(windows) {
            (export.size, export.fd) = (size_of::<usize>(), Host::of(&[0; 2]));
        }
        export.make()?;
        let place = export.fd.view().place();
        let exported = match *export.fd.values() {
            [fd] => Spelled(fd as u64, format!("(cl_ulong)*(cl_int *)({place})")),
            _ => Spelled(
                export.fd.view().cast::<u64>().values()[0],
                format!("*(cl_ulong *)({place})"),
            ),
        };
        let (is_taken, in_c) = self.vulkan.import(&exported)?;
        let complaint = format!("Vulkan takes the exported {} for no valid handle", by.name);
        t.under(&HANDLE, || t.expect_that(complaint, is_taken, || in_c))
    }

    /// Vulkan signals after its work so far, and OpenCL waits. Gives the event of the wait.
    pub fn pass_to_opencl(&mut self, wait: &Submission) -> Result<Event> {
        self.vulkan.signal()?;
        if self.route.by.opencl.is_sync_fd() {
            let fd = self.vulkan.export()?;
            if self.t.has(REIMPORT)? {
                let fd = Spelled(fd.0 as cl_int, format!("(int){}", fd.1));
                reimport(self.opencl.functions(), handle(&self.opencl), fd)?;
            } else {
                self.opencl = import(&wait.site, self.route.by, fd)?;
            }
        }
        Ok(Wait.enqueue(wait, &[&self.opencl])?)
    }

    /// OpenCL signals, and Vulkan's later work waits. Gives the event of the signal.
    pub fn pass_to_vulkan(&self, signal: &Submission) -> Result<Event> {
        let event = Signal.enqueue(signal, &[&self.opencl])?;
        if self.route.by.opencl.is_sync_fd() {
            self.export_to_vulkan()?;
        }
        self.vulkan.wait().map(|()| event)
    }
}
