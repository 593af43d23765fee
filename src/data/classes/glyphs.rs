//! The character that stands for each of many classes in a picture.

use super::Classes;

const GLYPHS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

fn glyph_of(letter: char) -> Option<&'static str> {
    GLYPHS.find(letter).map(|place| &GLYPHS[place..=place])
}

impl Classes {
    /// A letter or digit of each name where that can be, and never one twice among the first 62 classes.
    pub fn glyphs(&self) -> Vec<&'static str> {
        let at_an_end = |end: fn(&String) -> Option<char>| {
            let glyphs: Vec<_> = self.names.iter().map(|name| glyph_of(end(name)?)).collect::<Option<_>>()?;
            (1..glyphs.len()).all(|place| !glyphs[..place].contains(&glyphs[place])).then_some(glyphs)
        };
        // Names such as type_1 and type_2 differ at their ends.
        let by_number = || at_an_end(|name| name.chars().last().filter(char::is_ascii_digit));
        at_an_end(|name| name.chars().next()).or_else(by_number).unwrap_or_else(|| self.first_free_letters())
    }

    fn first_free_letters(&self) -> Vec<&'static str> {
        // A name of one character keeps it.
        let own = |name: &String| name.chars().next().filter(|_| name.len() == 1).and_then(glyph_of);
        let mut taken: Vec<&str> = self.names.iter().filter_map(own).collect();
        let mut choose = |name: &String| {
            if taken.len() == GLYPHS.len() {
                taken.clear();
            }
            let letters = name.chars().filter(char::is_ascii_alphabetic).chain(GLYPHS.chars());
            let glyph = letters.filter_map(glyph_of).find(|glyph| !taken.contains(glyph)).unwrap_or("?");
            taken.push(glyph);
            glyph
        };
        self.names.iter().map(|name| own(name).unwrap_or_else(|| choose(name))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glyphs_come_from_the_names_and_differ() {
        let cases = [
            ("0 1 2", "012"),
            ("setosa versicolor virginica", "svi"),
            ("type_1 type_2 type_3", "123"),
            ("1 2 10 11", "12ab"),
            ("猫 犬 a", "bca"),
        ];
        for (names, glyphs) in cases {
            let classes =
                Classes::each_of(names.split(' ').map(String::from).collect(), Vec::new(), Default::default());
            assert_eq!(classes.glyphs().concat(), glyphs);
        }
    }
}
