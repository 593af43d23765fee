//! Negatives that are made from the positives: shuffles that keep each sequence's dimers (Altschul and Erickson 1985).

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

/// How a file of positives alone is given its other class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Negatives {
    Shuffled,
}

/// Any of the sequences with the same first letter and the same dimers, each as likely as the next.
///
/// The dimers are the edges of a graph on the letters, and such a sequence is a walk over them all. A walk is never
/// stranded if each letter's last way out belongs to a tree that leads to the final letter (Kandel et al. 1996).
pub fn shuffled(sequence: &[u8], random: &mut impl Rng) -> Vec<u8> {
    let [first, .., last] = *sequence else { return sequence.to_vec() };
    let mut exits = vec![Vec::new(); 256];
    sequence.windows(2).for_each(|dimer| exits[usize::from(dimer[0])].push(dimer[1]));

    // Wilson's algorithm: walk at random until the tree is met. Writing over an earlier choice erases any loop.
    let mut is_in_tree = [false; 256];
    let mut last_exit = [0u8; 256];
    is_in_tree[usize::from(last)] = true;
    for start in (0..256).filter(|&letter| !exits[letter].is_empty()) {
        let mut letter = start;
        while !is_in_tree[letter] {
            last_exit[letter] = exits[letter].choose(random).copied().unwrap_or(last);
            letter = last_exit[letter].into();
        }
        let mut letter = start;
        while !std::mem::replace(&mut is_in_tree[letter], true) {
            letter = last_exit[letter].into();
        }
    }

    // Exits are taken from the back.
    for (letter, exits) in exits.iter_mut().enumerate() {
        let kept = exits.iter().position(|&exit| exit == last_exit[letter] && letter != usize::from(last));
        kept.into_iter().for_each(|place| exits.swap(0, place));
        exits[usize::from(kept.is_some())..].shuffle(random);
    }
    std::iter::successors(Some(first), |&letter| exits[usize::from(letter)].pop()).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::shuffled;
    use crate::numeric::seeded;

    fn dimers(sequence: &[u8]) -> Vec<&[u8]> {
        let mut all: Vec<&[u8]> = sequence.windows(2).collect();
        all.sort();
        all
    }

    #[test]
    fn every_sequence_with_the_same_dimers_is_as_likely() {
        let original = b"ACAGCAAGC";
        let word = |number: usize| (0..9).map(|place| b"ACG"[number / 3usize.pow(place) % 3]).collect::<Vec<u8>>();
        let alike = (0..3usize.pow(9)).map(word).filter(|word| word[0] == b'A' && dimers(word) == dimers(original));
        let mut counts: BTreeMap<Vec<u8>, f64> = alike.map(|word| (word, 0.0)).collect();
        let mut random = seeded(0);
        for _ in 0..1000 * counts.len() {
            *counts.get_mut(&shuffled(original, &mut random)).unwrap() += 1.0;
        }
        assert!(counts.len() > 5 && counts.values().all(|count| (count - 1000.0).abs() < 130.0), "{counts:?}");
        assert_eq!([&b""[..], b"A", b"AN"].map(|short| shuffled(short, &mut random)), [&b""[..], b"A", b"AN"]);
    }
}
