//! A set of whole numbers that tells each member's place in it.

/// A bit for every number, so that it stays in the processor's cache where a hash table would not.
#[derive(Debug, Clone)]
pub struct RankedSet {
    /// 32 numbers' bits, and how many members come before them.
    words: Vec<[u32; 2]>,
}

impl RankedSet {
    /// The numbers that `each` visits, of those below `limit`.
    #[inline]
    pub fn new(limit: usize, each: impl FnOnce(&mut dyn FnMut(usize))) -> Self {
        let mut words = vec![[0u32; 2]; limit.div_ceil(32)];
        each(&mut |number| words.get_mut(number / 32).into_iter().for_each(|word| word[0] |= 1 << (number % 32)));
        words.iter_mut().fold(0, |before, word| {
            word[1] = before;
            before + word[0].count_ones()
        });
        Self { words }
    }

    pub fn count(&self) -> usize {
        self.words.last().map_or(0, |[bits, before]| (before + bits.count_ones()) as usize)
    }

    /// For a member, how many others are smaller.
    #[inline(always)]
    pub fn rank(&self, number: usize) -> Option<usize> {
        let [bits, before] = *self.words.get(number / 32)?;
        let bit = 1u32 << (number % 32);
        if bits & bit != 0 { Some((before + (bits & (bit - 1)).count_ones()) as usize) } else { None }
    }

    /// In ascending order.
    pub fn members(&self) -> impl Iterator<Item = usize> {
        self.words.iter().enumerate().flat_map(|(index, &[bits, _])| {
            let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| 32 * index + rest.trailing_zeros() as usize)
        })
    }
}
