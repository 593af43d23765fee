//! Counting the pairs of ℓ-mers at each distance, for one sequence against 256 others at once, a bit for each.
//!
//! Along a diagonal, the matches of the ℓ-mers at (i + 1, j + 1) are those at (i, j), with the letters that enter and
//! without those that leave. Each bit of that number has a register. The counts are whole, so their order changes no bit.

use pulp::Simd;

use super::MismatchKernel;
use super::sliced::{Bits, LANES, Sliced, Tally};
use crate::data::{UNKNOWN, strands};
use crate::numeric::lanes::{Real, with_simd};
use crate::system::cancel;

pub struct PackedMatches {
    kernel: MismatchKernel,
    groups: Vec<Group>,
}

struct Group {
    /// For each position and letter, the lanes that have it there. There is one position more than the ℓ-mers need.
    lanes: Vec<Bits>,
    /// For each position, the lanes whose ℓ-mer from there is whole and known.
    whole: Vec<Bits>,
}

/// The pairs in each lane, by their surplus: how many more matches they have than those at the greatest distance.
struct Counts {
    /// Those with a surplus of at least 0, and of at least 1. Nearly all pairs that count have no more.
    at_least: [Tally; 2],
    /// Those with a surplus of 2, 3 and so on, which are counted one by one.
    rare: Vec<[u32; LANES]>,
}

/// Which ℓ-mers meet.
#[derive(Clone, Copy)]
enum Diagonals {
    All,
    /// The lanes are shifts of one sequence, so one pass along them covers 256 of its diagonals.
    OfShifts {
        period: usize,
    },
}

impl PackedMatches {
    pub fn pack(kernel: &MismatchKernel, sequences: &[&[u8]]) -> Self {
        Self { kernel: kernel.clone(), groups: sequences.chunks(LANES).map(|few| Group::pack(kernel, few)).collect() }
    }

    /// Fills `out` with the product of `sequence` and each packed one.
    pub fn products<T: Real>(&self, sequence: &[u8], out: &mut [T]) {
        for (group, out) in self.groups.iter().zip(out.chunks_mut(LANES)) {
            let counts = group.counts(&self.kernel, sequence, Diagonals::All);
            for (lane, out) in out.iter_mut().enumerate() {
                *out = T::of(self.kernel.worth(counts.iter().map(|counts| counts[lane])));
            }
        }
    }
}

impl MismatchKernel {
    /// S(a, b).
    pub fn product(&self, a: &[u8], b: &[u8]) -> f64 {
        let period = (b.len() + 1).next_multiple_of(LANES);
        let shifts = Group::of_shifts(self, b, period, a.len());
        self.worth(shifts.counts(self, a, Diagonals::OfShifts { period }).iter().map(|counts| counts.iter().sum()))
    }

    /// Of so many pairs at each distance.
    fn worth(&self, counts: impl Iterator<Item = u32>) -> f64 {
        counts.zip(&self.coefficients).map(|(count, c)| c * f64::from(count)).sum()
    }

    /// Visits where each of a sequence's ℓ-mers starts, but for those with an unknown letter.
    fn each_start(&self, sequence: &[u8], mut visit: impl FnMut(usize)) {
        let mut known = 0;
        for (position, &code) in sequence.iter().enumerate() {
            known = if code == UNKNOWN { 0 } else { known + 1 };
            if known >= self.length {
                visit(position + 1 - self.length);
            }
        }
    }
}

impl Counts {
    /// The pairs at each distance, from 0 to `reach`.
    fn by_distance(self, reach: usize) -> Vec<[u32; LANES]> {
        let [all, near] = self.at_least.map(Tally::finish);
        let at_reach = std::array::from_fn(|lane| all[lane] - near[lane]);
        let inside = std::array::from_fn(|lane| near[lane] - self.rare.iter().map(|rare| rare[lane]).sum::<u32>());
        let mut by_surplus = [vec![at_reach, inside], self.rare].concat();
        by_surplus.truncate(reach + 1);
        by_surplus.reverse();
        by_surplus
    }
}

/// Out of line, so that the loop around it keeps its registers.
#[cold]
#[inline(never)]
fn add_rare<const BITS: usize>(rare: &mut [[u32; LANES]], matches: Sliced<BITS>) {
    matches.0[BITS - 1].each_lane(|lane| rare[Bits::number_in(&matches.0[..BITS - 1], lane) - 2][lane] += 1);
}

fn known_letters(sequence: &[u8]) -> impl Iterator<Item = (usize, usize)> {
    sequence.iter().enumerate().filter(|(_, code)| **code != UNKNOWN).map(|(position, &code)| (position, code.into()))
}

impl Group {
    fn pack(kernel: &MismatchKernel, sequences: &[&[u8]]) -> Self {
        let longest = sequences.iter().map(|sequence| sequence.len()).max().unwrap_or(0);
        let mut lanes = vec![Bits::NONE; kernel.letters() * (longest + 1)];
        let mut whole = vec![Bits::NONE; (longest + 1).saturating_sub(kernel.length)];
        for (lane, sequence) in sequences.iter().enumerate() {
            known_letters(sequence).for_each(|(position, code)| lanes[kernel.letters() * position + code].set(lane));
            kernel.each_start(sequence, |position| whole[position].set(lane));
        }
        Self { lanes, whole }
    }

    /// Lane k has `sequence` from its letter k on, round a circle of `period` letters, for long enough to meet `letters`.
    fn of_shifts(kernel: &MismatchKernel, sequence: &[u8], period: usize, letters: usize) -> Self {
        let positions = period - LANES + letters + 1;
        let empty = vec![0u64; (positions + LANES) / 64 + 2];
        let mark = |words: &mut [u64], position: usize| {
            (position..positions + LANES).step_by(period).for_each(|place| words[place / 64] |= 1 << (place % 64));
        };
        let mut of_letters = vec![empty.clone(); kernel.letters()];
        let mut of_starts = empty;
        known_letters(sequence).for_each(|(position, code)| mark(&mut of_letters[code], position));
        kernel.each_start(sequence, |position| mark(&mut of_starts, position));

        let mut lanes = Vec::with_capacity(kernel.letters() * positions);
        for position in 0..positions {
            lanes.extend(of_letters.iter().map(|words| Bits::from_bit(words, position)));
        }
        let windows = positions.saturating_sub(kernel.length);
        Self { lanes, whole: (0..windows).map(|position| Bits::from_bit(&of_starts, position)).collect() }
    }

    /// For each distance, the pairs in each lane.
    fn counts(&self, kernel: &MismatchKernel, sequence: &[u8], diagonals: Diagonals) -> Vec<[u32; LANES]> {
        let at_least = [(); 2].map(|()| Tally::new(sequence.len()));
        let mut counts = Counts { at_least, rare: vec![[0; LANES]; kernel.reach().saturating_sub(1)] };
        for strand in strands(sequence, kernel.revcomp) {
            for known in strand.split(|&code| code == UNKNOWN).filter(|known| known.len() >= kernel.length) {
                // The last slide of a diagonal takes in one more letter, which is never counted.
                let letters = known.iter().chain(&[0]).enumerate();
                let places: Vec<usize> = letters.map(|(i, &code)| kernel.letters() * i + usize::from(code)).collect();
                match (kernel.length - kernel.reach()).max(kernel.reach() + 1) {
                    ..=8 => with_simd!(|simd| self.count::<_, 4>(simd, kernel, &places, diagonals, &mut counts)),
                    9..=16 => with_simd!(|simd| self.count::<_, 5>(simd, kernel, &places, diagonals, &mut counts)),
                    _ => with_simd!(|simd| self.count::<_, 7>(simd, kernel, &places, diagonals, &mut counts)),
                }
            }
        }
        counts.by_distance(kernel.reach())
    }

    /// `places` are those of the letters among `lanes`, on the main diagonal.
    ///
    /// The matches are kept with an offset, so that the top one of their `BITS` is set when a pair is within reach.
    #[inline(always)]
    fn count<S: Simd, const BITS: usize>(
        &self,
        simd: S,
        kernel: &MismatchKernel,
        places: &[usize],
        diagonals: Diagonals,
        counts: &mut Counts,
    ) {
        let length = kernel.length;
        let stride = kernel.letters();
        let windows = places.len() - length;
        let (later_rows, columns) = match diagonals {
            Diagonals::All => (1..windows, (0..self.whole.len()).step_by(1)),
            Diagonals::OfShifts { period } => (0..0, (0..period).step_by(LANES)),
        };
        let starts = later_rows.map(|i| (i, 0)).chain(columns.map(|j| (0, j))).filter(|_| !self.whole.is_empty());
        let offset = Sliced::<BITS>::of((1 << (BITS - 1)) - (length - kernel.reach()));

        for (number, (i, j)) in starts.enumerate() {
            if number % 256 == 0 {
                cancel::check();
            }
            let steps = (windows - i).min(self.whole.len() - j);

            let places = &places[i..][..steps + length];
            let lanes = &self.lanes[stride * j..];
            let matching = |place: usize| lanes[place - stride * i];
            let mut matches = offset;
            for &place in &places[..length] {
                matches.add(simd, matching(place));
            }

            let Counts { at_least: [all, near], rare } = counts;
            let outputs = all.next(simd, steps).iter_mut().zip(near.next(simd, steps));
            let inputs = places.iter().zip(&places[length..]).zip(&self.whole[j..]);
            for ((all, near), ((&leaving, &entering), &whole)) in outputs.zip(inputs) {
                let within_reach = matches.0[BITS - 1].and(simd, whole);
                let over_one = within_reach.and(simd, Bits::any_of(simd, &matches.0[1..BITS - 1]));
                *all = within_reach;
                *near = over_one.or(simd, within_reach.and(simd, matches.0[0]));
                if over_one.is_any() {
                    add_rare(rare, matches.only_in(simd, over_one));
                }
                matches.slide(simd, matching(entering), matching(leaving));
            }
        }
    }
}
