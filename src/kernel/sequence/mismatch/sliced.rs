//! Small whole numbers in 256 lanes, with a register for each of their bits.

use pulp::Simd;
use pulp::bytemuck::{cast_slice, cast_slice_mut};

use crate::numeric::lanes::with_simd;

pub const LANES: usize = 256;

/// A bit for each lane.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct Bits([u64; LANES / 64]);

/// A number for each lane, the lowest bit first.
#[derive(Clone, Copy)]
pub struct Sliced<const BITS: usize>(pub [Bits; BITS]);

/// Counts the bits in each lane of many [`Bits`], by carry-save adders.
pub struct Tally {
    total: Sliced<32>,
    /// Those that have not been added yet are the first `waiting`.
    queue: Vec<Bits>,
    waiting: usize,
}

impl Bits {
    pub const NONE: Self = Self([0; LANES / 64]);
    const ALL: Self = Self([u64::MAX; LANES / 64]);

    /// The bits of `words` from bit `first` on.
    #[inline(always)]
    pub fn from_bit(words: &[u64], first: usize) -> Self {
        let words = &words[first / 64..][..=LANES / 64];
        Self(std::array::from_fn(|k| ((u128::from(words[k + 1]) << 64 | u128::from(words[k])) >> (first % 64)) as u64))
    }

    pub fn set(&mut self, lane: usize) {
        self.0[lane / 64] |= 1 << (lane % 64);
    }

    #[inline(always)]
    pub fn is_any(self) -> bool {
        self.0.into_iter().fold(0, |any, word| any | word) != 0
    }

    #[inline(always)]
    pub fn each_lane(mut self, mut visit: impl FnMut(usize)) {
        // One loop for all the words, since each branch here is hard to foresee.
        let mut words = (0..LANES / 64).fold(0u32, |words, k| words | u32::from(self.0[k] != 0) << k);
        while words != 0 {
            let k = words.trailing_zeros() as usize % (LANES / 64);
            visit(64 * k + self.0[k].trailing_zeros() as usize % 64);
            self.0[k] &= self.0[k] - 1;
            words ^= u32::from(self.0[k] == 0) << k;
        }
    }

    /// The number in one lane of these bits, the lowest first.
    #[inline(always)]
    pub fn number_in(bits: &[Self], lane: usize) -> usize {
        bits.iter().rfold(0, |number, bits| 2 * number + (bits.0[lane / 64] >> (lane % 64) & 1) as usize)
    }

    #[inline(always)]
    fn by_register<S: Simd>(mut self, other: Self, work: impl Fn(S::u64s, S::u64s) -> S::u64s) -> Self {
        for (a, b) in cast_slice_mut::<u64, S::u64s>(&mut self.0).iter_mut().zip(cast_slice(&other.0)) {
            *a = work(*a, *b);
        }
        self
    }

    #[inline(always)]
    pub fn and<S: Simd>(self, simd: S, other: Self) -> Self {
        self.by_register::<S>(
            other,
            #[inline(always)]
            |a, b| simd.and_u64s(a, b),
        )
    }

    #[inline(always)]
    pub fn or<S: Simd>(self, simd: S, other: Self) -> Self {
        self.by_register::<S>(
            other,
            #[inline(always)]
            |a, b| simd.or_u64s(a, b),
        )
    }

    #[inline(always)]
    fn xor<S: Simd>(self, simd: S, other: Self) -> Self {
        self.by_register::<S>(
            other,
            #[inline(always)]
            |a, b| simd.xor_u64s(a, b),
        )
    }

    #[inline(always)]
    pub fn any_of<S: Simd>(simd: S, all: &[Self]) -> Self {
        let mut any = Self::NONE;
        for &bits in all {
            any = any.or(simd, bits);
        }
        any
    }
}

impl<const BITS: usize> Sliced<BITS> {
    /// The same number in every lane.
    pub fn of(number: usize) -> Self {
        Self(std::array::from_fn(|bit| if number >> bit & 1 == 1 { Bits::ALL } else { Bits::NONE }))
    }

    /// Adds 1 in the lanes of `carry`.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, mut carry: Bits) {
        for bit in &mut self.0 {
            let before = *bit;
            *bit = before.xor(simd, carry);
            carry = before.and(simd, carry);
        }
    }

    /// With 0 in the other lanes.
    #[inline(always)]
    pub fn only_in<S: Simd>(mut self, simd: S, lanes: Bits) -> Self {
        for bit in &mut self.0 {
            *bit = bit.and(simd, lanes);
        }
        self
    }

    /// Adds 1 in the lanes of `up`, and takes 1 in those of `down`.
    #[inline(always)]
    pub fn slide<S: Simd>(&mut self, simd: S, up: Bits, down: Bits) {
        let mut changes = up.xor(simd, down);
        for bit in &mut self.0 {
            // Going up carries past a 1, and going down borrows past a 0.
            let goes_on = bit.xor(simd, down);
            *bit = bit.xor(simd, changes);
            changes = changes.and(simd, goes_on);
        }
    }
}

impl Tally {
    /// A queue that stays in a core's nearest cache.
    const BATCH: usize = 128;

    /// To be given up to `most` at a time.
    pub fn new(most: usize) -> Self {
        Self { total: Sliced::of(0), queue: vec![Bits::NONE; Self::BATCH + most + 1], waiting: 0 }
    }

    /// Room for the next so many, to be filled.
    #[inline(always)]
    pub fn next<S: Simd>(&mut self, simd: S, count: usize) -> &mut [Bits] {
        if self.waiting > Self::BATCH {
            self.add_waiting(simd);
        }
        self.waiting += count;
        &mut self.queue[self.waiting - count..self.waiting]
    }

    /// Each bit of the total takes in the queue two at a time, and leaves their carries to the next.
    #[inline(always)]
    fn add_waiting<S: Simd>(&mut self, simd: S) {
        let mut count = std::mem::take(&mut self.waiting);
        for bit in &mut self.total.0 {
            if count == 0 || count == 1 && !self.queue[0].is_any() {
                return;
            }
            self.queue[count] = Bits::NONE;
            count = count.div_ceil(2);
            let queue = &mut self.queue[..2 * count];
            let mut sum = *bit;
            for pair in 0..count {
                let [a, b] = [queue[2 * pair], queue[2 * pair + 1]];
                let either = a.xor(simd, b);
                queue[pair] = a.and(simd, b).or(simd, sum.and(simd, either));
                sum = sum.xor(simd, either);
            }
            *bit = sum;
        }
    }

    pub fn finish(mut self) -> [u32; LANES] {
        with_simd!(|simd| self.add_waiting(simd));
        let used = self.total.0.iter().rposition(|bits| bits.is_any()).map_or(0, |last| last + 1);
        std::array::from_fn(|lane| Bits::number_in(&self.total.0[..used], lane) as u32)
    }
}
