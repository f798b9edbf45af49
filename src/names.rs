//! The names of the engines and of the instruction sets. Errors, files and options all speak of
//! them, so they depend on nothing; `engine` and `simd` give them their meaning.

use std::fmt;

/// A way to count. All give the same answer.
///
/// ```
/// use queencount::{Counter, Engine};
/// let count = Counter::new(10).engine(Engine::Halves).run()?;
/// assert_eq!((count.solutions, count.engine), (724, Engine::Halves));
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// The fastest engine for the board.
    #[default]
    Auto,
    /// Two-row subtrees, each counted by the vector backtracker; n up to 32.
    Backtrack,
    /// Meet in the middle; empty boards only.
    Halves,
    /// Branches on the tightest row or column; for heavily constrained boards, n up to 64.
    Sparse,
    /// A plain backtracker on one thread, to judge the others.
    Reference,
    /// Counts dark and light squares apart, and multiplies; n up to 32.
    Parity,
}

impl Engine {
    /// Every engine.
    // A new engine goes last: `auto` takes the last one that is faster than those before it.
    pub const ALL: &[Engine] = &[
        Engine::Auto,
        Engine::Backtrack,
        Engine::Halves,
        Engine::Sparse,
        Engine::Reference,
        Engine::Parity,
    ];

    /// The name that `--engine` takes.
    pub fn name(self) -> &'static str {
        match self {
            Engine::Auto => "auto",
            Engine::Backtrack => "backtrack",
            Engine::Halves => "halves",
            Engine::Sparse => "sparse",
            Engine::Reference => "reference",
            Engine::Parity => "parity",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// An instruction set that the vector code is built for.
///
/// ```
/// use queencount::Isa;
/// assert!(Isa::Portable.is_available());
/// assert_eq!(Isa::best(), Isa::available()[0]);
/// assert_eq!("avx2".parse::<Isa>()?, Isa::Avx2);
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Isa {
    /// x86-64 with AVX-512 F, BW and VL; VBMI, VPOPCNTDQ, BITALG and GFNI are used if all are
    /// present.
    Avx512,
    /// x86-64 with AVX2, BMI1 and BMI2.
    Avx2,
    /// 64-bit Arm.
    Neon,
    /// Plain Rust.
    Portable,
}

impl Isa {
    /// Every instruction set, fastest first, whether or not this CPU has it.
    pub const ALL: &[Isa] = &[Isa::Avx512, Isa::Avx2, Isa::Neon, Isa::Portable];

    /// The name that `--isa` takes.
    pub fn name(self) -> &'static str {
        match self {
            Isa::Avx512 => "avx512",
            Isa::Avx2 => "avx2",
            Isa::Neon => "neon",
            Isa::Portable => "portable",
        }
    }
}

impl fmt::Display for Isa {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}
