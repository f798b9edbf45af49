//! Lets an installed program check itself on the CPU that it will run on.

use super::job::Job;
use super::scheduler::Stretch;
use super::session::{Session, Settings};
use crate::engine::Context;
use crate::simd::Backend;
use crate::{Board, Engine, Error, Isa, published_count};

/// One engine on one back end, set against the published counts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SelfCheck {
    /// The engine.
    pub engine: Engine,
    /// Its instruction set; `None` for an engine without vector code.
    pub isa: Option<Isa>,
    /// The back end's name. AVX-512 has two: with and without VBMI, VPOPCNTDQ, BITALG and GFNI.
    pub backend: &'static str,
    /// It counted every board from 0 to this size.
    pub largest_n: usize,
    /// The first size that it got wrong, and what it counted there.
    pub failure: Option<(usize, u128)>,
}

/// Runs every plan of every engine on every back end that this CPU has, against the published
/// counts.
///
/// ```
/// assert!(queencount::run::self_test()?.iter().all(|check| check.failure.is_none()));
/// # Ok::<(), queencount::Error>(())
/// ```
pub fn self_test() -> Result<Vec<SelfCheck>, Error> {
    let mut checks = Vec::new();
    for engine in Engine::real() {
        let most = if engine.facts().has_vector_code {
            usize::MAX
        } else {
            1
        };
        let backends = Backend::available().into_iter().take(most);
        checks.extend(backends.map(|backend| check(engine, backend, published_count)));
    }
    checks.into_iter().collect()
}

fn check(
    engine: Engine,
    backend: Backend,
    expected: fn(usize) -> Option<u128>,
) -> Result<SelfCheck, Error> {
    let settings = Settings::default();
    let largest_n = engine.facts().self_test_n;
    let mut failure = None;
    let session = Session::new(&settings)?;
    let plans = 1..=engine.facts().plans.len() as u32;
    for (n, plan) in (0..=largest_n).flat_map(|n| plans.clone().map(move |plan| (n, plan))) {
        let job = Job::new(&Board::new(n)?, engine, Some(plan))?;
        let context = session.context(engine, n)?;
        let work = |position, context: &_| job.count_at(position, context);
        let counted = Stretch::count(
            &Default::default(),
            job.units(),
            &work,
            &Context { backend, ..context },
        );
        let counted = counted.map_err(|_| Error::Cancelled)?.solutions;
        failure = failure.or((Some(counted) != expected(n)).then_some((n, counted)));
    }
    let used = engine.facts().has_vector_code.then_some(backend);
    let isa = used.map(Backend::isa);
    let backend = used.map_or("scalar", Backend::name);
    Ok(SelfCheck {
        engine,
        isa,
        backend,
        largest_n,
        failure,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_engine_is_checked_on_every_back_end() {
        let checks = self_test().unwrap();
        for engine in Engine::real() {
            let ran: Vec<_> = checks
                .iter()
                .filter(|check| check.engine == engine)
                .map(|check| check.backend)
                .collect();
            let vector: Vec<_> = Backend::available()
                .into_iter()
                .map(Backend::name)
                .collect();
            assert_eq!(
                ran,
                if engine.facts().has_vector_code {
                    vector
                } else {
                    vec!["scalar"]
                }
            );
        }
    }

    #[test]
    fn the_first_count_that_differs_is_reported() {
        let wrong_from_8 = |n| if n < 8 { published_count(n) } else { Some(1) };
        let check = check(Engine::Sparse, Backend::available()[0], wrong_from_8).unwrap();
        assert_eq!(check.failure, Some((8, 92)));
    }
}
