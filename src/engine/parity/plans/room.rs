//! Both plans leave out the cells in which one colour has more queens than can fit.

/// Whether an `n` board has room for this many queens of one colour.
///
/// Their diagonals are at least two apart each way, so the variances of their rows and of their
/// columns add up to (queens^2 - 1) / 3 or more. Even the outermost lines may fall short of that.
pub fn has_room(n: usize, queens: usize) -> bool {
    let spread: usize = (0..queens)
        .map(|queen| (n - 1 - queen / 2 * 2).pow(2))
        .sum();
    3 * spread + 2 * queens >= 2 * queens.pow(3)
}

/// Whether it has room for both colours, if so many queens are `dark`.
pub fn has_room_for_both(n: usize, dark: usize) -> bool {
    has_room(n, dark.max(n - dark))
}
