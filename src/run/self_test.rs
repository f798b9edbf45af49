//! Lets an installed program check itself on the CPU that it will run on.

use super::ledger::Ledger;
use super::{memory, pool};
use crate::engine::{Context, Sharing, Stop};
use crate::simd::Backend;
use crate::{Board, Engine, Error, Isa, published_count};
use std::sync::Mutex;

/// One engine on one back end, set against the published counts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SelfCheck {
    /// The engine.
    pub engine: Engine,
    /// Its instruction set; `None` for an engine without vector code.
    pub isa: Option<Isa>,
    /// The back end's name. AVX-512 has two: with and without VBMI and VPOPCNTDQ.
    pub backend: &'static str,
    /// It counted every board from 0 to this size.
    pub largest_n: usize,
    /// The first size that it got wrong, and what it counted there.
    pub failure: Option<(usize, u128)>,
}

/// Runs every engine on every back end that this CPU has, against the published counts.
///
/// ```
/// assert!(queencount::self_test()?.iter().all(|check| check.failure.is_none()));
/// # Ok::<(), queencount::Error>(())
/// ```
pub fn self_test() -> Result<Vec<SelfCheck>, Error> {
    let backends = Backend::available();
    let vector = [Engine::Backtrack, Engine::Halves]
        .into_iter()
        .flat_map(|e| backends.iter().map(move |&b| (e, Some(b), 14)));
    let scalar = [(Engine::Sparse, None, 12), (Engine::Reference, None, 11)];
    let check = |(engine, backend, largest_n): (Engine, Option<Backend>, usize)| {
        let mut failure = None;
        for n in (0..=largest_n).rev() {
            let context = Context {
                backend: backend.unwrap_or(backends[0]),
                worker_memory: memory::per_worker(None, engine, n, rayon::current_num_threads())?,
                sharing: Sharing::Steal,
                stop: Stop::default(),
            };
            let plan = engine.plan(&Board::new(n)?)?;
            let ledger = Mutex::new(Ledger::new(0..plan.unit_count()));
            let counted = pool::count(&*plan, &context, &ledger).map_err(|_| Error::Cancelled)?.solutions;
            if Some(counted) != published_count(n) {
                failure = Some((n, counted));
            }
        }
        let (isa, backend) = (backend.map(Backend::isa), backend.map_or("scalar", Backend::name));
        Ok(SelfCheck { engine, isa, backend, largest_n, failure })
    };
    vector.chain(scalar).map(check).collect()
}
