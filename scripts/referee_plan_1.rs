//! The referee's units of plan 1, as docs/parity-plan-1.md defines them. A count under plan 2 uses
//! none of this.

use super::{Sums, Task, factor, has_room, placements, reversed, run, slot};
use std::collections::BTreeSet;

/// The lines of the board that a mask of even lines (parity 0) or of odd ones names.
fn lines(mask: usize, parity: usize) -> usize {
    (0..16)
        .map(|bit| (mask >> bit & 1) << (2 * bit + parity))
        .sum()
}

fn rotated(mask: usize, steps: usize, length: usize) -> usize {
    (mask << length | mask) >> (steps % length) & ((1 << length) - 1)
}

/// The images and the rank of every mask of this length, and the masks of this size in order.
fn masks(
    length: usize,
    size: usize,
    is_balanced: bool,
) -> (Vec<[usize; 4]>, Vec<usize>, Vec<usize>) {
    let necklace = |mask| {
        (0..length)
            .map(|steps| rotated(mask, steps, length))
            .min()
            .unwrap()
    };
    let other = |mask: usize| {
        if is_balanced {
            mask ^ ((1 << length) - 1)
        } else {
            mask
        }
    };
    let images = |mask| {
        [
            mask,
            reversed(mask, length),
            other(mask),
            reversed(other(mask), length),
        ]
    };
    let images: Vec<_> = (0..1 << length)
        .map(|mask| images(mask).map(necklace))
        .collect();
    let rank: Vec<_> = images
        .iter()
        .map(|images| *images.iter().min().unwrap())
        .collect();
    let mut in_order: Vec<_> = (0..rank.len())
        .filter(|mask| mask.count_ones() == size as u32)
        .collect();
    in_order.sort_by_key(|&mask| (rank[mask], images[mask][0], mask));
    (images, rank, in_order)
}

/// The limits on a run of partners, of even columns and of odd columns.
fn limits(n: usize, m: usize, is_searched: bool, is_cut: bool) -> [usize; 3] {
    let from_19 = [
        [64; 2],
        [32; 2],
        [64; 2],
        [32; 2],
        [4, 12],
        [4, 12],
        [1, 4],
        [1, 4],
        [1, 3],
        [1, 2],
    ];
    let partners = from_19[n.clamp(19, 28) - 19][usize::from(is_cut)];
    match (n, m) {
        _ if is_searched => [1, usize::MAX, usize::MAX],
        (..=28, _) => [partners, usize::MAX, if n <= 26 { 512 } else { 256 }],
        (29 | 30, ..=15) => [partners, usize::MAX, 64],
        (29 | 30, ..=19) => [partners, if (n, m) == (29, 16) { 3300 } else { 1300 }, 128],
        (30, _) => [[partners, 128, 64], [partners, 32, 16]][usize::from(m >= 22)],
        (_, ..=19) => [partners, 128, 128],
        (_, ..=21) => [partners, 64, 16],
        _ => [[partners, 16, 8], [partners, 2, 2]][usize::from(m >= 23)],
    }
}

/// Cuts a list into runs. Given a `rank`, long runs begin at the first entry of theirs.
fn runs<'a>(list: &'a [usize], limit: usize, rank: Option<&[usize]>) -> Vec<&'a [usize]> {
    let count = list.len().div_ceil(limit);
    let start = |run: usize| match (
        list.len() * run / count,
        rank.filter(|_| list.len() >= 64 * count),
    ) {
        (at, Some(rank)) if run < count => {
            list.partition_point(|&mask| rank[mask] < rank[list[at]])
        }
        (at, _) => at,
    };
    (0..count)
        .map(|run| &list[start(run)..start(run + 1)])
        .collect()
}

/// The cells in which a `colour` has these `rows` and `odd` columns, and one of some masks of even
/// columns. Each of those comes with its cell's weight.
fn count(n: usize, rows: usize, colour: usize, odd: usize, evens: &[(u16, u16)]) -> Sums {
    let board = (1 << n) - 1;
    let ours = placements(n, rows, colour, lines(odd, 1), 0);
    let theirs = placements(n, board ^ rows, 1 - colour, board & lines(!odd, 1), 0);
    let mut sums = Sums::default();
    for &(even, weight) in evens {
        let even = usize::from(even);
        let ours = ours[slot(lines(even, 0))];
        let theirs = theirs[slot(board & lines(!even, 0))];
        sums.solutions += u128::from(weight) * u128::from(ours) * u128::from(theirs);
    }
    sums
}

/// The number of units of the empty `n` board, and the sum of those `wanted`. They have no balance.
pub fn recount(n: usize, wanted: &BTreeSet<usize>) -> (usize, Sums) {
    let is_odd = n % 2 == 1;
    let mut units = 0;
    let mut tasks = Vec::<Task>::new();
    for m in (n.div_ceil(2)..=n).filter(|&m| (is_odd || m % 2 == 0) && has_room(n, m)) {
        let parity = usize::from(is_odd && m % 2 == 0);
        let length = (n + 1 - parity) / 2;
        let partner_length = (n + parity) / 2;
        let (images, rank, leads) = masks(length, m.div_ceil(2), 2 * m == n);
        let (partner_images, _, all_partners) = masks(partner_length, m / 2, 2 * m == n);
        let is_searched = (26..=29).contains(&n) && 8 * m > 5 * n;
        let is_cut = n >= 23 && 2 * m >= n + 3;
        for &lead in leads.iter().filter(|&&lead| rank[lead] == lead) {
            // The slab's three lists.
            let pairs = |partner: usize| {
                [0, 1, 2, 3].map(|i| (images[lead][i], partner_images[partner][i]))
            };
            let transposing = |of, set: usize| {
                if of == parity {
                    factor(rank[set], lead)
                } else {
                    1
                }
            };
            let by_odd_columns = |set| transposing(1, set) * factor(set, reversed(set, n / 2));
            let not_above: Vec<_> = leads
                .iter()
                .copied()
                .filter(|&mask| rank[mask] <= lead)
                .collect();
            let mut partners = if is_odd {
                all_partners.clone()
            } else {
                not_above.clone()
            };
            let mut sets = [partners.clone(), partners.clone()];
            sets[parity] = not_above;
            partners
                .retain(|&partner| pairs(partner).iter().all(|&pair| pairs(partner)[0] <= pair));
            if is_odd {
                sets[1].retain(|&set| by_odd_columns(set) > 0);
                sets[1].sort_by_key(|&set| 4 - by_odd_columns(set));
            }
            // Its stretches and runs.
            let period = (1..)
                .find(|&steps| rotated(lead, steps, length) == lead)
                .unwrap();
            let rotations = if is_odd { period } else { 2 * period };
            let cuts_before = |step| {
                (1..step)
                    .filter(|step| is_cut && lead >> step & 1 == 1)
                    .count()
            };
            let stretches = if is_searched {
                m.min(rotations)
            } else {
                cuts_before(period) + 1
            };
            let limits = limits(n, m, is_searched, is_cut);
            let [evens, odds] =
                [0, 1].map(|of| runs(&sets[of], limits[1 + of], (!is_odd).then_some(&rank)));
            let partners = runs(&partners, limits[0], None);
            let tiles = partners.len() * evens.len() * odds.len();
            for unit in wanted
                .range(units..units + stretches * tiles)
                .map(|unit| unit - units)
            {
                for &partner in partners[unit / odds.len() / evens.len() % partners.len()] {
                    let pairs = pairs(partner);
                    let mut shapes = Vec::new();
                    for t in 1..=rotations {
                        // A pattern, and the part of the weight that its rows decide.
                        let (rows, colour, step, by_rows) = if is_odd {
                            let partner = lines(rotated(partner, t, partner_length), 1 - parity);
                            let rows = lines(rotated(lead, t, length), parity) | partner;
                            (
                                rows,
                                parity,
                                t,
                                factor((pairs[0], rows), (pairs[1], reversed(rows, n))),
                            )
                        } else {
                            let flipping = if pairs[0] == pairs[1] {
                                2 - 2 * (t % 2)
                            } else {
                                1
                            };
                            let weight = flipping * BTreeSet::from(pairs).len()
                                / (1 + usize::from(2 * m == n));
                            (
                                rotated(lines(lead, 0) | lines(partner, 1), t, n),
                                t % 2,
                                t.div_ceil(2),
                                weight,
                            )
                        };
                        let shape = rows >> rows.trailing_zeros();
                        if by_rows > 0 && shapes.last() != Some(&shape) {
                            shapes.push(shape);
                        }
                        let stretch = if is_searched {
                            shapes.len().max(1) - 1
                        } else {
                            cuts_before(step)
                        };
                        if by_rows == 0 || stretch != unit / tiles {
                            continue;
                        }
                        for &odd in odds[unit % odds.len()] {
                            let weighted = |&even: &usize| {
                                let by_columns = if is_odd {
                                    transposing(0, even) * by_odd_columns(odd)
                                } else {
                                    let ties = [partner, even, odd]
                                        .map(|mask| usize::from(rank[mask] == lead));
                                    [4, 2, 4 - 4 * ties[0], 1][ties.iter().sum::<usize>()]
                                };
                                (even as u16, (by_rows * by_columns) as u16)
                            };
                            let evens = evens[unit / odds.len() % evens.len()];
                            let evens: Vec<_> = evens.iter().map(weighted).collect();
                            tasks.push(Box::new(move || count(n, rows, colour, odd, &evens)));
                        }
                    }
                }
            }
            units += stretches * tiles;
        }
    }
    (units, run(&tasks))
}
