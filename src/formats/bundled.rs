//! The datasets compiled into the program. `datasets/SOURCES.md` has their credits in full.

pub struct Bundled {
    pub name: &'static str,
    pub about: &'static str,
    pub credit: &'static str,
    /// Settings that suit it.
    pub suggests: &'static [(&'static str, &'static str)],
    pub content: &'static str,
}

pub const BUNDLED: &[Bundled] = &[
    Bundled {
        name: "penguins",
        about: "344 penguins of three species, by bill and body",
        credit: "Gorman, Palmer Station LTER; Horst, Hill and Gorman 2020 (CC0)",
        suggests: &[
            ("positive", "Chinstrap"),
            ("negative", "Adelie"),
            ("use", "bill_length_mm,bill_depth_mm"),
            ("optimizer", "gd"),
        ],
        content: include_str!("../../datasets/penguins.csv"),
    },
    Bundled {
        name: "iris",
        about: "150 flowers of three species, by petal and sepal",
        credit: "Fisher 1936 (CC BY 4.0)",
        suggests: &[("positive", "virginica"), ("negative", "versicolor")],
        content: include_str!("../../datasets/iris.csv"),
    },
    Bundled {
        name: "wine",
        about: "178 wines of three cultivars, by 13 measurements",
        credit: "Forina et al.; Aeberhard 1991 (CC BY 4.0)",
        suggests: &[("l2", "1")],
        content: include_str!("../../datasets/wine.csv"),
    },
    Bundled {
        name: "digits",
        about: "1,797 handwritten digits, 0 to 9, as 8×8 pixels",
        credit: "Alpaydin and Kaynak 1998 (CC BY 4.0)",
        suggests: &[("l2", "1")],
        content: include_str!("../../datasets/digits.csv"),
    },
    Bundled {
        name: "breast-cancer",
        about: "569 biopsies, 30 features on very different scales",
        credit: "Wolberg, Mangasarian, Street and Street 1993 (CC BY 4.0)",
        suggests: &[("l2", "1")],
        content: include_str!("../../datasets/breast-cancer.csv"),
    },
    Bundled {
        name: "sonar",
        about: "208 echoes from mines and rocks, in 60 bands",
        credit: "Gorman and Sejnowski 1988 (CC BY 4.0)",
        suggests: &[("positive", "mine"), ("l2", "1")],
        content: include_str!("../../datasets/sonar.csv"),
    },
    Bundled {
        name: "ionosphere",
        about: "351 radar returns, good and bad, 34 features",
        credit: "Sigillito, Wing, Hutton and Baker 1989 (CC BY 4.0)",
        suggests: &[("l2", "1")],
        content: include_str!("../../datasets/ionosphere.csv"),
    },
    Bundled {
        name: "splice",
        about: "3,186 DNA sequences: donor, acceptor or neither",
        credit: "Towell, Noordewier and Shavlik 1991, from GenBank 64.1 (CC BY 4.0)",
        suggests: &[("positive", "donor"), ("kernel", "weighted-degree"), ("l2", "1")],
        content: include_str!("../../datasets/splice.fasta"),
    },
    Bundled {
        name: "promoters",
        about: "106 E. coli DNA sequences, promoter or not",
        credit: "Harley, Reynolds and Noordewier 1987 (CC BY 4.0)",
        suggests: &[("length", "4"), ("l2", "0.1")],
        content: include_str!("../../datasets/promoters.fasta"),
    },
];

impl Bundled {
    pub fn named(name: &str) -> Option<&'static Self> {
        BUNDLED.iter().find(|bundled| bundled.name == name)
    }
}
