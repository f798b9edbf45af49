//! The builder that sets up and runs an audit.

use super::agenda::Agenda;
use super::journal::Journal;
use super::pieces::{Piece, Pieces};
use super::recounting::{self, Algorithm};
use super::{Aim, Audit, PieceProgress};
use crate::engine::Context;
use crate::record::campaign::Lead;
use crate::record::formats::Identity;
use crate::record::formats::audit_log::{Method, Recount};
use crate::record::{Coverage, Verdict};
use crate::run::job::Job;
use crate::run::pace::time_left;
use crate::run::pool::{available_threads, lock};
use crate::run::scheduler::Stretch;
use crate::run::session::{Progress, SaveTimer, Session, Settings};
use crate::run::sums::Sums;
use crate::{Campaign, Error, Isa, Shard};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const SAVE_EVERY: Duration = Duration::from_secs(5);
/// How long a piece is sampled for a projection.
const SAMPLE_TIME: Duration = Duration::from_millis(500);

type Callback = Arc<dyn Fn(Progress, Option<PieceProgress>) + Send + Sync>;

/// Sets up an audit, which runs on the current rayon pool.
///
/// ```
/// use queencount::{Auditor, Campaign, Counter, Engine};
/// # let temporary = tempfile::tempdir().unwrap();
/// # let folder = temporary.path();
/// Counter::new(13).engine(Engine::Parity).checkpoint(folder).run()?;
/// let campaign = Campaign::open([folder])?;
/// let audit = Auditor::new(&campaign).piece(3).record(true).run()?;
/// assert!(audit.independent);
/// assert_eq!(campaign.coverage()?.audited, 1);
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "an Auditor does nothing until it is run"]
pub struct Auditor<'a> {
    campaign: &'a Campaign,
    settings: Settings,
    report: Option<Callback>,
    seed: u64,
    piece: Option<usize>,
    is_recorded: bool,
}

impl<'a> Auditor<'a> {
    /// Recounts every finished piece of `campaign`, however long that takes.
    pub fn new(campaign: &'a Campaign) -> Auditor<'a> {
        let settings = Settings::default();
        Auditor {
            campaign,
            settings,
            report: None,
            seed: 0,
            piece: None,
            is_recorded: false,
        }
    }

    /// Ends the audit after this long. The piece in hand is then given up.
    pub fn budget(mut self, budget: Duration) -> Self {
        self.settings.time_limit = Some(budget);
        self
    }

    /// Chooses the order of the pieces. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Auditor { seed, ..self }
    }

    /// Recounts only this piece, from 1, of a campaign that is one shard.
    pub fn piece(self, piece: usize) -> Self {
        Auditor {
            piece: Some(piece),
            ..self
        }
    }

    /// Chooses the instruction set. The default is, for each piece, the fastest that did not count
    /// it. Textbook backtracking, which recounts plan 1 of `parity`, takes no notice.
    pub fn isa(mut self, isa: Isa) -> Self {
        self.settings.isa = Some(isa);
        self
    }

    /// Keeps what it finds in new files beside the shards, for [`Campaign::coverage`], and takes
    /// the pieces that no such file has first. A piece that differs is kept in any case.
    pub fn record(self, is_recorded: bool) -> Self {
        Auditor {
            is_recorded,
            ..self
        }
    }

    /// Gives up with [`Error::Cancelled`] once `flag` is set. Finished pieces are still recorded.
    pub fn cancel_flag(mut self, flag: Arc<AtomicBool>) -> Self {
        self.settings.cancel = flag;
        self
    }

    /// Calls `report` about ten times a second, with the progress of the audit and of the piece in
    /// hand.
    pub fn progress(
        self,
        report: impl Fn(Progress, Option<PieceProgress>) + Send + Sync + 'static,
    ) -> Self {
        Auditor {
            report: Some(Arc::new(report)),
            ..self
        }
    }

    /// What it will do.
    pub fn aim(&self) -> Aim {
        match self.campaign.lead() {
            _ if self.piece.is_some() => Aim::Recheck,
            Lead::Nowhere => Aim::Recheck,
            Lead::Positions(_) => Aim::Decide,
            Lead::Balance => Aim::Hunt,
        }
    }

    /// How many pieces it will recount, if its budget lasts and none differs.
    pub fn pieces_left(&self) -> Result<u64, Error> {
        Ok(self.agenda(&self.campaign.job()?)?.len)
    }

    /// Whether the pieces will be recounted by another algorithm than the one that counted them.
    pub fn is_independent(&self) -> Result<bool, Error> {
        Ok(self.algorithm(&self.campaign.job()?).second.is_some())
    }

    /// Projects how long the first piece will take here, from about half a second of trial. `None`
    /// if no piece is finished.
    pub fn first_piece_time(&self) -> Result<Option<Duration>, Error> {
        let job = self.campaign.job()?;
        let Some(piece) = self.agenda(&job)?.pieces.next().transpose()? else {
            return Ok(None);
        };
        let algorithm = self.algorithm(&job);
        let ledger = &piece.checkpoint.ledger;
        let positions = piece.positions();
        let share = (positions.end - positions.start) as f64 / ledger.done() as f64;
        let as_counted = ledger.core_time.as_secs_f64() * share;
        let (_, backend) = piece.way_to_recount(algorithm, self.chosen_isa())?;
        let seconds = recounting::core_seconds(
            algorithm,
            positions,
            as_counted,
            backend,
            &self.settings,
            SAMPLE_TIME,
        )?;
        let threads = rayon::current_num_threads().min(available_threads());
        Ok(Some(
            Duration::try_from_secs_f64(seconds / threads as f64).unwrap_or(Duration::MAX),
        ))
    }

    /// Audits. Fails with [`Error::Mismatch`] if a piece differs, which it names, or if the
    /// campaign was refuted before and still is; and with [`Error::Unfinished`] or
    /// [`Error::TimeLimit`] if not one piece was recounted.
    pub fn run(&self) -> Result<Audit, Error> {
        let mut settings = self.settings.clone();
        let current = Arc::<Current>::default();
        if let Some((report, current)) = self.report.clone().zip(Some(current.clone())) {
            settings.progress = Some(Arc::new(move |progress| {
                report(progress, current.progress())
            }));
        }
        let session = Session::new(&settings)?;
        let job = self.campaign.job()?;
        let Agenda { len, mut pieces } = self.agenda(&job)?;
        let algorithm = self.algorithm(&job);
        let context = algorithm.context(&session)?;
        let journal = Mutex::new(Journal::new(
            Identity::of(&job),
            self.seed,
            self.is_recorded,
        ));
        let audit = Mutex::new(Audit::of(
            Pieces::of(self.campaign).len,
            algorithm.second.is_some(),
        ));
        // One piece at a time, on all threads, so that even a short budget finishes some.
        let check = |piece: Piece| {
            let (method, backend) = piece.way_to_recount(algorithm, self.chosen_isa())?;
            let (len, work) = algorithm.steps(piece.positions());
            *lock(&current.piece) = Some((piece.saved.shard, piece.index + 1, Instant::now()));
            let found = Stretch::count(
                &current.agenda,
                len,
                &work,
                &Context {
                    backend,
                    ..context.clone()
                },
            );
            let found = found.map_err(|_| context.stop.reason())?;
            let isa = backend.isa();
            lock(&journal).add(
                &piece,
                Recount {
                    piece: piece.index,
                    sums: Sums::of(found, job.plan.has_balance()),
                    method,
                    isa: isa.to_string(),
                },
            )?;
            let mut audit = lock(&audit);
            *lock(&current.piece) = None;
            *lock(&current.agenda) = Stretch::default();
            audit.add(found.solutions, isa, method == Method::SameCode);
            Ok(())
        };
        let fraction = || {
            let done = lock(&audit).checked as f64 + lock(&current.agenda).fraction_done();
            let by_time = session
                .started
                .elapsed()
                .div_duration_f64(session.time_limit);
            (done / len.max(1) as f64).max(by_time).min(1.0)
        };
        // A failure does not stop the audit. The last save reports it.
        let saving = SaveTimer {
            save: &|| lock(&journal).save().or(Ok(())),
            interval: SAVE_EVERY,
        };
        let mut check_all = || pieces.try_for_each(|piece| check(piece?));
        let outcome = session.watch(fraction, Some(saving), || Ok(check_all()));

        let not_recorded = lock(&journal).save().err().map(|error| error.to_string());
        let audit = Audit {
            not_recorded,
            ..lock(&audit).clone()
        };
        let outcome = match outcome? {
            Err(error) if !matches!(error, Error::TimeLimit) => return Err(error),
            outcome => outcome,
        };
        if self.aim() == Aim::Hunt {
            return Err(self.hunt_in_vain(len - audit.checked));
        }
        if let Verdict::Refuted(_) = self.campaign.verdict() {
            // What it has just recorded may have overruled the refutation.
            let mut campaign = self.campaign.clone();
            campaign.judge()?;
            campaign.note_and_refuse_if_refuted()?;
        }
        match outcome {
            _ if audit.checked > 0 => Ok(audit),
            Err(error) => Err(error),
            Ok(()) => Err(Error::Unfinished("no piece is finished yet".into())),
        }
    }

    fn hunt_in_vain(&self, pieces_left: u64) -> Error {
        Error::Mismatch(if pieces_left > 0 {
            format!(
                "the balance is not zero, and the wrong piece is not found yet; the same command \
                 goes on with the {pieces_left} that are left"
            )
        } else {
            "the balance is not zero, yet every piece agrees with its recount; audit on a machine \
             that counted none of them, and if that finds nothing, the fault is in \
             queencount itself"
                .to_owned()
        })
    }

    fn algorithm<'j>(&self, job: &'j Job) -> Algorithm<'j> {
        match self.aim() {
            Aim::Hunt => Algorithm::fastest(job),
            Aim::Recheck | Aim::Decide => Algorithm::most_independent(job),
        }
    }

    fn chosen_isa(&self) -> Option<Isa> {
        self.settings
            .isa
            .or((self.aim() == Aim::Hunt).then(Isa::best))
    }

    fn agenda(&self, job: &Job) -> Result<Agenda<'a>, Error> {
        let pieces = Pieces::of(self.campaign);
        if let Some(number) = self.piece {
            return Ok(Agenda::of(vec![pieces.load_named(number)?]));
        }
        match self.campaign.lead() {
            Lead::Positions(positions) => Agenda::disputed(self.campaign, positions),
            Lead::Balance => Agenda::hunt(pieces, &self.campaign.findings()?, self.seed),
            Lead::Nowhere => {
                let earlier = if self.is_recorded {
                    self.campaign.coverage_by(&self.campaign.findings()?)?
                } else {
                    Coverage::default()
                };
                // A hunt's recounts do not stand in for those of a second algorithm.
                let method = match job.plan.second_algorithm() {
                    Some(_) => Method::SecondAlgorithm,
                    None => Method::SameCode,
                };
                Ok(Agenda::sample(pieces, earlier, method, self.seed))
            }
        }
    }
}

/// The piece that is being recounted, for the thread that watches.
#[derive(Default)]
struct Current {
    piece: Mutex<Option<(Shard, usize, Instant)>>,
    agenda: Mutex<Stretch>,
}

impl Current {
    fn progress(&self) -> Option<PieceProgress> {
        let (shard, piece, started) = (*lock(&self.piece))?;
        let fraction = lock(&self.agenda).fraction_done();
        let elapsed = started.elapsed();
        Some(PieceProgress {
            shard,
            piece,
            fraction,
            elapsed,
            remaining: time_left(0.0, fraction, elapsed),
        })
    }
}
