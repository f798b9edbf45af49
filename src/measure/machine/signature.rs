//! The numbers by which a CPU's maker knows it, which a virtual machine's model name often hides.

use super::files::SystemFiles;
use procfs_core::{CpuInfo, FromRead};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    /// On Arm, these four are the implementer, architecture, part and revision.
    pub vendor: Option<String>,
    pub family: Option<u64>,
    pub model_number: Option<u64>,
    pub stepping: Option<u64>,
    /// The first CPU's clock before any work. In a virtual machine it is only nominal.
    pub reported_mhz: Option<f64>,
}

impl Signature {
    pub fn read(root: &SystemFiles) -> Signature {
        Signature::parse(&root.text("proc/cpuinfo").unwrap_or_default())
    }

    fn parse(cpuinfo: &str) -> Signature {
        let Ok(info) = CpuInfo::from_read(cpuinfo.as_bytes()) else {
            return Signature::default();
        };
        let field = |name| info.get_field(0, name);
        let text = |on_x86, on_arm| field(on_x86).or_else(|| field(on_arm));
        let number = |on_x86, on_arm| {
            let text: &str = text(on_x86, on_arm)?;
            text.strip_prefix("0x")
                .map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16))
                .ok()
        };
        Signature {
            vendor: text("vendor_id", "CPU implementer").map(str::to_owned),
            family: number("cpu family", "CPU architecture"),
            model_number: number("model", "CPU part"),
            stepping: number("stepping", "CPU revision"),
            reported_mhz: field("cpu MHz")
                .and_then(|mhz| mhz.parse().ok())
                .filter(|&mhz| mhz > 0.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_architectures_are_read_and_nothing_is_made_up() {
        let x86 = Signature::parse(
            "processor\t: 0\nvendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel name\t: \
             EPYC\nmodel\t\t: 17\nstepping\t: unknown\ncpu MHz\t\t: 2400.5",
        );
        assert_eq!(
            (x86.family, x86.model_number, x86.stepping),
            (Some(25), Some(17), None)
        );
        assert_eq!(
            (x86.vendor.as_deref(), x86.reported_mhz),
            (Some("AuthenticAMD"), Some(2400.5))
        );
        let arm = Signature::parse(
            "processor\t: 0\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: 0xd0c\nCPU \
             revision\t: 1",
        );
        assert_eq!(
            (arm.family, arm.model_number, arm.reported_mhz),
            (Some(8), Some(0xd0c), None)
        );
        assert_eq!(Signature::parse(""), Signature::default());
    }
}
