//! Which cells a cell imports.
//!
//! This reads the text, not its syntax, so it also serves a cell that does not parse. It may find too
//! much, as in a comment. A run is given only the cells that it finds, so an output never rests on
//! a cell that is not watched.

use crate::cell::{self, Cell};
use crate::cell_api::Kind;
use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

const QUOTES: [char; 3] = ['"', '\'', '`'];

pub(crate) struct Dependencies<'a> {
    cells: &'a [Cell],
    /// The positions of the code cells. By stem, since `./a.js` may mean `a.ts`.
    modules: HashMap<&'a str, Vec<usize>>,
    /// What each cell imports itself, found when first asked for.
    direct: Vec<OnceCell<BTreeSet<usize>>>,
}

impl<'a> Dependencies<'a> {
    pub(crate) fn among(cells: &'a [Cell]) -> Self {
        let mut modules = HashMap::<_, Vec<_>>::new();
        for (position, cell) in cells.iter().enumerate().filter(|(_, cell)| cell.kind == Kind::Code) {
            modules.entry(cell::stem(cell.name())).or_default().push(position);
        }
        Self { cells, modules, direct: vec![OnceCell::new(); cells.len()] }
    }

    /// The cell at a position, and then all that it imports, directly or not.
    pub(crate) fn closure(&self, position: usize) -> Vec<&'a Cell> {
        let mut is_found = vec![false; self.cells.len()];
        is_found[position] = true;
        let (mut found, mut followed) = (vec![position], 0);
        while followed < found.len() && found.len() < self.cells.len() {
            let imports = self.direct[found[followed]].get_or_init(|| self.imported_by(&self.cells[found[followed]]));
            found.extend(imports.iter().filter(|import| !std::mem::replace(&mut is_found[**import], true)));
            followed += 1;
        }
        found.into_iter().map(|position| &self.cells[position]).collect()
    }

    /// A number that changes when a cell of the closure changes, joins it or leaves it.
    pub(crate) fn basis(&self, position: usize) -> u64 {
        self.closure(position).iter().fold(0, |basis, cell| basis ^ cell.stamp)
    }

    fn imported_by(&self, cell: &Cell) -> BTreeSet<usize> {
        match cell.kind {
            Kind::Code if computes_an_import(&cell.content) => self.modules.values().flatten().copied().collect(),
            Kind::Code => {
                let names = cell.content.split(QUOTES).filter_map(|text| text.strip_prefix("./"));
                names.filter_map(|name| self.modules.get(cell::stem(name))).flatten().copied().collect()
            }
            _ => BTreeSet::new(),
        }
    }
}

/// Whether there is an `import(...)` of anything but one plain string.
fn computes_an_import(source: &str) -> bool {
    let is_plain = |argument: &str| {
        let string = argument.trim_start().strip_prefix(QUOTES).and_then(|rest| rest.split_once(QUOTES));
        string.is_some_and(|(text, after)| !text.contains("${") && after.trim_start().starts_with([')', ',']))
    };
    source.match_indices("import").any(|(at, word)| {
        let is_longer_name = source[..at].ends_with(|c: char| c.is_alphanumeric() || "_$.".contains(c));
        let argument = source[at + word.len()..].trim_start().strip_prefix('(');
        !is_longer_name && argument.is_some_and(|argument| !is_plain(argument))
    })
}
