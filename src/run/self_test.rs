//! Lets an installed program check itself on the CPU that it will run on.

use super::counting::Stretch;
use super::job::Job;
use super::session::Session;
use super::settings::Settings;
use crate::simd::Backend;
use crate::{Board, Engine, Error, Isa, published_count};
use std::sync::Arc;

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

/// Runs every plan of every engine on every back end that this CPU has, against the published counts.
///
/// ```
/// assert!(queencount::run::self_test()?.iter().all(|check| check.failure.is_none()));
/// # Ok::<(), queencount::Error>(())
/// ```
pub fn self_test() -> Result<Vec<SelfCheck>, Error> {
    let (vector, scalar): (Vec<_>, Vec<_>) =
        Engine::real().partition(|engine| engine.facts().has_vector_code);
    let mut checks = Vec::new();
    for engine in vector {
        for backend in Backend::available() {
            checks.push(check(engine, Some(backend), published_count)?);
        }
    }
    for engine in scalar {
        checks.push(check(engine, None, published_count)?);
    }
    Ok(checks)
}

fn check(
    engine: Engine,
    backend: Option<Backend>,
    expected: fn(usize) -> Option<u128>,
) -> Result<SelfCheck, Error> {
    let settings = Settings::default();
    let mut session = Session::new(&settings)?;
    if let Some(backend) = backend {
        session.backend = backend;
    }
    let (largest_n, mut failure) = (engine.facts().self_test_n, None);
    let plans = 1..=engine.facts().plans.len() as u32;
    for (n, plan) in (0..=largest_n).flat_map(|n| plans.clone().map(move |plan| (n, plan))) {
        let job = Arc::new(Job::new(&Board::new(n)?, engine, Some(plan))?);
        let counted =
            Stretch::count(&Stretch::new(&job, 0..job.units()).into(), &session.context(engine, n)?)
                .map_err(|_| Error::Cancelled)?;
        if Some(counted) != expected(n) {
            failure = Some((n, counted));
            break;
        }
    }
    // From the session, so that it can only name the back end that really ran.
    let used = engine.facts().has_vector_code.then_some(session.backend);
    Ok(SelfCheck {
        engine,
        isa: used.map(Backend::isa),
        backend: used.map_or("scalar", Backend::name),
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
            let ran: Vec<_> =
                checks.iter().filter(|check| check.engine == engine).map(|check| check.backend).collect();
            let vector: Vec<_> = Backend::available().into_iter().map(Backend::name).collect();
            assert_eq!(ran, if engine.facts().has_vector_code { vector } else { vec!["scalar"] });
        }
    }

    #[test]
    fn the_first_count_that_differs_is_reported() {
        let wrong_from_8 = |n| if n < 8 { published_count(n) } else { Some(1) };
        assert_eq!(check(Engine::Sparse, None, wrong_from_8).unwrap().failure, Some((8, 92)));
    }
}
