//! Lists the keys of a half, by pairing the fillings of its two quadrants.

use super::keys::KeyBuffer;
use super::quadrant::Quadrant;
use crate::engine::halves::arms::Rank;
use crate::simd::{MAX_LANES, Simd, Vector};

/// Loaded from `MAX_LANES - count`, this has all ones in the lanes from `count` on.
static PAST_THE_END: [u32; 2 * MAX_LANES] = {
    let mut lanes = [0; 2 * MAX_LANES];
    let mut lane = MAX_LANES;
    while lane < lanes.len() {
        lanes[lane] = u32::MAX;
        lane += 1;
    }
    lanes
};

/// Fills `keys` with those of the halves whose left quadrant takes the cells of one of `groups`.
/// Gives up with `None` if they may be more than `limit`.
pub(super) fn list_halves<S: Simd>(
    simd: S,
    quadrants: [&Quadrant; 2],
    groups: &[(Rank, u32)],
    keys: &mut KeyBuffer,
    limit: usize,
) -> Option<()> {
    // The longer lists fill the lanes better.
    let [left, right] = quadrants;
    let (few, many) = if left.len() <= right.len() { (left, right) } else { (right, left) };
    if left.keys[1].is_empty() {
        simd.enable(
            #[inline(always)]
            move || pair::<S, 1>(simd, few, many, groups, keys, limit),
        )
    } else {
        simd.enable(
            #[inline(always)]
            move || pair::<S, 2>(simd, few, many, groups, keys, limit),
        )
    }
}

#[inline(always)]
fn pair<S: Simd, const WORDS: usize>(
    simd: S,
    few: &Quadrant,
    many: &Quadrant,
    groups: &[(Rank, u32)],
    keys: &mut KeyBuffer,
    limit: usize,
) -> Option<()> {
    let mut len = 0;
    for &(_, cells) in groups {
        let (singles, vectors) = (few.group(cells), many.group(cells));
        let seams = &few.seams[singles.clone()];
        let shares = [&few.keys[0][singles.clone()], &few.keys[WORDS - 1][singles]];
        let mut at = vectors.start;
        while at < vectors.end {
            let out = keys.room_for::<WORDS>(len + seams.len() * S::LANES, limit)?;
            let past_the_end = simd.load(&PAST_THE_END, MAX_LANES.saturating_sub(vectors.end - at));
            let other_seams = simd.load(&many.seams, at).or(past_the_end);
            let other_shares = [simd.load(&many.keys[0], at), simd.load(&many.keys[WORDS - 1], at)];
            for single in 0..seams.len() {
                let fits = other_seams.and(simd.splat(seams[single])).zero_lanes();
                for word in 0..WORDS {
                    let key = other_shares[word].or(simd.splat(shares[word][single]));
                    key.pack(fits).store(out[word], len);
                }
                len += fits.count_ones() as usize;
            }
            at += S::LANES;
        }
    }
    keys.len = len;
    Some(())
}
