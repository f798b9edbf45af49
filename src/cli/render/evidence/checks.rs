//! The checks that a count has passed, and what they leave open.

use super::{Evidence, SecondOpinion};
use crate::cli::render::estimate::parts_of;
use crate::cli::render::numbers::{counted, grouped, significant, time};
use queencount::board::ReportedCount;
use queencount::record::Coverage;
use queencount::run::{BalanceCheck, Estimate, Interval, Symmetry};
use queencount::{Campaign, Engine, published_count};

const OF_NO_AUDIT: &str = "No piece was audited, so nothing here would show a small fault in one.";
const OF_THE_SECOND_ALGORITHM: &str = "The second algorithm shares no search with the engine, but \
    takes from it \
    which solutions a unit holds and how they are weighted. That the units add up to the whole \
    rests on the \
    argument in `docs/parity.md`, and on the published counts of smaller boards.";
const OF_THE_BALANCE: &str = "The balance shows a lost or doubled unit, a wrong weight or a \
    fault that repeats all but surely. Of single flipped bits that changed a count, it showed \
    84% at n = 28, 52% at n = 29 and 83% at n = 30. It cannot see a fault in a colour that has \
    no room to slide, or in the product of the two colours' counts. `docs/parity.md` defines it.";
const OF_THE_SAME_ALGORITHM: &str =
    "A recount by the same algorithm finds faults in hardware, but not in the algorithm.";
const OF_DIVISIBILITY: &str = "The divisibility check is weak. One wrong total in eight passes \
    it, and far more \
    if units are weighted by symmetry, as most are.";
const OF_AN_ESTIMATE: &str = "The estimate would show only an error as large as its interval. A \
    right total \
    falls outside about one time in twenty.";
const OF_THE_FILES: &str = "Machines, dates and audits are as the files state them. Their \
    checksums show damage, \
    not forgery: to trust nobody, recount pieces of your own choice.";

impl Evidence<'_> {
    pub(super) fn checks(&self) -> Vec<String> {
        let published = self.against_others();
        let mut checks = vec![
            "**Cover:** the shards hold every unit once, and those that were counted twice agree \
             wherever their pieces line up."
                .to_owned(),
            published,
        ];
        checks.extend(balance(self.campaign).map(|finding| format!("**Balance:** {finding}")));
        checks.extend(self.campaign.second_counts().iter().map(second_count));
        if let Some(Symmetry {
            unique,
            half_turn,
            quarter_turn,
            ..
        }) = self.symmetry
            && self.campaign.board().n() >= 2
        {
            checks.push(format!(
                "**Divisibility by 8:** passed. A separate search finds {half_turn} solutions \
                 that a half turn leaves unchanged \
                 (OEIS A032522), and {quarter_turn} for a quarter turn (OEIS A033148). \
                 As Burnside's lemma requires, \
                 {} + {half_turn} + 2 x {quarter_turn} = 8 x {unique}.",
                self.total
            ));
        }
        checks.push(format!("**Audits:** {}", self.audits()));
        if !self.coverage.skipped.is_empty() {
            let records = counted(self.coverage.skipped.len() as u64, "audit record");
            checks.push(format!(
                "**Left out:** {records} that could not be used, and might not agree. `merge` \
                 says why."
            ));
        }
        checks.push(format!("**Independent estimate:** {}", self.estimate()));
        checks
    }

    fn against_others(&self) -> String {
        let Some(reported) = ReportedCount::of(self.campaign.board()) else {
            let board = self.campaign.board();
            let finding = if board.is_empty() && published_count(board.n()).is_some() {
                "the total matches it"
            } else {
                "there is none to compare with"
            };
            return format!("**Published count:** {finding}.");
        };
        match reported.dispute(self.total) {
            Some(dispute) => format!("**Reported count: it differs.** As it stands, {dispute}."),
            None => format!(
                "**Reported count:** the total matches the one reported by {}.",
                reported.source
            ),
        }
    }

    fn audits(&self) -> String {
        let Coverage {
            saved,
            audited,
            independent,
            on_same_isa,
            solutions,
            ..
        } = *self.coverage;
        if audited == 0 {
            return format!("none. 0 of {saved} pieces were recounted.");
        }
        let ways = [
            (independent, "by a second algorithm"),
            (
                audited - independent - on_same_isa,
                "by the same algorithm on another instruction set",
            ),
            (on_same_isa, "by the same machine code"),
        ];
        let ways: Vec<_> = ways
            .iter()
            .filter(|way| way.0 > 0)
            .map(|(pieces, how)| format!("{pieces} {how}"))
            .collect();
        let share = significant(100.0 * audited as f64 / saved as f64);
        let ways = ways.join(", ");
        if solutions == 0 {
            return format!(
                "{audited} of {saved} pieces ({share}%) were recounted: {ways}. They hold no \
                 solution, so that shows little."
            );
        }
        let finding = if self.faults.is_empty() {
            "and all agree"
        } else {
            "and agree with the sums that stand after **the faults below**"
        };
        format!(
            "{audited} of {saved} pieces ({share}%) were recounted, {finding}: {ways}. They hold \
             {solutions} solutions."
        )
    }

    fn estimate(&self) -> String {
        let Some(opinion @ SecondOpinion { estimate, .. }) = &self.second_opinion else {
            return format!(
                "none, as `{}` finished too little in its time.",
                self.campaign.other_engine()
            );
        };
        let Estimate {
            engine,
            plan,
            count: Interval {
                value, low, high, ..
            },
            ..
        } = estimate;
        if let Some(exact) = estimate.exact {
            return format!(
                "`{engine}` with plan {plan} counted every unit of its own, so its 95% interval \
                 is one number, \
                 {exact}: the same total."
            );
        }
        let sampled = grouped(estimate.sampled);
        let parts = parts_of(estimate);
        let units = grouped(estimate.units);
        let side = if opinion.admits(self.total) {
            "inside"
        } else {
            "**outside**"
        };
        let doubt = if estimate.reliable {
            ""
        } else {
            " The sample is too small to trust."
        };
        format!(
            "from {sampled} of {parts}its own {units} units, `{engine}` with plan {plan} \
             estimates {value:.3e} \
             (95% interval: {low:.3e} to {high:.3e}). The total is {side} that interval.{doubt}"
        )
    }

    pub(super) fn limits(&self) -> Vec<String> {
        let Coverage {
            saved,
            audited,
            independent,
            ..
        } = *self.coverage;
        let rest = saved - audited;
        let share = significant(100.0 * (1.0 - 0.05f64.powf(1.0 / audited as f64)));
        let of_a_sample = format!(
            "An audit proves only the pieces that it recounted; the other {rest} are unchecked. \
             If those were drawn at random, \
             a fault in more than {share}% of all pieces had a 95% chance of showing. \
             A fault in just one had a chance of {audited} in {saved}."
        );
        let is_estimated = self
            .second_opinion
            .as_ref()
            .is_some_and(|opinion| opinion.estimate.exact.is_none());
        let limits = [
            (
                self.campaign.balance() == Some(BalanceCheck::Zero),
                OF_THE_BALANCE,
            ),
            (audited == 0, OF_NO_AUDIT),
            (0 < audited && audited < saved, &of_a_sample),
            (independent > 0, OF_THE_SECOND_ALGORITHM),
            (audited > independent, OF_THE_SAME_ALGORITHM),
            (self.symmetry.is_some(), OF_DIVISIBILITY),
            (is_estimated, OF_AN_ESTIMATE),
            (true, OF_THE_FILES),
        ];
        limits
            .into_iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, limit)| limit.to_owned())
            .collect()
    }
}

/// `None` for a count that could have none.
fn balance(count: &Campaign) -> Option<&'static str> {
    let could_have_one =
        count.engine() == Engine::Parity && count.plan() == 2 && count.board().is_empty();
    match count.balance()? {
        BalanceCheck::Zero => Some(
            "zero, as it must be. It is a second sum over all the same work, in which each count \
             cancels against others from different units.",
        ),
        _ => could_have_one.then_some("unchecked, as some of the work was saved without one."),
    }
}

fn second_count(second: &Campaign) -> String {
    let engine = second.engine();
    let plan = second.plan();
    let core_time = time(second.core_time());
    let balance = match second.balance() {
        Some(BalanceCheck::Zero) => " Its balance is zero.",
        _ => "",
    };
    format!(
        "**Second count:** `{engine}` with plan {plan} counted everything again, in {core_time} of \
         core time, and has the same total.{balance}"
    )
}
