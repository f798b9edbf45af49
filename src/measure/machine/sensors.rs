//! Readings that change during a benchmark: clock, temperature and memory.

use super::files::{CPU_FOLDER, SystemFiles};
use procfs_core::{FromRead, process::Status};
use std::path::PathBuf;

/// Drivers whose first sensor is the CPU package's, and thermal zones that are.
const CPU_DRIVERS: [&str; 4] = ["coretemp", "k10temp", "zenpower", "cpu_thermal"];
const CPU_ZONES: [&str; 2] = ["x86_pkg_temp", "cpu"];

pub struct Sensors {
    root: SystemFiles,
    thermometers: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    pub clock_mhz: Option<f64>,
    pub celsius: Option<f64>,
}

impl Sensors {
    pub fn find() -> Sensors {
        Sensors::under(SystemFiles::real())
    }

    fn under(root: SystemFiles) -> Sensors {
        let mut thermometers = Vec::new();
        let is_named = |path: PathBuf, names: &[&str]| {
            root.text(path)
                .is_some_and(|found| names.iter().any(|name| found.starts_with(name)))
        };
        for device in root.entries("sys/class/hwmon", "hwmon") {
            if is_named(device.join("name"), &CPU_DRIVERS) {
                // AMD's first, `Tctl`, may have an offset for the fans.
                let die = (1..=9)
                    .find(|sensor| is_named(device.join(format!("temp{sensor}_label")), &["Tdie"]));
                thermometers.push(device.join(format!("temp{}_input", die.unwrap_or(1))));
            }
        }
        for zone in root.entries("sys/class/thermal", "thermal_zone") {
            if is_named(zone.join("type"), &CPU_ZONES) {
                thermometers.push(zone.join("temp"));
            }
        }
        Sensors { root, thermometers }
    }

    /// The hottest package, and the mean clock of the `busy` fastest of `cpus`: which of them
    /// unpinned threads ran on is not known.
    pub fn read(&self, cpus: &[usize], busy: usize) -> Reading {
        let clock = |id| {
            self.root
                .number(format!("{CPU_FOLDER}/cpu{id}/cpufreq/scaling_cur_freq"))
        };
        let mut kilohertz: Vec<_> = cpus
            .iter()
            .filter_map(clock)
            .filter(|&khz| khz > 0)
            .collect();
        kilohertz.sort_unstable_by(|a, b| b.cmp(a));
        kilohertz.truncate(busy);
        let total_mhz = kilohertz.iter().sum::<u64>() as f64 / 1000.0;
        let millidegrees = self
            .thermometers
            .iter()
            .filter_map(|path| self.root.number(path))
            .max();
        Reading {
            clock_mhz: (!kilohertz.is_empty()).then(|| total_mhz / kilohertz.len() as f64),
            celsius: millidegrees.map(|millidegrees| millidegrees as f64 / 1000.0),
        }
    }

    /// The most that this process has held in RAM.
    pub fn peak_memory_bytes(&self) -> Option<u64> {
        Some(
            Status::from_file(self.root.0.join("proc/self/status"))
                .ok()?
                .vmhwm?
                << 10,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::super::files::fake;
    use super::*;

    #[test]
    fn only_the_sensors_of_cpus_are_read() {
        let files = [
            ("sys/class/hwmon/hwmon0/name", "nvme"),
            ("sys/class/hwmon/hwmon0/temp1_input", "99000"),
            ("sys/class/hwmon/hwmon1/name", "k10temp"),
            ("sys/class/hwmon/hwmon1/temp1_label", "Tctl"),
            ("sys/class/hwmon/hwmon1/temp1_input", "98500"),
            ("sys/class/hwmon/hwmon1/temp2_label", "Tdie"),
            ("sys/class/hwmon/hwmon1/temp2_input", "71500"),
            ("sys/class/thermal/thermal_zone0/type", "cpu-thermal"),
            ("sys/class/thermal/thermal_zone0/temp", "60000"),
            (
                "sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq",
                "800000",
            ),
            (
                "sys/devices/system/cpu/cpu1/cpufreq/scaling_cur_freq",
                "4200000",
            ),
        ];
        let (_folder, root) = fake(&files.map(|(path, text)| (path.into(), text.into())));
        let sensors = Sensors::under(root);
        assert_eq!(
            sensors.read(&[0, 1], 1),
            Reading {
                clock_mhz: Some(4200.0),
                celsius: Some(71.5)
            }
        );
        assert_eq!(sensors.read(&[0, 1], 8).clock_mhz, Some(2500.0));
        assert_eq!(
            Sensors::find().peak_memory_bytes() > Some(1 << 20),
            cfg!(target_os = "linux")
        );

        let (_folder, root) = fake(&[]);
        let none = Sensors::under(root);
        assert_eq!(
            none.read(&[0], 1),
            Reading {
                clock_mhz: None,
                celsius: None
            }
        );
        assert_eq!(none.peak_memory_bytes(), None);
    }
}
