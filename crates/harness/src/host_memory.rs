//! How much of the host's memory this process may still take.

use std::path::{Path, PathBuf};

use crate::Test;

/// The most bytes that one case may take, whatever is free. A 32-bit process has 2 to 4 GiB of
/// addresses, in pieces, and the driver needs its share.
pub const ADDRESSABLE: u64 = if usize::BITS == 32 { 1 << 30 } else { isize::MAX as u64 };

/// In bytes: what the machine has free, or less if a cgroup that holds this process has less left.
pub fn free_on_host() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let read = |path: &Path| std::fs::read_to_string(path).unwrap_or_default();
    left_in_cgroups(&read).into_iter().fold(system.available_memory(), u64::min)
}

impl Test<'_> {
    /// As much of `wanted` bytes as the host can hold `copies` times, with a warning if that is less.
    /// A device may share the host's memory, and any driver may keep a copy there.
    pub fn within_host(&self, wanted: u64, copies: u64) -> u64 {
        const ALWAYS_THERE: u64 = 64 << 20;
        if wanted.saturating_mul(copies) <= ALWAYS_THERE {
            return wanted;
        }
        let most = (free_on_host().min(ADDRESSABLE) / 4 * 3).max(ALWAYS_THERE) / copies;
        if most < wanted {
            let (most, wanted) = (most >> 20, wanted >> 20);
            self.warn(format!("the host has free memory for only {most} of {wanted} MiB"));
        }
        wanted.min(most)
    }
}

/// What one version of cgroups calls things.
struct Names {
    file_system: &'static str,
    /// Version 2 has one hierarchy, which names none.
    controller: &'static str,
    limits: &'static [&'static str],
    usage: &'static str,
    /// The lines of `memory.stat` that count cached files, which the kernel drops before it kills.
    cached: [&'static str; 2],
}

const VERSIONS: [Names; 2] = [
    Names {
        file_system: "cgroup",
        controller: "memory",
        limits: &["memory.limit_in_bytes"],
        usage: "memory.usage_in_bytes",
        cached: ["total_active_file", "total_inactive_file"],
    },
    Names {
        file_system: "cgroup2",
        controller: "",
        limits: &["memory.max", "memory.high"],
        usage: "memory.current",
        cached: ["active_file", "inactive_file"],
    },
];

/// Gives the text of a file, or none if there is no such file.
type Read<'a> = &'a dyn Fn(&Path) -> String;

impl Names {
    fn is_among(&self, controllers: &str) -> bool {
        controllers.split(',').any(|it| it == self.controller)
    }

    /// The folders of this process's cgroup and of its ancestors, as far as they are mounted.
    fn folders(&self, read: Read<'_>) -> Option<Vec<PathBuf>> {
        let groups = read("/proc/self/cgroup".as_ref());
        let own: &str = groups.lines().find_map(|line| {
            let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
            self.is_among(controllers).then_some(path)
        })?;
        read("/proc/self/mountinfo".as_ref()).lines().find_map(|line| {
            let fields: Vec<&str> = line.split(' ').collect();
            let [_, _, _, root, point, .., kind, _, options] = fields[..] else { return None };
            let is_ours =
                kind == self.file_system && (self.controller.is_empty() || self.is_among(options));
            // A container mounts only its own part of the hierarchy.
            let below = Path::new(own).strip_prefix(root).ok().filter(|_| is_ours)?;
            Some(below.ancestors().map(|group| Path::new(point).join(group)).collect())
        })
    }

    /// `None` if the cgroup has no limit.
    fn left_in(&self, folder: &Path, read: Read<'_>) -> Option<u64> {
        let number = |name: &str| read(&folder.join(name)).trim().parse::<u64>().ok();
        let limit = self.limits.iter().filter_map(|name| number(name)).min()?;
        let cached: u64 = (read(&folder.join("memory.stat")).lines())
            .filter_map(|line| line.split_once(' '))
            .filter(|(name, _)| self.cached.contains(name))
            .filter_map(|(_, bytes)| bytes.parse::<u64>().ok())
            .sum();
        Some(limit.saturating_sub(number(self.usage).unwrap_or(0).saturating_sub(cached)))
    }
}

fn left_in_cgroups(read: Read<'_>) -> Option<u64> {
    let left = |names: &Names| {
        names.folders(read)?.iter().filter_map(|folder| names.left_in(folder, read)).min()
    };
    VERSIONS.iter().filter_map(left).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn left(groups: &str, mounts: &str, files: &[(&str, &str)]) -> Option<u64> {
        let own = [("/proc/self/cgroup", groups), ("/proc/self/mountinfo", mounts)];
        left_in_cgroups(&|path| {
            let file = own.iter().chain(files).find(|(name, _)| Path::new(name) == path);
            file.map_or("", |(_, text)| text).into()
        })
    }

    #[test]
    fn an_ancestor_limits_a_step_of_a_job_and_cached_files_count_as_free() {
        let mounts = "30 24 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n";
        let mut files = vec![("/cg/job/step/memory.max", "max\n")];
        assert_eq!(left("0::/job/step\n", mounts, &files), None);
        files.extend([
            ("/cg/job/memory.max", "1000\n"),
            ("/cg/job/memory.current", "900\n"),
            ("/cg/job/memory.stat", "anon 200\nfile 700\ninactive_file 400\nactive_file 200\n"),
        ]);
        assert_eq!(left("0::/job/step\n", mounts, &files), Some(700));
        files.push(("/cg/job/step/memory.high", "500\n"));
        assert_eq!(left("0::/job/step\n", mounts, &files), Some(500));
    }

    #[test]
    fn version_1_is_found_beside_version_2_and_in_a_container() {
        let groups = "5:cpu,cpuacct:/other\n4:memory:/docker/a/job\n0::/\n";
        let mounts = "1 0 0:1 / /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n\
                      2 0 0:2 /docker/a /cg/memory rw - cgroup cgroup rw,memory\n\
                      3 0 0:3 / /cg/unified rw - cgroup2 cgroup2 rw\n";
        let files = [
            ("/cg/memory/memory.limit_in_bytes", "9223372036854771712\n"),
            ("/cg/memory/job/memory.limit_in_bytes", "1000\n"),
            ("/cg/memory/job/memory.usage_in_bytes", "300\n"),
            ("/cg/memory/job/memory.stat", "inactive_file 9\ntotal_inactive_file 100\n"),
        ];
        assert_eq!(left(groups, mounts, &files), Some(800));
        assert_eq!(left("", "", &files), None);
    }
}
