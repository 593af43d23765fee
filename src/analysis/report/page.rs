//! The report as one HTML page. The template escapes all text; only our own SVG, which escapes its own, goes in as it is.

use askama::Template;

use crate::plot::Sheet;

/// No sheet has more figures than this, so that each figure on the page can have its own number.
const FIGURES_IN_A_SHEET: usize = 10;

/// A cell up to this long stays on one line.
const LONGEST_UNBROKEN: usize = 16;

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{{ title }}</title>
<style>{{ STYLE|safe }}</style>
</head>
<body>
<h1>{{ title }}</h1>
<p class="lead">{{ lead }}</p>
{% for section in sections -%}
<section>
<h2>{{ section.title }}</h2>
{% for block in section.blocks -%}
{% match block -%}
{% when Block::Paragraph(text) -%}
<p>{{ text }}</p>
{% when Block::Command(text) -%}
<pre>{{ text }}</pre>
{% when Block::List(class, items) -%}
<ul class="{{ class }}">{% for item in items %}<li>{{ item }}</li>{% endfor %}</ul>
{% when Block::Facts(facts) -%}
<dl>{% for (name, value) in facts %}<div><dt>{{ name }}</dt><dd>{{ value }}</dd></div>{% endfor %}</dl>
{% when Block::Table(table) -%}
<div class="table"><table>
<thead><tr>{% for (title, class) in table.heading %}<th class="{{ class }}">{{ title }}</th>{% endfor %}</tr></thead>
{% for line in table.lines -%}
<tr>{% for (cell, class) in line %}<td class="{{ class }}">{{ cell }}</td>{% endfor %}</tr>
{% endfor -%}
</table></div>
{% when Block::Figures(svgs) -%}
<div class="figures">{% for svg in svgs %}<figure>{{ svg|safe }}</figure>{% endfor %}</div>
{% endmatch -%}
{% endfor -%}
</section>
{% endfor -%}
<footer>Made by marginscope {{ env!("CARGO_PKG_VERSION") }}.</footer>
</body>
</html>
"#
)]
pub struct Page {
    title: String,
    lead: String,
    sections: Vec<Section>,
    sheets: usize,
}

const STYLE: &str = include_str!("style.css");

struct Section {
    title: &'static str,
    blocks: Vec<Block>,
}

enum Block {
    Paragraph(String),
    Command(String),
    /// With its class in the style sheet.
    List(&'static str, Vec<String>),
    Facts(Vec<(String, String)>),
    Table(Table),
    Figures(Vec<String>),
}

/// Each cell has its class in the style sheet.
struct Table {
    heading: Vec<(String, &'static str)>,
    lines: Vec<Vec<(String, &'static str)>>,
}

fn shown(text: &str) -> String {
    crate::text::visible(text).into_owned()
}

impl Page {
    pub fn new(title: &str, lead: &str) -> Self {
        Self { title: shown(title), lead: shown(lead), sections: Vec::new(), sheets: 0 }
    }

    pub fn section(&mut self, title: &'static str) {
        self.sections.push(Section { title, blocks: Vec::new() });
    }

    fn add(&mut self, block: Block) {
        if let Some(section) = self.sections.last_mut() {
            section.blocks.push(block);
        }
    }

    pub fn paragraph(&mut self, text: &str) {
        self.add(Block::Paragraph(shown(text)));
    }

    pub fn command(&mut self, text: &str) {
        self.add(Block::Command(shown(text)));
    }

    pub fn list(&mut self, class: &'static str, items: &[String]) {
        if !items.is_empty() {
            self.add(Block::List(class, items.iter().map(|item| shown(item)).collect()));
        }
    }

    pub fn facts(&mut self, facts: impl IntoIterator<Item = (impl AsRef<str>, String)>) {
        self.add(Block::Facts(facts.into_iter().map(|(name, value)| (shown(name.as_ref()), shown(&value))).collect()));
    }

    /// The first line is the heading. Past `most` lines, a paragraph says how many more there are.
    pub fn table(&mut self, mut lines: Vec<Vec<String>>, most: usize) {
        let more = lines.len().saturating_sub(most + 1);
        lines.truncate(most + 1);
        let Some((heading, lines)) = lines.split_first() else { return };
        let is_number = |cell: &String| cell.replace([',', '%'], "").parse::<f64>().is_ok();
        let class = |column: usize| {
            let filled = || lines.iter().map(|line| &line[column]).filter(|cell| !cell.is_empty());
            let is_short = filled().all(|cell| cell.chars().count() <= LONGEST_UNBROKEN);
            let of_text = if is_short { "word" } else { "words" };
            filled().next().map(|_| if column > 0 && filled().all(is_number) { "number" } else { of_text })
        };
        // A column with nothing in it is left out.
        let classes: Vec<_> = (0..heading.len()).map(class).collect();
        let cells = |line: &Vec<String>| {
            line.iter().zip(&classes).filter_map(|(cell, class)| Some((shown(cell), (*class)?))).collect()
        };
        self.add(Block::Table(Table { heading: cells(heading), lines: lines.iter().map(cells).collect() }));
        if more > 0 {
            self.paragraph(&format!("And {} more.", crate::text::grouped(more)));
        }
    }

    pub fn figures(&mut self, sheets: impl IntoIterator<Item = Sheet>) {
        let sheets: Vec<Sheet> = sheets.into_iter().collect();
        let mut svgs = Vec::new();
        for sheet in &sheets {
            svgs.push(sheet.to_svg_numbered(self.sheets * FIGURES_IN_A_SHEET, sheets.len() > 1));
            self.sheets += 1;
        }
        self.add(Block::Figures(svgs));
    }
}
