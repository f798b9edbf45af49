//! Pictures of boards and search trees. Queens are drawn as shapes, so no chess font is needed.

use super::grid::Mark;
use queencount::{Event, Square};

const CELL: usize = 32;
const MARGIN: usize = 28;
const RED: &str = "#c0392b";

/// A crown, in a square of `CELL`.
const QUEEN: &str = "M7 23 4 10l7 7 5-12 5 12 7-7-3 13zM7 25h18v3H7z";

pub fn check_room(count: usize, most: usize, things: &str) -> anyhow::Result<()> {
    anyhow::ensure!(
        count <= most,
        "one picture holds at most {most} {things}; add --limit {most} or less"
    );
    Ok(())
}

fn document(width: usize, height: usize, body: &str) -> String {
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" text-anchor="middle">
<rect width="100%" height="100%" fill="#fff"/>
{body}</svg>
"##
    )
}

/// `words` are ours, never a user's, so they need no escaping.
fn label(x: usize, y: usize, attributes: &str, words: impl std::fmt::Display) -> String {
    format!("<text x=\"{x}\" y=\"{y}\" {attributes}>{words}</text>\n")
}

fn cross(x: usize, y: usize) -> String {
    format!("<path d=\"M{x} {y}m-5-5 10 10m0-10-10 10\" stroke=\"{RED}\" stroke-width=\"2\"/>\n")
}

/// A sheet with one `n` board for each caption.
pub fn boards(n: usize, captions: &[String], mark: impl Fn(usize, Square) -> Mark) -> String {
    let side = n * CELL;
    let width = side.max(4 * CELL) + MARGIN + 12;
    let height = side + 2 * MARGIN + 8;
    let across = captions.len().clamp(1, (1200 / width).max(1));
    let mut body = format!(
        r##"<defs><pattern id="squares" width="{0}" height="{0}" patternUnits="userSpaceOnUse"><path d="M0 0h{0}v{0}H0z" fill="#f0d9b5"/><path d="M{CELL} 0h{CELL}v{CELL}H0v{CELL}h{CELL}z" fill="#d2ab7e"/></pattern></defs>
"##,
        2 * CELL
    );
    for (index, caption) in captions.iter().enumerate() {
        let left = index % across * width + MARGIN;
        let top = index / across * height + MARGIN;
        body += &format!("<g transform=\"translate({left} {top})\">\n");
        body += &format!(
            "<rect width=\"{side}\" height=\"{side}\" fill=\"url(#squares)\" stroke=\"#555\"/>\n"
        );
        for line in 0..n {
            body += &label(
                line * CELL + CELL / 2,
                0,
                r##"dy="-6" fill="#666""##,
                line + 1,
            );
            body += &label(
                0,
                line * CELL + CELL / 2,
                r##"dx="-13" dy="5" fill="#666""##,
                line + 1,
            );
        }
        for square in (0..n * n).map(|cell| Square::new(cell / n, cell % n)) {
            let x = square.column * CELL;
            let y = square.row * CELL;
            let queen = |colour| {
                format!(
                    "<path transform=\"translate({x} {y})\" d=\"{QUEEN}\" fill=\"{colour}\"/>\n"
                )
            };
            body += &match mark(index, square) {
                Mark::Open => continue,
                Mark::Queen => queen("#1b1b1b"),
                Mark::Attacker => queen(RED),
                Mark::Attacked | Mark::Tried => cross(x + CELL / 2, y + CELL / 2),
                Mark::Blocked => {
                    format!(
                        "<rect x=\"{x}\" y=\"{y}\" width=\"{CELL}\" height=\"{CELL}\" \
                         fill=\"#555\"/>\n"
                    )
                }
            };
        }
        body += &(label(side.max(4 * CELL) / 2, side + 20, "", caption) + "</g>\n");
    }
    document(
        across * width,
        captions.len().div_ceil(across).max(1) * height,
        &body,
    )
}

/// One try of a search, as a node of its tree.
#[derive(Default)]
struct Try {
    parent: usize,
    depth: usize,
    column: usize,
    attacker: Option<Square>,
    is_blocked: bool,
    leads_to_solution: bool,
    /// The leaves below it, as positions from the left.
    leaves: std::ops::Range<usize>,
}

fn tree(events: impl Iterator<Item = Event>) -> Vec<Try> {
    let mut nodes = vec![Try::default()];
    let mut path = vec![0];
    for event in events {
        let (square, attacker) = match event {
            Event::Place(square) | Event::Blocked(square) => (square, None),
            Event::Clash { square, attacker } => (square, Some(attacker)),
            Event::Solution(_) => {
                path.iter()
                    .for_each(|&node| nodes[node].leads_to_solution = true);
                continue;
            }
            _ => continue,
        };
        path.truncate(square.row + 1);
        // A first child takes over its parent's position.
        let is_first_child = path[square.row] + 1 == nodes.len();
        let leaf = nodes[0]
            .leaves
            .end
            .saturating_sub(usize::from(is_first_child));
        path.iter()
            .for_each(|&node| nodes[node].leaves.end = leaf + 1);
        let parent = path[square.row];
        let depth = square.row + 1;
        let column = square.column;
        path.push(nodes.len());
        let is_blocked = matches!(event, Event::Blocked(_));
        let leaves = leaf..leaf + 1;
        nodes.push(Try {
            parent,
            depth,
            column,
            attacker,
            is_blocked,
            leads_to_solution: false,
            leaves,
        });
    }
    nodes
}

/// The tree of a search: every try, in order from left to right.
pub fn search_tree(n: usize, events: impl Iterator<Item = Event>) -> String {
    const LEAF: usize = 22;
    const LEVEL: usize = 64;
    const LEFT: usize = 60;
    let nodes = tree(events);
    let at = |node: &Try| {
        (
            LEFT + (node.leaves.start + node.leaves.end) * LEAF / 2,
            MARGIN + node.depth * LEVEL,
        )
    };
    let mut edges = String::new();
    let mut marks = String::new();
    for node in &nodes {
        let (x, y) = at(node);
        let (from_x, from_y) = at(&nodes[node.parent]);
        let (colour, width) = match node {
            Try {
                attacker: Some(_), ..
            }
            | Try {
                is_blocked: true, ..
            } => ("#e5b8b3", 1),
            Try {
                leads_to_solution: true,
                ..
            } => ("#1e8449", 3),
            _ => ("#34495e", 1),
        };
        edges += &format!(
            "<path d=\"M{from_x} {from_y}L{x} {y}\" stroke=\"{colour}\" \
             stroke-width=\"{width}\"/>\n"
        );
        if let Some(attacker) = node.attacker {
            marks += &(cross(x, y)
                + &label(
                    x,
                    y + 19,
                    &format!("font-size=\"9\" fill=\"{RED}\""),
                    attacker.row + 1,
                ));
        } else if node.is_blocked {
            marks += &label(x, y + 9, r##"fill="#666""##, '#');
        } else {
            marks += &format!("<circle cx=\"{x}\" cy=\"{y}\" r=\"10\" fill=\"{colour}\"/>\n");
            marks.extend(
                (node.depth > 0).then(|| label(x, y + 5, r##"fill="#fff""##, node.column + 1)),
            );
        }
    }
    for row in 1..=n {
        marks += &label(
            LEFT / 2,
            MARGIN + row * LEVEL + 5,
            r##"fill="#666""##,
            format!("row {row}"),
        );
    }
    let width = (LEFT + nodes[0].leaves.end * LEAF + 12).max(800);
    let height = MARGIN + (n + 1) * LEVEL;
    let legend = "Circle: a queen placed in that column. Cross: a clash with the queen in the row \
        given. Green: the way to a solution.";
    marks += &label(
        LEFT,
        height - 12,
        r#"text-anchor="start" font-size="12""#,
        legend,
    );
    document(width, height, &(edges + &marks))
}
