//! Finds out at run time which back ends the CPU can run, and dispatches to one.

#[cfg(target_arch = "aarch64")]
use super::neon::Neon;
use super::portable::Portable;
#[cfg(target_arch = "x86_64")]
use super::{avx2::Avx2, avx512::Avx512};
use crate::{Error, Isa};
use std::str::FromStr;

impl Isa {
    /// The instruction sets that this CPU has, fastest first.
    pub fn available() -> Vec<Isa> {
        Isa::ALL
            .iter()
            .copied()
            .filter(|isa| isa.is_available())
            .collect()
    }

    /// The fastest instruction set that this CPU has.
    pub fn best() -> Isa {
        Backend::available()[0].isa()
    }

    /// Whether this CPU has it.
    pub fn is_available(self) -> bool {
        Backend::available()
            .iter()
            .any(|backend| backend.isa() == self)
    }
}

impl FromStr for Isa {
    type Err = Error;

    fn from_str(name: &str) -> Result<Isa, Error> {
        crate::error::find_by_name("instruction set", name, Isa::ALL)
    }
}

/// A back end that this CPU can run. One [`Isa`] may have several.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Backend {
    #[cfg(target_arch = "x86_64")]
    Avx512Extended(Avx512<true>),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512<false>),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(Neon),
    Portable(Portable),
}

impl Backend {
    /// Those of every architecture.
    #[cfg(test)]
    pub(crate) const NAMES: &[&str] = &["avx512+vpopcntdq", "avx512", "avx2", "neon", "portable"];

    /// Fastest first; never empty.
    pub(crate) fn available() -> Vec<Backend> {
        let detected = [
            #[cfg(target_arch = "x86_64")]
            Avx512::detect().map(Backend::Avx512Extended),
            #[cfg(target_arch = "x86_64")]
            Avx512::detect().map(Backend::Avx512),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Backend::Avx2),
            #[cfg(target_arch = "aarch64")]
            Neon::detect().map(Backend::Neon),
            Some(Backend::Portable(Portable)),
        ];
        detected.into_iter().flatten().collect()
    }

    /// The fastest back end for `isa`, or the fastest of all.
    pub(crate) fn select(isa: Option<Isa>) -> Result<Backend, Error> {
        let isa = isa.unwrap_or_else(Isa::best);
        let found = Backend::available()
            .into_iter()
            .find(|backend| backend.isa() == isa);
        found.ok_or(Error::IsaUnavailable(isa))
    }

    pub(crate) fn isa(self) -> Isa {
        match self {
            #[cfg(target_arch = "x86_64")]
            Backend::Avx512Extended(_) | Backend::Avx512(_) => Isa::Avx512,
            #[cfg(target_arch = "x86_64")]
            Backend::Avx2(_) => Isa::Avx2,
            #[cfg(target_arch = "aarch64")]
            Backend::Neon(_) => Isa::Neon,
            Backend::Portable(_) => Isa::Portable,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Backend::Avx512Extended(_) => "avx512+vpopcntdq",
            _ => self.isa().name(),
        }
    }
}

/// Evaluates `$body` with `$simd` bound to the back end's [`Simd`](super::Simd) value.
macro_rules! with_simd {
    ($backend:expr, |$simd:ident| $body:expr) => {
        match $backend {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Backend::Avx512Extended($simd) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Backend::Avx512($simd) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Backend::Avx2($simd) => $body,
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Backend::Neon($simd) => $body,
            $crate::simd::Backend::Portable($simd) => $body,
        }
    };
}
pub(crate) use with_simd;
