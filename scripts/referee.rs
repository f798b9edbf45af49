//! Recounts one piece of a `parity` checkpoint of an empty board, by textbook backtracking. It
//! shares no code with queencount: it follows docs/parity.md, and the file format in
//! docs/formats.md.
//!
//!     rustc -O scripts/referee.rs && ./referee FILE PIECE
//!
//! It prints the piece's sum, and recounts its balance too if the file has one. It exits with 0 if
//! those are the saved ones, 1 if not, and 2 on bad input.
//!
//! A set of lines is a number, with bit i for line i. A parity or a colour is 0 for even or dark,
//! and 1 for odd or light.

mod referee_plan_1;

use std::collections::BTreeSet;
use std::error::Error;
use std::num::Wrapping;
use std::ops::AddAssign;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

const EVEN_LINES: usize = 0x5555_5555;

/// What some cells hold.
#[derive(Default)]
struct Sums {
    solutions: u128,
    balance: Wrapping<u64>,
}

impl AddAssign for Sums {
    fn add_assign(&mut self, other: Sums) {
        self.solutions += other.solutions;
        self.balance += other.balance;
    }
}

/// One search of each colour, and the sums of the cells that it serves.
type Task<'a> = Box<dyn Fn() -> Sums + Sync + 'a>;

// The search.

/// The lines that hold a queen.
#[derive(Clone, Copy, Default)]
struct Taken {
    columns: usize,
    rising: usize,
    falling: usize,
}

/// Fills `rows`, each given with its allowed columns. It counts the `ways` by the columns that they
/// take of the parity `free`.
fn fill(rows: &[(usize, usize)], taken: Taken, free: usize, ways: &mut [u32]) {
    let (row, allowed) = rows[0];
    let mut open = allowed & !(taken.columns | taken.rising >> row | taken.falling >> (31 - row));
    while open != 0 {
        let queen = open & open.wrapping_neg();
        open ^= queen;
        if rows.len() == 1 {
            ways[slot((taken.columns | queen) >> free)] += 1;
        } else {
            let taken = Taken {
                columns: taken.columns | queen,
                rising: taken.rising | queen << row,
                falling: taken.falling | queen << (31 - row),
            };
            fill(&rows[1..], taken, free, ways);
        }
    }
}

/// A different 16-bit number for each set of even lines. Odd lines are ignored.
fn slot(lines: usize) -> usize {
    (lines & 0x5555) | (lines >> 15 & 0xaaaa)
}

/// A colour's placements in `rows` and in some `fixed` columns, for each set of the columns that
/// have the parity `free`.
fn placements(n: usize, rows: usize, colour: usize, fixed: usize, free: usize) -> Vec<u32> {
    let board = (1 << n) - 1;
    let allowed = |row: usize| {
        if (row + colour) % 2 == free {
            EVEN_LINES << free & board
        } else {
            fixed
        }
    };
    let mut rows: Vec<_> = (0..n)
        .filter(|row| rows >> row & 1 == 1)
        .map(|row| (row, allowed(row)))
        .collect();
    if rows.is_empty() {
        return vec![1];
    }
    // Rows with few choices first, and from the middle out, as that cuts the search short soonest.
    rows.sort_by_key(|&(row, allowed)| (allowed != fixed, (2 * row).abs_diff(n)));
    let mut ways = vec![0; slot(EVEN_LINES & board) + 1];
    fill(&rows, Taken::default(), free, &mut ways);
    ways
}

fn reversed(lines: usize, length: usize) -> usize {
    lines.reverse_bits() >> (64 - length)
}

// "The balance" in docs/parity.md.

fn hash(lines: usize) -> Wrapping<u64> {
    let mix = |x: Wrapping<u64>| {
        let y = x * Wrapping(0x9e37_79b9_7f4a_7c15);
        y ^ (y >> 32)
    };
    mix(mix(Wrapping(lines as u64)))
}

fn slide(n: usize, mut lines: usize, step: usize) -> usize {
    if lines << step < 1 << n {
        return lines << step;
    }
    while lines.trailing_zeros() as usize >= step {
        lines >>= step;
    }
    lines
}

fn balance_factor(n: usize, colour: usize, rows: usize, columns: usize) -> Wrapping<u64> {
    let t = |lines, step| hash(lines) - hash(slide(n, lines, step));
    let u = |lines, step| t(lines, step) + t(reversed(lines, n), step);
    let free_edges = |lines: usize| Wrapping((2 - (lines & 1) - (lines >> (n - 1))) as u64);
    match (n % 2, colour) {
        (0, _) => u(rows, 1) + u(columns, 1),
        (_, 0) => u(rows, 2) + u(columns, 2),
        _ => {
            u(rows, 2)
                + u(columns, 2)
                + u(rows, 1) * free_edges(columns)
                + u(columns, 1) * free_edges(rows)
        }
    }
}

// "Units, plan 2" in docs/parity.md.

/// 2 if the left side is less, 1 if they are equal, and else 0.
fn factor<T: Ord>(left: T, right: T) -> usize {
    usize::from(left < right) + usize::from(left <= right)
}

fn has_room(n: usize, m: usize) -> bool {
    3 * (0..m).map(|i| (n - 1 - i / 2 * 2).pow(2)).sum::<usize>() >= 2 * m * (m * m - 1)
}

/// The codes of one board.
struct Codes {
    n: usize,
    /// For each parity, the lines that each code names.
    lines: [Vec<usize>; 2],
    /// The code of each set of even lines, at its slot.
    of_even_lines: Vec<usize>,
}

/// The four codes of dark's lines: L, P, E and O.
#[derive(Clone, Copy)]
struct Cell {
    lead: usize,
    odd_rows: usize,
    even_columns: usize,
    odd_columns: usize,
}

impl Codes {
    fn new(n: usize) -> Codes {
        let lines = [0, 1].map(|parity| {
            let from_the_edges = (0..n).map(|i| if i % 2 == 0 { i / 2 } else { n - 1 - i / 2 });
            let order: Vec<_> = from_the_edges.filter(|line| line % 2 == parity).collect();
            let named = |code: usize| {
                (0..order.len())
                    .map(|bit| (code >> bit & 1) << order[bit])
                    .sum()
            };
            (0..1 << order.len()).map(named).collect::<Vec<usize>>()
        });
        let mut of_even_lines = vec![0; 1 << 16];
        for (code, &named) in lines[0].iter().enumerate() {
            of_even_lines[slot(named)] = code;
        }
        Codes {
            n,
            lines,
            of_even_lines,
        }
    }

    fn of_size(&self, parity: usize, size: usize) -> Vec<usize> {
        let all = 0..self.lines[parity].len();
        all.filter(|code| code.count_ones() as usize == size)
            .collect()
    }

    fn rank(&self, code: usize) -> usize {
        let is_balanced = 4 * code.count_ones() as usize == self.n;
        let complement = code ^ (self.lines[0].len() - 1);
        if is_balanced {
            code.min(complement)
        } else {
            code
        }
    }

    /// On an odd board: the factor from comparing a code of even lines with that of their reversal.
    fn by_reversal(&self, code: usize) -> usize {
        factor(
            code,
            self.of_even_lines[slot(reversed(self.lines[0][code], self.n))],
        )
    }

    fn weight(&self, cell: Cell) -> usize {
        let Cell {
            lead,
            odd_rows,
            even_columns,
            odd_columns,
        } = cell;
        if self.n % 2 == 1 {
            return self.by_reversal(lead)
                * self.by_reversal(even_columns)
                * factor(even_columns, lead);
        }
        match [odd_rows, even_columns, odd_columns].map(|code| self.rank(code) == lead) {
            [false, false, false] | [false, true, true] => 8,
            [true, true, false] | [true, false, true] => 0,
            [true, true, true] => 2,
            _ => 4,
        }
    }

    /// The cells that have these three codes, and any of some `odd_rows`. It searches the
    /// transposed board, so that one search of each colour serves them all.
    fn count(
        &self,
        lead: usize,
        odd_rows: &[usize],
        even_columns: usize,
        odd_columns: usize,
    ) -> Sums {
        let n = self.n;
        let board = (1 << n) - 1;
        let even_rows = self.lines[0][lead];
        let columns = self.lines[0][even_columns] | self.lines[1][odd_columns];
        let dark_ways = placements(n, columns, 0, even_rows, 1);
        let light_ways = placements(n, board ^ columns, 1, board & EVEN_LINES ^ even_rows, 1);
        let mut sums = Sums::default();
        for &odd_rows in odd_rows {
            let weight = self.weight(Cell {
                lead,
                odd_rows,
                even_columns,
                odd_columns,
            }) as u64;
            let rows = even_rows | self.lines[1][odd_rows];
            let dark = u64::from(dark_ways[slot(rows >> 1)]);
            let light = u64::from(light_ways[slot((board ^ rows) >> 1)]);
            sums.solutions += u128::from(weight * dark) * u128::from(light);
            sums.balance += Wrapping(weight * dark) * balance_factor(n, 0, rows, columns);
            sums.balance +=
                Wrapping(weight * light) * balance_factor(n, 1, board ^ rows, board ^ columns);
        }
        sums
    }
}

fn blocks(codes: &[usize], bits: usize) -> Vec<&[usize]> {
    codes.chunk_by(|a, b| a >> bits == b >> bits).collect()
}

/// The number of units of the empty `n` board under plan 2, and the sums of those `wanted`.
fn recount(n: usize, wanted: &BTreeSet<usize>) -> (usize, Sums) {
    let codes = &Codes::new(n);
    let is_odd = n % 2 == 1;
    let mut units = 0;
    let mut tasks = Vec::<Task>::new();
    for a in n % 2..=n.div_ceil(2) {
        let dark = 2 * a - n % 2;
        if !has_room(n, dark.max(n - dark)) || (!is_odd && 2 * dark < n) {
            continue;
        }
        let mut bits = match n {
            ..=28 => [10, 14],
            29 | 30 => [9, 12],
            _ => [8, 10],
        };
        if 2 * dark < n {
            bits.reverse();
        }
        let mut evens = codes.of_size(0, a);
        evens.retain(|&code| !is_odd || codes.by_reversal(code) > 0);
        for &lead in evens.iter().filter(|&&lead| codes.rank(lead) == lead) {
            let mut evens = evens.clone();
            evens.retain(|&code| codes.rank(code) <= lead);
            // The same codes are taken for P as for O.
            let odds = if is_odd {
                codes.of_size(1, a - 1)
            } else {
                evens.clone()
            };
            let even_blocks = blocks(&evens, bits[0]);
            let odd_blocks = blocks(&odds, bits[1]);
            let its_units = even_blocks.len() * odd_blocks.len();
            for unit in wanted.range(units..units + its_units) {
                let odd_rows = Arc::new(odds.clone());
                for &even in even_blocks[(unit - units) / odd_blocks.len()] {
                    for &odd in odd_blocks[(unit - units) % odd_blocks.len()] {
                        let odd_rows = odd_rows.clone();
                        tasks.push(Box::new(move || codes.count(lead, &odd_rows, even, odd)));
                    }
                }
            }
            units += its_units;
        }
    }
    (units, run(&tasks))
}

/// Adds up the `tasks`, on one thread for each CPU. It tells of its progress now and then.
fn run(tasks: &[Task]) -> Sums {
    let started = Instant::now();
    let next = AtomicUsize::new(0);
    let finished = AtomicUsize::new(0);
    let total = Mutex::new(Sums::default());
    let next_report = Mutex::new(Duration::from_secs(2));
    let work = || {
        while let Some(task) = tasks.get(next.fetch_add(1, Relaxed)) {
            let sums = task();
            *total.lock().unwrap() += sums;
            let share = (finished.fetch_add(1, Relaxed) + 1) as f64 / tasks.len() as f64;
            let elapsed = started.elapsed();
            let mut next_report = next_report.lock().unwrap();
            if elapsed >= *next_report {
                *next_report = elapsed + elapsed.min(Duration::from_secs(30));
                let left = elapsed.as_secs_f64() * (1.0 - share) / share;
                eprintln!("{:.1}% done, about {left:.0} s to go", 100.0 * share);
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    total.into_inner().unwrap()
}

// docs/formats.md.

struct Checkpoint<'a> {
    path: &'a str,
    text: String,
}

impl Checkpoint<'_> {
    fn field(&self, name: &str) -> Result<&str, String> {
        let mut lines = self.text.lines();
        let value = lines.find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(' '));
        value.ok_or(format!("{} has no line \"{name} ...\"", self.path))
    }

    /// The units of a `piece`, from 1, in a count that has so many `units`.
    fn units_of(&self, piece: usize, units: usize) -> Result<BTreeSet<usize>, Box<dyn Error>> {
        let (index, shards) = self
            .field("shard")?
            .split_once('/')
            .ok_or("a shard is written I/K")?;
        let index: usize = index.parse()?;
        let shards: usize = shards.parse()?;
        if self.field("units")? != units.to_string() || !(1..=shards).contains(&index) {
            return Err(format!("{} does not hold a shard of {units} units", self.path).into());
        }
        let first = units * (index - 1) / shards;
        let len = units * index / shards - first;
        let end_of = |piece| first + piece * len / len.clamp(1, 1024);
        let positions = end_of(piece - 1)..end_of(piece);

        // Its sum is saved as 0 until then, which may be right by chance.
        let runs = self.field("pending")?.split(' ');
        let mut pending = runs.filter_map(|run| run.split_once("..")?.0.parse().ok());
        if positions.end > self.field("next")?.parse()?
            || pending.any(|start| positions.contains(&start))
        {
            return Err(format!("piece {piece} has not been counted yet").into());
        }
        let mut step = (units as u128 * 1_134_903_170 / 1_836_311_903) as usize;
        while common_factor(step, units) != 1 {
            step += 1;
        }
        Ok(positions
            .map(|position| (position as u128 * step as u128 % units as u128) as usize)
            .collect())
    }
}

fn common_factor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { common_factor(b, a % b) }
}

fn agrees(arguments: &[String]) -> Result<bool, Box<dyn Error>> {
    let [_, path, piece] = arguments else {
        return Err("usage: referee FILE PIECE".into());
    };
    let text = std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?;
    let file = Checkpoint { path, text };
    let n: usize = file.field("n")?.parse()?;
    let mut saved = file.field(&format!("piece {piece}"))?.split(' ');
    let saved_sum: u128 = saved.next().unwrap_or_default().parse()?;
    let saved_balance: Option<u64> = saved.next().map(str::parse).transpose()?;

    let kind = [
        file.field("engine")?,
        file.field("queens")?,
        file.field("blocked")?,
    ];
    let is_suitable = kind == ["parity", "none", "none"] && (2..=32).contains(&n);
    let recount = match file.field("plan")? {
        "1" if is_suitable => referee_plan_1::recount,
        "2" if is_suitable => recount,
        _ => {
            let takes = "only plans 1 and 2 of parity, on an empty board with n from 2 to 32";
            return Err(format!("the referee takes {takes}").into());
        }
    };
    let (units, _) = recount(n, &BTreeSet::new());
    let (_, sums) = recount(n, &file.units_of(piece.parse()?, units)?);

    println!("{}", sums.solutions);
    if sums.solutions != saved_sum {
        eprintln!("the file has {saved_sum} for this piece");
    }
    let balance = sums.balance.0;
    match saved_balance {
        Some(saved) if saved == balance => eprintln!("its balance is {balance}, as saved"),
        Some(saved) => eprintln!("its balance is {balance}, but the file has {saved}"),
        None => {}
    }
    Ok(sums.solutions == saved_sum && saved_balance.is_none_or(|saved| saved == balance))
}

fn main() -> ExitCode {
    match agrees(&std::env::args().collect::<Vec<_>>()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
