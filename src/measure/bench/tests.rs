use super::timing::Timing;
use super::*;
use crate::measure::machine::{CoreKind, Cpu};
use crate::measure::score::Score;
use crate::measure::workload::{Wishes, Work};
use queencount::Error;
use std::sync::atomic::AtomicU64;

const RIGHT: Work = Work {
    solutions: 92,
    placements: 1_000_000,
    engine: None,
};
const WRONG: Work = Work {
    solutions: 91,
    ..RIGHT
};
const TWO_THREADS: Slot = Slot {
    isa: None,
    threads: 2,
    cpu: None,
};

/// On four alike CPUs.
fn bench() -> Bench {
    let machine = Machine {
        usable_threads: 4,
        affinity: vec![0, 1, 2, 3],
        cpus: None,
        ..Machine::describe()
    };
    let task = Task::new(Wishes {
        n: Some(8),
        ..Wishes::usual(Workload::Simd)
    })
    .unwrap();
    Bench {
        task,
        machine,
        sensors: Sensors::find(),
        interrupt: Arc::default(),
        continuations: Box::leak(Box::default()),
    }
}

fn pinned(cpu: usize) -> Slot {
    Slot {
        isa: None,
        threads: 1,
        cpu: Some(cpu),
    }
}

fn sample(seconds: f64, cpus: f64) -> Timing {
    Timing {
        seconds,
        cpu_seconds: cpus * seconds,
        work: RIGHT,
    }
}

/// The report of a soak of 100 s that took `elapsed`, and whose rows had these runs.
fn soaked(bench: &Bench, elapsed: u64, rows: &[(Slot, Vec<Timing>)]) -> Report {
    let mut all = Vec::new();
    let mut counts = Counts::new(bench.task.published_count());
    for (slot, samples) in rows {
        let mut series = Series::new(*slot, 40);
        for sample in samples {
            series.add(sample, None, |slot| bench.read_sensors(slot));
            counts.add(*slot, sample.work);
        }
        all.push(series);
    }
    let mode = if rows[0].0.cpu.is_some() {
        Mode::PerCoreSoak
    } else {
        Mode::Soak
    };
    let elapsed = Duration::from_secs(elapsed);
    let duration = Some(Duration::from_secs(100));
    bench
        .report(&Measurement {
            mode,
            series: all,
            counts,
            elapsed,
            paused: Duration::ZERO,
            duration,
        })
        .unwrap()
}

/// Each CPU makes 20 runs of about its time, which vary by up to `noise` of it.
fn soaked_cpus(bench: &Bench, times: [f64; 4], noise: f64) -> Report {
    let runs = |time: f64| {
        (0..20)
            .map(|run| sample(time * (1.0 + noise * f64::from(run % 5 - 2) / 2.0), 1.0))
            .collect()
    };
    soaked(
        bench,
        100,
        &[0, 1, 2, 3].map(|cpu| (pinned(cpu), runs(times[cpu]))),
    )
}

fn slow_cpus(report: &Report) -> Vec<usize> {
    report
        .results
        .iter()
        .filter(|row| row.slow == Some(true))
        .filter_map(|row| row.slot.cpu)
        .collect()
}

fn warns(report: &Report, words: &str) -> bool {
    report
        .warnings
        .iter()
        .any(|warning| warning.contains(words))
}

fn scores(report: &Report) -> [Option<f64>; 2] {
    let Score { single, multi, .. } = Score::of(report);
    [single, multi].map(|speed| speed.map(|speed| speed.median))
}

#[test]
fn a_sweep_reports_scaling_and_fills_its_time() {
    let slots = [1, 4, 8].map(|threads| Slot {
        isa: None,
        threads,
        cpu: None,
    });
    let run = |slot: Slot| Ok(Some(sample(1.0 / slot.threads.min(2) as f64, 2.0)));
    let report = bench()
        .sweep_with(&slots, None, run, |_| {})
        .unwrap()
        .unwrap();
    let row = &report.results[1];
    let figures = [
        row.speedup,
        row.efficiency,
        row.solutions_per_second,
        row.cpu_over_wall,
    ];
    assert_eq!(figures, [2.0, 0.5, 184.0, 2.0]);
    assert_eq!(row.seconds.len(), 5);
    assert!(warns(&report, "8 threads: oversubscribed") && !warns(&report, "1 thread"));
    assert!(warns(&report, "4 threads, 8 threads: starved"));
    assert_eq!(scores(&report), [Some(1.0), Some(2.0)]);
}

#[test]
fn a_large_server_ranks_beside_a_laptop_and_is_done_within_a_minute() {
    let sweep = |cpus: usize| {
        let task = Task::new(Wishes {
            threads: cpus,
            ..Wishes::usual(Workload::Simd)
        })
        .unwrap();
        let bench = Bench {
            task,
            machine: Machine {
                usable_threads: cpus,
                ..bench().machine
            },
            ..bench()
        };
        let slots: Vec<_> = (0..=cpus.ilog2())
            .map(|power| Slot {
                threads: 1 << power,
                ..TWO_THREADS
            })
            .collect();
        let work = Work {
            solutions: 95_815_104,
            ..RIGHT
        };
        let run = |slot: Slot| {
            Ok(Some(Timing {
                work,
                ..sample(0.5 / slot.threads as f64, slot.threads as f64)
            }))
        };
        (
            cpus.to_string(),
            bench
                .sweep_with(&slots, None, run, |_| {})
                .unwrap()
                .unwrap(),
        )
    };
    let ranked = crate::measure::ranking::rank(vec![sweep(4), sweep(512)]).unwrap();
    let server = &ranked[0].report;
    assert_eq!(scores(server), [Some(2.0), Some(1024.0)]);
    assert_eq!(scores(&ranked[1].report), [Some(2.0), Some(8.0)]);
    assert!(!warns(server, "too short") && !warns(server, "starved"));
    assert!(
        server
            .results
            .iter()
            .map(|row| row.runs as f64 * row.run_seconds())
            .sum::<f64>()
            < 15.0
    );
}

#[test]
fn instruction_sets_take_turns_and_each_has_its_gain() {
    use queencount::Isa::{Avx2, Portable};
    let slot = |(isa, threads)| Slot {
        isa: Some(isa),
        threads,
        cpu: None,
    };
    let slots = [(Avx2, 1), (Avx2, 4), (Portable, 1), (Portable, 4)].map(slot);
    let bench = Bench {
        task: bench().task.on(Some(Avx2)),
        ..bench()
    };
    let mut order = Vec::new();
    let run = |slot: Slot| {
        order.push(slot);
        Ok(Some(sample(
            if slot.isa == Some(Avx2) { 1.0 } else { 8.0 } / slot.threads as f64,
            1.0,
        )))
    };
    let report = bench
        .sweep_with(&slots, Some(2), run, |_| {})
        .unwrap()
        .unwrap();
    assert_eq!(order[1..], [slots, slots].concat());
    let figures: Vec<_> = report
        .results
        .iter()
        .map(|row| (row.gain.unwrap(), row.speedup))
        .collect();
    assert_eq!(figures, [(8.0, 1.0), (8.0, 4.0), (1.0, 1.0), (1.0, 4.0)]);
    assert_eq!(scores(&report), [Some(1.0), Some(4.0)]);
}

#[test]
fn a_soak_is_scored_by_the_speed_that_it_sustains() {
    // Half the speed for the last 40% of the time, in which only a quarter of the runs end.
    let runs = [vec![sample(1.0, 1.0); 60], vec![sample(2.0, 1.0); 20]].concat();
    let stretches = runs
        .chunks(5)
        .map(|runs| {
            (
                Slot {
                    threads: 4,
                    ..TWO_THREADS
                },
                runs.to_vec(),
            )
        })
        .collect();
    let per_core = Vec::from([0, 1, 2, 3].map(|cpu| (pinned(cpu), runs.clone())));
    for (rows, cpus) in [(stretches, 1.0), (per_core, 4.0)] {
        let Score {
            multi,
            first,
            sustained,
            ..
        } = Score::of(&soaked(&bench(), 100, &rows));
        assert_eq!(
            [first, sustained, multi].map(|speed| speed.unwrap().median / cpus),
            [1.0, 0.5, 0.5]
        );
    }
}

#[test]
fn a_score_is_given_only_for_what_was_measured() {
    let sweep = |slots: &[Slot]| {
        let run = |slot: Slot| {
            Ok(Some(sample(
                if slot.cpu == Some(1) { 0.25 } else { 0.5 },
                1.0,
            )))
        };
        scores(
            &bench()
                .sweep_with(slots, Some(1), run, |_| {})
                .unwrap()
                .unwrap(),
        )
    };
    assert_eq!(sweep(&[TWO_THREADS]), [None, None]);
    assert_eq!(sweep(&[0, 1, 2, 3].map(pinned)), [Some(4.0), None]);
    assert_eq!(
        scores(&soaked_cpus(&bench(), [1.0, 1.0, 0.5, 0.5], 0.0)),
        [None, Some(6.0)]
    );
    let one_idle = soaked(
        &bench(),
        100,
        &[(pinned(0), vec![sample(1.0, 1.0)]), (pinned(1), vec![])],
    );
    assert!(scores(&one_idle) == [None, None] && warns(&one_idle, "cpu 1: not measured"));
}

#[test]
fn a_sweep_keeps_its_rows_when_it_is_interrupted_or_a_count_is_wrong() {
    let sweep = |odd_run: u32, outcome: Option<Timing>| {
        let bench = bench();
        let mut runs = 0;
        let run = |_| {
            runs += 1;
            bench
                .interrupt
                .store(runs == odd_run && outcome.is_none(), SeqCst);
            Ok(if runs == odd_run {
                outcome
            } else {
                Some(sample(1.0, 1.0))
            })
        };
        bench
            .sweep_with(&[pinned(0), pinned(1)], Some(9), run, |_| {})
            .unwrap()
    };
    assert!(sweep(1, None).is_none() && sweep(2, None).is_none());
    let cut_short = sweep(5, None).unwrap();
    assert!(cut_short.interrupted && warns(&cut_short, "interrupted after"));
    assert_eq!(
        [cut_short.results[0].runs, cut_short.results[1].runs],
        [2, 1]
    );
    // The first run is the warm-up, on the last CPU.
    for (odd_run, cpu) in [(1, 1), (4, 0)] {
        let report = sweep(
            odd_run,
            Some(Timing {
                work: WRONG,
                ..sample(1.0, 1.0)
            }),
        )
        .unwrap();
        assert!(
            report.errors()[0].starts_with(&format!("counted 91 for n = 8 on cpu {cpu}, not 92"))
        );
        assert_eq!((report.faults.len(), scores(&report)), (1, [None, None]));
    }
}

#[test]
fn a_cpu_is_slow_only_beyond_the_noise() {
    let slow = soaked_cpus(&bench(), [1.0, 1.01, 1.3, 0.99], 0.02);
    assert_eq!(slow_cpus(&slow), [2]);
    assert!(warns(&slow, "cpu 2 is slow: a run takes 30% longer"));
    assert_eq!(
        slow_cpus(&soaked_cpus(&bench(), [1.0, 2.0, 2.0, 1.0], 0.02)),
        [1, 2]
    );
    assert!(slow_cpus(&soaked_cpus(&bench(), [1.0, 1.06, 1.0, 0.7], 0.02)).is_empty());
    let noisy = soaked_cpus(&bench(), [1.0, 1.0, 1.3, 1.0], 0.5);
    assert!(
        slow_cpus(&noisy).is_empty() && warns(&noisy, "cpu 2: behind") && warns(&noisy, "noisy")
    );
}

#[test]
fn a_cpu_is_set_only_against_its_own_kind() {
    let unlike: [fn(usize) -> Cpu; 4] = [
        |id| Cpu {
            kind: Some([CoreKind::Performance, CoreKind::Efficiency][id / 2]),
            ..Cpu::default()
        },
        |id| Cpu {
            max_mhz: Some(if id < 2 { 5100 } else { 3300 }),
            ..Cpu::default()
        },
        |id| Cpu {
            capacity: Some(if id < 2 { 1024 } else { 800 }),
            ..Cpu::default()
        },
        |id| Cpu {
            siblings: Some(if id < 2 { vec![id, id + 8] } else { vec![2, 3] }),
            ..Cpu::default()
        },
    ];
    for describe in unlike {
        let mut bench = bench();
        bench.machine.cpus = Some((0..4).map(|id| Cpu { id, ..describe(id) }).collect());
        assert!(slow_cpus(&soaked_cpus(&bench, [1.0, 1.0, 2.0, 2.0], 0.02)).is_empty());
        assert_eq!(
            slow_cpus(&soaked_cpus(&bench, [1.0, 1.0, 2.0, 3.0], 0.02)),
            [3]
        );
    }
}

#[test]
fn a_soak_tells_throttling_from_starving() {
    let soak = |first: Timing, then: Timing| {
        let mut stretches = vec![(TWO_THREADS, vec![first; 5]); 19];
        stretches.push((TWO_THREADS, vec![then; 5]));
        let report = soaked(&bench(), 100, &stretches);
        [
            "throughput fell",
            "starved, in 1 of 20",
            "starved, with 1.00 of 2 CPUs",
        ]
        .map(|words| warns(&report, words))
    };
    assert_eq!(
        soak(sample(1.0, 2.0), sample(1.0, 2.0)),
        [false, false, false]
    );
    assert_eq!(
        soak(sample(1.0, 2.0), sample(2.0, 2.0)),
        [true, false, false]
    );
    assert_eq!(
        soak(sample(1.0, 2.0), sample(2.0, 1.0)),
        [false, true, false]
    );
    assert_eq!(
        soak(sample(2.0, 1.0), sample(2.0, 1.0)),
        [false, false, true]
    );
    // Such runs are over before a second thread wakes.
    assert_eq!(
        soak(sample(0.0005, 1.0), sample(0.0005, 1.0)),
        [false, false, false]
    );
}

#[test]
fn a_soak_says_why_it_ran_over_and_what_it_left_unchecked() {
    let soak = |bench, elapsed, seconds| {
        soaked(bench, elapsed, &[(TWO_THREADS, vec![sample(seconds, 2.0)])])
    };
    let usual = bench();
    assert!(
        !warns(&soak(&usual, 100, 1.0), "the soak took")
            && !warns(&soak(&usual, 100, 1.0), "unchecked")
    );
    assert!(warns(
        &soak(&usual, 150, 150.0),
        "waited for a first run, which took 150.0 s"
    ));
    assert!(warns(&soak(&usual, 102, 1.0), "too busy"));
    assert!(warns(
        &soak(&usual, 100, 0.01),
        "2 threads: runs under 50 ms"
    ));

    let wishes = Wishes {
        threads: 256,
        ..Wishes::usual(Workload::Default)
    };
    let shard = Bench {
        task: Task::new(Wishes {
            soak: Some(Duration::MAX),
            ..wishes
        })
        .unwrap(),
        ..bench()
    };
    assert!(warns(&soak(&shard, 100, 1.0), "unchecked") && soak(&shard, 100, 1.0).unchecked);
    let with_an_idle_cpu = soaked(
        &usual,
        100,
        &[(pinned(0), vec![sample(1.0, 1.0)]), (pinned(1), vec![])],
    );
    assert!(with_an_idle_cpu.unchecked && !soak(&usual, 100, 1.0).unchecked);
}

#[test]
fn many_runs_are_kept_as_the_means_of_batches() {
    let runs = (0..1000)
        .map(|run| sample(f64::from(run + 1), 1.0))
        .collect();
    let row = &soaked(&bench(), 100, &[(pinned(0), runs)]).results[0];
    assert_eq!(
        (row.runs, row.seconds.len(), row.seconds[0], row.seconds[30]),
        (1000, 32, 16.5, 976.5)
    );
}

#[test]
fn a_soak_keeps_its_course_and_every_run_however_many_they_are() {
    for runs in [56, 3202, 409_600] {
        let bench = bench();
        let mut series = Series::new(TWO_THREADS, 1000);
        let mut elapsed = 0.0;
        for seconds in (0..runs).map(|run| if run < runs / 2 { 1.0 } else { 2.0 }) {
            elapsed += seconds;
            series.add(&sample(seconds, 1.0), Some(elapsed), |slot| {
                bench.read_sensors(slot)
            });
        }
        let rows: Vec<_> = series.rows(STRETCHES, 1).collect();
        assert_eq!(
            (rows.len(), rows.iter().map(|row| row.runs).sum()),
            (STRETCHES, runs)
        );
        assert_eq!([rows[5].seconds[0], rows[7].seconds[0]], [1.0, 2.0]);
    }
}

#[test]
fn a_soak_of_the_machine_stops_at_a_wrong_count_or_a_crash() {
    let runs = AtomicU64::new(0);
    let run = |_: &_| {
        Ok(if runs.fetch_add(1, SeqCst) == 29 {
            WRONG
        } else {
            RIGHT
        })
    };
    let report = bench()
        .soak_with(&[TWO_THREADS], Duration::MAX, &run, |_| {})
        .unwrap()
        .unwrap();
    let error = &report.errors()[0];
    assert!(error.contains("on 2 threads, not 92 (1 of 30 runs wrong): likely a hardware fault"));
    let crash = bench().soak_with(
        &[TWO_THREADS],
        Duration::MAX,
        &|_| panic!("a bit flipped"),
        |_| {},
    );
    let crash = crash.unwrap_err();
    assert!(
        matches!(crash.downcast_ref(), Some(Error::Mismatch(text)) if text.contains("crashed"))
    );
}

#[test]
fn a_soak_drops_the_run_in_flight_at_its_deadline() {
    let runs = AtomicU64::new(0);
    let run = |stop: &Arc<AtomicBool>| {
        if runs.fetch_add(1, SeqCst) == 0 {
            return Ok(RIGHT);
        }
        while !stop.load(SeqCst) {
            std::thread::yield_now();
        }
        Err(Error::Cancelled)
    };
    let report = bench()
        .soak_with(&[TWO_THREADS], Duration::from_millis(50), &run, |_| {})
        .unwrap()
        .unwrap();
    assert!(report.results.len() == 1 && report.results[0].runs == 1 && !report.interrupted);
}

/// Real counts on real pinned threads, with one bit flipped in one of those that the last CPU
/// makes.
#[cfg(target_os = "linux")]
#[test]
fn a_wrong_count_is_laid_at_the_cpu_that_made_it() {
    let bench = Bench {
        machine: Machine::describe(),
        ..bench()
    };
    let slots: Vec<_> = bench
        .machine
        .affinity
        .iter()
        .map(|&cpu| pinned(cpu))
        .collect();
    let faulty = slots[slots.len() - 1];
    let its_runs = AtomicU64::new(0);
    let run = |stop: &_| {
        let mut work = bench.task.run(stop)?;
        if Some(rustix::thread::sched_getcpu()) == faulty.cpu && its_runs.fetch_add(1, SeqCst) == 5
        {
            work.solutions ^= 4;
        }
        Ok(work)
    };
    let watch = |pulse: Pulse| {
        let has_gone_on = its_runs.load(SeqCst) > 10 && pulse.solutions_per_second.is_some();
        bench
            .interrupt
            .store(pulse.has_fault && has_gone_on, SeqCst);
    };
    let report = bench
        .soak_with(&slots, Duration::from_secs(60), &run, watch)
        .unwrap()
        .unwrap();
    assert_eq!(
        (report.mode, report.results.len()),
        (Mode::PerCoreSoak, slots.len())
    );
    let [fault] = &report.faults[..] else {
        panic!("{:?}", report.faults)
    };
    assert_eq!(
        (fault.slot, fault.counted.as_str(), fault.wrong_runs),
        (faulty, "88", 1)
    );
    assert!(report.interrupted && fault.runs >= 10);
}
