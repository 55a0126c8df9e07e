//! How fast the device has been in this run, and the time limits that follow.
//!
//! A limit is for one call, so a case that keeps making progress is never cut short.

use std::time::Duration;

use crate::executor::Usage;
use crate::worker::Limit;

/// The least that a call is given before it counts as hung.
pub const QUICK_DEVICE_LIMIT: Duration = Duration::from_secs(90);

/// For starting a driver, and for the gauge, before anything is known of their speed.
pub const UNKNOWN_DEVICE_LIMIT: Duration = Duration::from_secs(300);

/// The short limit's share of the generous one.
const SHORT_SHARE: f64 = 2.0 / 9.0;

/// The most seconds that a quick device takes: for the gauge, and on average for a case's build.
const QUICK_GAUGE_BUILD: f64 = 0.5;
const QUICK_GAUGE_COMMANDS: f64 = 0.25;
const QUICK_BUILD: f64 = 1.0;

/// Averages start with this many builds, and seconds of cost, so that one outlier moves them little.
const HEAD_START: f64 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Beside other workers. It gives no verdict: it only has a case go on alone.
    pub short: Limit,
    /// Alone. This one counts.
    pub generous: Limit,
}

#[derive(Debug, Default)]
pub struct Pace {
    builds: f64,
    build_seconds: f64,
    /// The declared cost of the parts that enqueued commands.
    cost: f64,
    command_seconds: f64,
    longest_build: f64,
    longest_call: f64,
    /// The seconds of its build and of its commands, at their best.
    gauge: Option<[f64; 2]>,
}

impl Pace {
    /// `cost` is what the part declares, in seconds.
    pub fn learn(&mut self, usage: &Usage, cost: f64) {
        if usage.succeeded.contains("clBuildProgram") {
            self.builds += 1.0;
            self.build_seconds += usage.build_seconds;
        }
        if usage.has_enqueued() {
            self.cost += cost;
            self.command_seconds += usage.command_seconds;
        }
        self.longest_build = self.longest_build.max(usage.longest_build);
        self.longest_call = self.longest_call.max(usage.longest_call);
    }

    pub fn learn_from_gauge(&mut self, usage: &Usage) {
        let [build, commands] = self.gauge.unwrap_or([f64::INFINITY; 2]);
        self.gauge = Some([build.min(usage.build_seconds), commands.min(usage.command_seconds)]);
        self.longest_build = self.longest_build.max(usage.longest_build);
        self.longest_call = self.longest_call.max(usage.longest_call);
    }

    pub fn is_gauged(&self) -> bool {
        self.gauge.is_some()
    }

    /// How many times slower than a quick device's the compiler is; at least 1.
    pub fn build_slowness(&self) -> f64 {
        let average = self.build_seconds / (self.builds + HEAD_START) / QUICK_BUILD;
        average.max(self.gauge.unwrap_or_default()[0] / QUICK_GAUGE_BUILD).max(1.0)
    }

    /// The same of its commands.
    pub fn command_slowness(&self) -> f64 {
        let average = self.command_seconds / (self.cost + HEAD_START);
        average.max(self.gauge.unwrap_or_default()[1] / QUICK_GAUGE_COMMANDS).max(1.0)
    }

    /// For a part that declares `cost` seconds, all of which one call may wait for.
    pub fn limits(&self, cost: f64) -> Limits {
        let least = QUICK_DEVICE_LIMIT.as_secs_f64();
        let build = least * self.build_slowness();
        let call = least.max(self.command_slowness() * (3.0 * cost).max(20.0));
        let limit = |share: f64, margin: f64| {
            let build = Duration::from_secs_f64((share * build).max(margin * self.longest_build));
            let call = Duration::from_secs_f64((share * call).max(margin * self.longest_call));
            Limit { task: Duration::MAX, build, call, excused: call }
        };
        let short = limit(SHORT_SHARE, 2.0);
        Limits { short, generous: Limit { excused: short.excused, ..limit(1.0, 4.0) } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usage(build_seconds: f64, command_seconds: f64) -> Usage {
        Usage {
            succeeded: ["clBuildProgram".into(), cl::activity::LAUNCH.into()].into(),
            build_seconds,
            command_seconds,
            longest_build: build_seconds,
            longest_call: command_seconds,
            withheld: None,
        }
    }

    fn generous_seconds(pace: &Pace, cost: f64) -> [u64; 2] {
        let limit = pace.limits(cost).generous;
        [limit.build.as_secs(), limit.call.as_secs()]
    }

    #[test]
    fn on_a_quick_device_a_hang_costs_under_two_minutes_whatever_the_case() {
        let mut pace = Pace::default();
        pace.learn_from_gauge(&usage(0.1, 0.02));
        (0..100).for_each(|_| pace.learn(&usage(0.8, 0.04), 0.05));
        for cost in [0.005, 30.0] {
            let Limits { short, generous } = pace.limits(cost);
            assert!((short.call + generous.call).max(short.build + generous.build).as_secs() < 120);
        }
    }

    #[test]
    fn slow_builds_and_slow_launches_each_raise_their_own_limit() {
        let gauged = |build, commands| {
            let mut pace = Pace::default();
            pace.learn_from_gauge(&usage(build, commands));
            pace
        };
        assert_eq!(generous_seconds(&gauged(5.0, 0.02), 0.05), [900, 90]);
        assert_eq!(generous_seconds(&gauged(0.1, 25.0), 0.05), [90, 2000]);
        assert_eq!(generous_seconds(&gauged(0.1, 25.0), 30.0), [90, 9000]);

        let mut pace = Pace::default();
        pace.learn(&usage(0.1, 50.0), 30.0);
        assert_eq!(generous_seconds(&pace, 0.05), [90, 200]);
    }
}
