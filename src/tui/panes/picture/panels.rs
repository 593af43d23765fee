//! Laying a sheet out in its pane: as many of its figures as fit, and the words under them.

use ratatui::layout::Constraint::Fill;
use ratatui::layout::{Layout as Split, Margin, Rect};

use crate::analysis::Picture;
use crate::plot::Figure;
use crate::tui::widgets::{StyledLine, Theme, figure, inside, scatter, styled};

/// The least room in which a figure among others can be read.
const LEAST_WIDTH: u16 = 34;
const LEAST_HEIGHT: u16 = 9;

pub struct Panels<'a> {
    /// Each figure's area. Where there are several, the row above it is for its axes' names.
    pub figures: Vec<(&'a Figure, Rect)>,
    pub paragraphs: Vec<StyledLine>,
    pub of_words: Rect,
}

impl<'a> Panels<'a> {
    pub fn new(theme: Theme, pane: Rect, picture: &'a Picture) -> Self {
        let within = inside(pane);
        let figures = &picture.sheet.figures;
        let padded = within.inner(Margin::new(1, 0));
        let mut paragraphs = paragraphs(theme, picture, padded);
        let lines = |paragraphs: &[StyledLine]| -> usize {
            paragraphs.iter().map(|paragraph| theme.wrap(paragraph, padded.width).len()).sum()
        };
        let most = match figures[..] {
            [] => within.height,
            _ if is_cramped(padded) => within.height / 6,
            _ => within.height * 3 / 10,
        };
        // In a plane the arrows move a cursor and cannot scroll, so what does not fit whole is left out.
        while (picture.plane().is_some() || is_cramped(padded))
            && !figures.is_empty()
            && lines(&paragraphs) > most.into()
        {
            paragraphs.pop();
        }
        let height = lines(&paragraphs).min(most.into()) as u16;
        let room = Rect { height: if figures.is_empty() { 0 } else { within.height - height }, ..within };
        let of_words = Rect { y: room.bottom(), height, ..padded };
        Self { figures: figures.iter().zip(areas(room, figures.len())).collect(), paragraphs, of_words }
    }

    /// Where the first figure's plot lies.
    pub fn plot(&self) -> Rect {
        self.figures.first().map_or(Rect::ZERO, |&(first, area)| figure::plot_area(area, first))
    }
}

fn is_cramped(area: Rect) -> bool {
    area.width < 60 && area.height < 16
}

/// The classes' signs are in the Dataset pane, so only a diagram with room for it has its legend here.
fn paragraphs(theme: Theme, picture: &Picture, area: Rect) -> Vec<StyledLine> {
    let sheet = &picture.sheet;
    let crowd = sheet.figures.first().and_then(Figure::rows).filter(|rows| scatter::is_crowd(rows));
    let of_signs = (picture.kind.is_diagram() && !is_cramped(area)).then(|| figure::legend(theme, &sheet.legend));
    let mut legends: Vec<StyledLine> =
        of_signs.into_iter().chain(crowd.map(|rows| scatter::density_legend(theme, rows))).collect();
    if theme.width(&legends.concat()) <= area.width.into() {
        legends = vec![legends.concat()];
    }
    let caption = sheet.caption.iter().enumerate().map(|(place, paragraph)| {
        if place == 0 && picture.kind.is_diagram() { styled![Plain paragraph] } else { styled![Dim paragraph] }
    });
    legends.into_iter().filter(|legend| !legend.is_empty()).chain(caption).collect()
}

/// Two figures go side by side or one over the other, whichever leaves them squarer. A third goes under them.
fn areas(room: Rect, count: usize) -> Vec<Rect> {
    let fits_beside = room.width >= 2 * LEAST_WIDTH;
    let fits_under = room.height >= 2 * LEAST_HEIGHT;
    let halves: [Rect; 2] = Split::horizontal([Fill(1); 2]).spacing(1).areas(room);
    let areas: Vec<Rect> = match count {
        3.. if fits_beside && fits_under => {
            let [top, bottom] = Split::vertical([Fill(5), Fill(2)]).areas(room);
            halves.map(|half| half.intersection(top)).into_iter().chain([bottom]).collect()
        }
        3.. if room.height >= 3 * LEAST_HEIGHT => Split::vertical([Fill(3), Fill(3), Fill(2)]).split(room).to_vec(),
        2.. if fits_beside && (!fits_under || room.width > 4 * room.height) => halves.into(),
        2.. if fits_under => Split::vertical([Fill(1); 2]).split(room).to_vec(),
        _ => return vec![room],
    };
    areas.into_iter().map(|area| Rect { y: area.y + 1, height: area.height.saturating_sub(1), ..area }).collect()
}
