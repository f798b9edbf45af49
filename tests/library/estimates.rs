use queencount::{Counter, Engine, Sampling, published_count};
use std::time::Duration;

#[test]
fn intervals_cover_the_published_counts_about_as_often_as_they_claim() {
    for (engine, n, units) in [(Engine::Backtrack, 13, 200), (Engine::Halves, 13, 60)] {
        let truth = published_count(n).unwrap() as f64;
        let covers = |&seed: &u64| {
            let estimate = Counter::new(n)
                .engine(engine)
                .estimate(Sampling::Units(units), seed)
                .unwrap();
            assert_eq!((estimate.sampled, estimate.exact), (units, None));
            (estimate.count.low..=estimate.count.high).contains(&truth)
        };
        // 95% of 400 is 380, give or take 4.4.
        let covered = (0..400).filter(covers).count();
        assert!((365..=393).contains(&covered), "{engine}: {covered} of 400");
    }
}

#[test]
fn a_sample_of_everything_is_exact_and_a_tiny_one_says_so() {
    for n in [0, 3, 10] {
        let estimate = Counter::new(n)
            .estimate(Sampling::For(Duration::from_secs(600)), 1)
            .unwrap();
        assert_eq!(
            (estimate.exact, estimate.reliable),
            (published_count(n), true)
        );
    }
    assert!(
        !Counter::new(20)
            .estimate(Sampling::Units(4), 1)
            .unwrap()
            .reliable
    );
}

#[test]
fn a_sample_keeps_to_its_time_and_is_trusted_only_if_large() {
    let counter = Counter::new(16).engine(Engine::Backtrack);
    assert_eq!(
        counter
            .estimate(Sampling::For(Duration::ZERO), 1)
            .unwrap()
            .sampled,
        8
    );
    let patient = counter
        .estimate(Sampling::Between(Duration::ZERO, Duration::MAX), 1)
        .unwrap();
    assert!(patient.reliable && patient.sampled < 400);
    let large = counter.estimate(Sampling::Units(400), 1).unwrap();
    assert!(large.reliable && large.exact.is_none() && large.core_seconds.value > 0.0);
    let hurried = counter
        .time_limit(Duration::ZERO)
        .estimate(Sampling::Units(400), 1);
    assert!(matches!(hurried, Err(queencount::Error::TimeLimit)));
}
