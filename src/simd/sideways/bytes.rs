//! For any back end of four lanes: groups of eight entries, and a byte for each lane.

use super::{Counts, Planes, Sideways, sixteen_planes};
use crate::simd::{Simd, Vector, WordLine, array_of};

#[derive(Clone, Copy)]
pub(crate) struct Bytes<S>(pub S);

impl<S: Simd> Bytes<S> {
    #[inline(always)]
    fn load(self, bytes: [u8; 16]) -> S::Vector {
        let lanes: [u32; 4] = bytemuck::cast(bytes);
        self.0
            .load(&array_of::<_, 4>(|lane| u32::from_le(lanes[lane])), 0)
    }
}

impl<S: Simd> Sideways for Bytes<S> {
    type Lanes = S::Vector;
    const GROUP: usize = 8;
    const ROOM: usize = 255 / 8;

    #[inline(always)]
    fn turn(self, list: &[WordLine], index: usize, planes: &mut Planes) {
        let mut words: [u64; 8] = bytemuck::cast(list[index]);
        for (width, low) in [
            (4, 0x0f0f_0f0f_0f0f_0f0f),
            (2, 0x3333_3333_3333_3333),
            (1, 0x5555_5555_5555_5555),
        ] {
            for pair in 0..4 {
                let at = pair / width * 2 * width + pair % width;
                let swapped = (words[at] >> width ^ words[at + width]) & low;
                (words[at], words[at + width]) =
                    (words[at] ^ swapped << width, words[at + width] ^ swapped);
            }
        }
        planes[0].0 = bytemuck::cast(array_of::<_, 8>(|word| (!words[word]).to_le()));
    }

    #[inline(always)]
    fn in_neither(self, planes: &Planes, first: usize, second: usize) -> S::Vector {
        self.load(*sixteen_planes(planes, first))
            .and(self.load(*sixteen_planes(planes, second)))
    }

    #[inline(always)]
    fn picker(self, sources: [Option<u8>; 16]) -> S::Vector {
        self.load(array_of(|lane| sources[lane].unwrap_or(16)))
    }

    #[inline(always)]
    fn pick(self, lanes: S::Vector, picker: S::Vector) -> S::Vector {
        lanes.look_up(picker)
    }

    #[inline(always)]
    fn add_common(self, sums: S::Vector, a: S::Vector, b: S::Vector) -> S::Vector {
        sums.add(a.and(b).ones_per_byte())
    }

    #[inline(always)]
    fn no_sums(self) -> S::Vector {
        self.0.splat(0)
    }

    #[inline(always)]
    fn add_to(self, counts: &mut Counts, sums: S::Vector, kept: &Counts) {
        let mut lanes = [0; 4];
        sums.store(&mut lanes, 0);
        let sums: [u8; 16] = bytemuck::cast(array_of::<_, 4>(|lane| lanes[lane].to_le()));
        *counts = array_of(|lane| counts[lane].saturating_add(u16::from(sums[lane]) & kept[lane]));
    }
}
