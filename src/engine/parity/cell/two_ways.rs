//! The three things that come in twos. Each has a type of its own, and a container that only it can
//! index, so that none can be taken for another.

use crate::Square;
use std::ops::{Index, IndexMut};

macro_rules! two_ways {
    (
        $(#[$doc:meta])*
        $Name:ident { $First:ident, $Second:ident },
        $By:ident { $first:ident, $second:ident }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $Name {
            $First,
            $Second,
        }

        impl $Name {
            pub const BOTH: [$Name; 2] = [$Name::$First, $Name::$Second];
        }

        #[doc = concat!("A value for each [`", stringify!($Name), "`].")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $By<T> {
            pub $first: T,
            pub $second: T,
        }

        impl<T> $By<T> {
            pub fn from_fn(mut value: impl FnMut($Name) -> T) -> $By<T> {
                $By { $first: value($Name::$First), $second: value($Name::$Second) }
            }
        }

        impl<T> Index<$Name> for $By<T> {
            type Output = T;

            fn index(&self, which: $Name) -> &T {
                match which {
                    $Name::$First => &self.$first,
                    $Name::$Second => &self.$second,
                }
            }
        }

        impl<T> IndexMut<$Name> for $By<T> {
            fn index_mut(&mut self, which: $Name) -> &mut T {
                match which {
                    $Name::$First => &mut self.$first,
                    $Name::$Second => &mut self.$second,
                }
            }
        }
    };
}

two_ways! {
    /// A square is dark if its row plus its column is even.
    Colour { Dark, Light },
    ByColour { dark, light }
}

two_ways! {
    /// Of the number of a row or a column, from 0.
    Parity { Even, Odd },
    ByParity { even, odd }
}

two_ways! {
    /// The colour whose lines a tile names, or the other, which has all the rest. In plan 1 the
    /// named colour is dark in some patterns of a tile and light in others.
    Side { Named, Other },
    BySide { named, other }
}

impl Colour {
    pub fn other(self) -> Colour {
        match self {
            Colour::Dark => Colour::Light,
            Colour::Light => Colour::Dark,
        }
    }

    pub fn of(square: Square) -> Colour {
        match Parity::of(square.row + square.column) {
            Parity::Even => Colour::Dark,
            Parity::Odd => Colour::Light,
        }
    }

    /// The parity of the columns that this colour has in rows of the given one. That is also the
    /// parity of the rows that it has in such columns.
    pub fn across(self, parity: Parity) -> Parity {
        match self {
            Colour::Dark => parity,
            Colour::Light => parity.other(),
        }
    }
}

impl Parity {
    pub fn other(self) -> Parity {
        match self {
            Parity::Even => Parity::Odd,
            Parity::Odd => Parity::Even,
        }
    }

    pub fn of(line: usize) -> Parity {
        if line.is_multiple_of(2) {
            Parity::Even
        } else {
            Parity::Odd
        }
    }

    /// The number of the line that has this `index` among those of this parity.
    #[inline(always)]
    pub fn line(self, index: usize) -> usize {
        2 * index + self as usize
    }
}
