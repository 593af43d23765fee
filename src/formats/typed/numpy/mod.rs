//! NumPy's files: one array, or an archive of `X`, `y` and any other columns.

mod array;

use super::{Stored, decoding};
use crate::data::{Dataset, Format, Provenance};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::formats::ReadOptions;
use crate::formats::table::{CELL_BYTES, Cells, Heading, Purpose, Table};
use crate::text;
use array::Array;

/// An archive's array that heads the columns of `X`.
const FEATURE_NAMES: &str = "feature_names";

pub fn read(stored: &Stored, mut provenance: Provenance, options: &ReadOptions) -> Result<Dataset> {
    let mut file = Arrays::open(stored, provenance.format)?;
    let (used, headings) = match provenance.format == Format::Npz {
        true => file.arrange(options, &mut provenance)?,
        false => (vec![0], file.arrays[0].headings(stored)?),
    };
    let rows = file.arrays[used[0]].rows();
    let bytes = used.iter().map(|&place| file.arrays[place].bytes()).sum::<f64>();
    super::check_memory(stored, bytes.max(rows as f64 * (headings.len() * CELL_BYTES) as f64))?;

    let mut table = Table::new(&stored.name, headings, options)?;
    let mut first = 0;
    for place in used {
        let columns = first..first + file.arrays[place].width();
        first = columns.end;
        table.fill_all(columns, |cells| file.read(place, cells))?;
    }
    table.number_rows(1..=rows as u32);
    table.into_typed_dataset(provenance, options)
}

struct Arrays<'a> {
    stored: &'a Stored,
    archive: Option<zip::ZipArchive<super::stored::Reader>>,
    arrays: Vec<Array>,
}

impl<'a> Arrays<'a> {
    fn open(stored: &'a Stored, format: Format) -> Result<Self> {
        if format == Format::Npy {
            let array = Array::open(stored, None, stored.size, &mut stored.reader()?)?;
            return Ok(Self { stored, archive: None, arrays: vec![array] });
        }
        let mut archive = stored.archive()?;
        let mut arrays = Vec::new();
        for (index, member) in stored.members()?.into_iter().enumerate() {
            if let Some(name) = member.name.strip_suffix(".npy") {
                let mut bytes = decoding(stored, || archive.by_index(index))?;
                arrays.push(Array::open(stored, Some((name.into(), index)), member.size, &mut bytes)?);
            }
        }
        Ok(Self { stored, archive: Some(archive), arrays })
    }

    fn read(&mut self, place: usize, cells: &mut [Cells]) -> Result<()> {
        let array = &self.arrays[place];
        match self.archive.as_mut().zip(array.member()) {
            Some((archive, index)) => {
                array.read(self.stored, &mut decoding(self.stored, || archive.by_index(index))?, cells)
            }
            None => array.read(self.stored, &mut self.stored.reader()?, cells),
        }
    }

    fn named(&self, names: &[&str]) -> Option<usize> {
        let named = |name: &&str| self.arrays.iter().position(|array| array.name().eq_ignore_ascii_case(name));
        names.iter().find_map(named)
    }

    /// The matrix of features: the one called X, or else the only one.
    fn matrix(&self) -> Result<Option<usize>> {
        let file = &self.stored.name;
        if ["indptr", "indices", "format", "shape"].iter().all(|name| self.named(&[name]).is_some()) {
            let advice = "Save it with its labels as LIBSVM text, by sklearn.datasets.dump_svmlight_file.";
            return Err(Error::data(format!("{file} is SciPy's sparse matrix. {advice}")));
        }
        let matrices: Vec<usize> = (0..self.arrays.len()).filter(|&place| self.arrays[place].is_table()).collect();
        match (self.named(&["X", "arr_0"]).filter(|x| matrices.contains(x)), &matrices[..]) {
            (Some(x), _) | (None, &[x]) => Ok(Some(x)),
            (None, []) => Ok(None),
            (None, _) => Err(Error::data(format!(
                "{file} has several matrices, and none is called X: it has {}. Save the features as X and the labels as y.",
                self.listed()
            ))),
        }
    }

    fn listed(&self) -> String {
        text::some_of(self.arrays.iter().map(Array::name), 12)
    }

    /// The arrays that make the table, and its headings. With no matrix among them, each is a column.
    fn arrange(&mut self, options: &ReadOptions, provenance: &mut Provenance) -> Result<(Vec<usize>, Vec<Heading>)> {
        let file = &self.stored.name;
        let all = self.listed();
        let x = self.matrix()?;
        let y = self.named(&["y", "arr_1", "target", "label", "labels"]).filter(|_| x.is_some());
        let names = self.named(&[FEATURE_NAMES]).filter(|_| x.is_some());
        let rows = self.arrays[x.unwrap_or(0)].rows();
        let is_column = |array: &Array| array.rows() == rows && array.width() == 1;
        if let Some(odd) = y.map(|y| &self.arrays[y]).filter(|y| !is_column(y)) {
            let (name, shape) = (odd.name(), odd.shape());
            let advice = format!("Give one label for each of the {}.", text::counted(rows, "row"));
            return Err(Error::data(say!["{name} has the shape {shape}. {advice}"].in_file(file)));
        }
        if x.is_some() && y.is_none() && options.needs_label && options.label.is_none() {
            let advice = say!["Save them as y, or name their array or column with ", setting!("label"), "."];
            return Err(Error::data(say!["{file} has no labels: it has {all}. ", advice]));
        }

        let others = (0..self.arrays.len()).filter(|&place| ![x, y, names].contains(&Some(place)));
        let (columns, unfit): (Vec<usize>, Vec<usize>) = others.partition(|&place| is_column(&self.arrays[place]));
        // Beside a matrix, an array that is not used need not be readable.
        let (columns, pickled): (Vec<usize>, Vec<usize>) =
            columns.into_iter().partition(|&place| x.is_none() || !self.arrays[place].is_pickled());
        if let Some(which) = Some([unfit, pickled].concat()).filter(|places| !places.is_empty()) {
            let which = text::some_of(which.iter().map(|&place| self.arrays[place].name()), 5);
            provenance.notes.push(say!["left out {which}: not a plain array with a value for each row"].in_file(file));
        }

        let mut headings = x.map(|x| self.headings_of_matrix(x, names, provenance)).transpose()?.unwrap_or_default();
        for place in columns.iter().copied().chain(y) {
            let purpose = if y == Some(place) { Purpose::Label } else { Purpose::Aside };
            let array = &self.arrays[place];
            let named = |heading| Heading { name: Some(array.name().into()), purpose: x.and(Some(purpose)), ..heading };
            headings.extend(array.headings(self.stored)?.into_iter().map(named));
        }
        let used: Vec<usize> = x.into_iter().chain(columns).chain(y).collect();
        if used.is_empty() {
            return Err(Error::data(format!("{file} has no table among {all}. Save the features as X.")));
        }
        Ok((used, headings))
    }

    fn headings_of_matrix(
        &mut self,
        x: usize,
        names: Option<usize>,
        provenance: &mut Provenance,
    ) -> Result<Vec<Heading>> {
        let mut headings = self.arrays[x].headings(self.stored)?;
        let fits = |names: &Array| names.rows() == headings.len() && names.width() == 1 && !names.is_pickled();
        if let Some(names) = names.filter(|&names| fits(&self.arrays[names])) {
            super::check_memory(self.stored, self.arrays[names].bytes())?;
            let mut cells = [Cells::new(FEATURE_NAMES.into(), Heading::default())];
            self.read(names, &mut cells)?;
            headings
                .iter_mut()
                .zip(cells[0].to_texts().iter())
                .for_each(|(heading, name)| heading.name = Some(name.into()));
        } else if names.is_some() {
            let advice = "It needs a string for each column of X: save it with .astype(str)";
            provenance.notes.push(
                say!["did not read {FEATURE_NAMES}, so columns go by their order. {advice}"].in_file(&self.stored.name),
            );
        }
        Ok(headings)
    }
}
