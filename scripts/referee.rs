//! Recounts one piece of a `parity` checkpoint of an empty board, by textbook backtracking. It shares no
//! code with queencount: it follows docs/parity.md, and the file format in docs/formats.md.
//!
//!     rustc -O scripts/referee.rs && ./referee FILE PIECE
//!
//! It prints the piece's sum, and exits with 0 if that is the saved one, 1 if not, and 2 on bad input.

mod referee_plan_1;

use std::{collections::BTreeSet, error::Error, process::ExitCode, thread};

/// Fills `rows`, each given with its allowed columns, and counts the ways by the columns of parity `free`.
fn fill(
    rows: &[(usize, usize)],
    [columns, rising, falling]: [usize; 3],
    free: usize,
    ways: &mut [u32],
) {
    let (row, allowed) = rows[0];
    let mut open = allowed & !(columns | rising >> row | falling >> (31 - row));
    while open != 0 {
        let queen = open & open.wrapping_neg();
        open ^= queen;
        if rows.len() == 1 {
            ways[slot((columns | queen) >> free)] += 1;
        } else {
            fill(
                &rows[1..],
                [
                    columns | queen,
                    rising | queen << row,
                    falling | queen << (31 - row),
                ],
                free,
                ways,
            );
        }
    }
}

/// A different 16-bit number for each set of even columns.
fn slot(columns: usize) -> usize {
    (columns & 0x5555) | (columns >> 15 & 0xaaaa)
}

/// A colour's placements in `rows` and in some `fixed` columns, for each set of those of the parity `free`.
fn placements(n: usize, rows: usize, colour: usize, fixed: usize, free: usize) -> Vec<u32> {
    let board = (1 << n) - 1;
    let allowed = |row: usize| {
        if (row + colour) % 2 == free {
            0x5555_5555 << free & board
        } else {
            fixed
        }
    };
    let mut rows: Vec<_> = (0..n)
        .filter(|row| rows >> row & 1 == 1)
        .map(|row| (row, allowed(row)))
        .collect();
    // Rows with few choices first, and from the middle out, as that cuts the search short soonest.
    rows.sort_by_key(|&(row, allowed)| (allowed != fixed, (2 * row).abs_diff(n)));
    let mut ways = vec![0; slot(0x5555_5555 & board) + 1];
    if rows.is_empty() {
        return vec![1];
    }
    fill(&rows, [0; 3], free, &mut ways);
    ways
}

fn reversed(mask: usize, length: usize) -> usize {
    mask.reverse_bits() >> (64 - length)
}

/// 2 if the left side is less, 1 if they are equal, and else 0.
fn factor<T: Ord>(left: T, right: T) -> usize {
    usize::from(left < right) + usize::from(left <= right)
}

fn has_room(n: usize, m: usize) -> bool {
    3 * (0..m).map(|i| (n - 1 - i / 2 * 2).pow(2)).sum::<usize>() >= 2 * m * (m * m - 1)
}

/// The number of units of the empty `n` board under plan 2, and the sum of those `wanted`.
fn recount(n: usize, wanted: &BTreeSet<usize>) -> (usize, u128) {
    let is_odd = n % 2 == 1;
    let board = (1 << n) - 1;
    let mut units = 0;
    let mut sum = 0;
    // For even lines and for odd ones: the lines of the board that each mask names.
    let lines = [0, 1].map(|parity| {
        let from_the_edges = (0..n).map(|i| if i % 2 == 0 { i / 2 } else { n - 1 - i / 2 });
        let order: Vec<_> = from_the_edges.filter(|line| line % 2 == parity).collect();
        let named = |mask: usize| {
            (0..order.len())
                .map(|bit| (mask >> bit & 1) << order[bit])
                .sum::<usize>()
        };
        (0..1 << order.len()).map(named).collect::<Vec<_>>()
    });
    let mut mask_of = vec![0; 1 << 16];
    (0..)
        .zip(&lines[0])
        .for_each(|(mask, &lines)| mask_of[slot(lines)] = mask);
    let by_mirror = |mask: usize| factor(mask, mask_of[slot(reversed(lines[0][mask], n))]);

    for a in n % 2..=n.div_ceil(2) {
        let dark = 2 * a - n % 2;
        if !has_room(n, dark.max(n - dark)) || (!is_odd && 2 * dark < n) {
            continue;
        }
        let rank = |mask: usize| {
            if 2 * dark == n {
                mask.min(mask ^ (lines[0].len() - 1))
            } else {
                mask
            }
        };
        let masks = |parity: usize, size| {
            (0..lines[parity].len()).filter(move |mask| mask.count_ones() == size as u32)
        };
        let evens: Vec<_> = masks(0, a)
            .filter(|&mask| !is_odd || by_mirror(mask) > 0)
            .collect();
        for &lead in evens.iter().filter(|&&lead| rank(lead) == lead) {
            let evens: Vec<_> = evens
                .iter()
                .copied()
                .filter(|&mask| rank(mask) <= lead)
                .collect();
            let odds = if is_odd {
                masks(1, a - 1).collect()
            } else {
                evens.clone()
            };
            let [wide, narrow] = [[14, 10], [12, 9], [10, 8]][n.saturating_sub(27) / 2];
            let [even_bits, odd_bits] = if 2 * dark >= n {
                [narrow, wide]
            } else {
                [wide, narrow]
            };
            let [even_blocks, odd_blocks] =
                [(&evens, even_bits), (&odds, odd_bits)].map(|(list, bits)| {
                    list.chunk_by(|a, b| a >> bits == b >> bits)
                        .collect::<Vec<_>>()
                });
            let weight = |partner: usize, even: usize, odd: usize| {
                let ties = [partner, even, odd].map(|mask| usize::from(rank(mask) == lead));
                match is_odd {
                    true => by_mirror(lead) * by_mirror(even) * factor(even, lead),
                    false => [8, 4, 8 - 8 * ties[0], 2][ties.iter().sum::<usize>()],
                }
            };
            // On the transposed board, so that one search serves every partner.
            let count = |even: usize, odd: usize| -> u128 {
                let columns = lines[0][even] | lines[1][odd];
                let dark = placements(n, columns, 0, lines[0][lead], 1);
                let light = placements(
                    n,
                    board ^ columns,
                    1,
                    board & 0x5555_5555 ^ lines[0][lead],
                    1,
                );
                let cell = |&partner: &usize| {
                    let [ours, theirs] =
                        [lines[1][partner], board & !lines[1][partner]].map(|rows| slot(rows >> 1));
                    weight(partner, even, odd) as u128 * dark[ours] as u128 * light[theirs] as u128
                };
                odds.iter().map(cell).sum()
            };
            let its_units = even_blocks.len() * odd_blocks.len();
            for unit in wanted
                .range(units..units + its_units)
                .map(|unit| unit - units)
            {
                let evens = even_blocks[unit / odd_blocks.len()];
                let odds = odd_blocks[unit % odd_blocks.len()];
                sum += thread::scope(|scope| {
                    let with = |&even| {
                        scope.spawn(move || odds.iter().map(|&odd| count(even, odd)).sum::<u128>())
                    };
                    evens
                        .iter()
                        .map(with)
                        .collect::<Vec<_>>()
                        .into_iter()
                        .map(|thread| thread.join().unwrap())
                        .sum::<u128>()
                });
            }
            units += its_units;
        }
    }
    (units, sum)
}

fn common_factor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { common_factor(b, a % b) }
}

fn agrees(arguments: &[String]) -> Result<bool, Box<dyn Error>> {
    let [_, path, piece] = arguments else {
        return Err("usage: referee FILE PIECE".into());
    };
    let text = std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?;
    let field = |name: &str| {
        let value = text
            .lines()
            .find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(' '));
        value.ok_or(format!("{path} has no line \"{name} ...\""))
    };
    let n: usize = field("n")?.parse()?;
    let saved: u128 = field(&format!("piece {piece}"))?.parse()?;
    let kind = [field("engine")?, field("queens")?, field("blocked")?];
    let recount = match field("plan")? {
        "1" if kind == ["parity", "none", "none"] && (2..=32).contains(&n) => {
            referee_plan_1::recount
        }
        "2" if kind == ["parity", "none", "none"] && (2..=32).contains(&n) => recount,
        _ => {
            return Err(
                "the referee takes only plans 1 and 2 of parity, on an empty board with n from 2 to 32"
                    .into(),
            );
        }
    };
    let units = recount(n, &BTreeSet::new()).0;
    let (index, shards) = field("shard")?
        .split_once('/')
        .ok_or("a shard is written I/K")?;
    let index: usize = index.parse()?;
    let shards: usize = shards.parse()?;
    let piece: usize = piece.parse()?;
    if field("units")? != units.to_string() || !(1..=shards).contains(&index) {
        return Err(format!("{path} does not hold a shard of {units} units").into());
    }
    let first = units * (index - 1) / shards;
    let end = units * index / shards;
    let end_of = |piece| first + piece * (end - first) / (end - first).clamp(1, 1024);
    // Its sum is saved as 0 until then, which may be right by chance.
    let mut pending = field("pending")?
        .split(' ')
        .filter_map(|run| run.split_once("..")?.0.parse().ok());
    let positions = end_of(piece - 1)..end_of(piece);
    if positions.end > field("next")?.parse()? || pending.any(|start| positions.contains(&start)) {
        return Err(format!("piece {piece} has not been counted yet").into());
    }
    let golden = (units as u128 * 1_134_903_170 / 1_836_311_903) as usize;
    let stride = (golden..)
        .find(|&stride| common_factor(stride, units) == 1)
        .unwrap() as u128;
    let wanted = positions.map(|position| position as u128 * stride % units as u128);
    let sum = recount(n, &wanted.map(|unit| unit as usize).collect()).1;
    println!("{sum}");
    if sum != saved {
        eprintln!("the file has {saved} for this piece");
    }
    Ok(sum == saved)
}

fn main() -> ExitCode {
    let outcome = agrees(&std::env::args().collect::<Vec<_>>());
    outcome
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(2, |agrees| u8::from(!agrees))
        .into()
}
