//! The table of functions by targets. Cells stay narrow: what they have to say goes into numbered notes.

use anstyle::{AnsiColor, Style};
use capabilities::Target;
use devices::Requirements;
use itertools::Itertools;
use portability::{Availability, Emits};
use semantics::Db;
use unicode_width::UnicodeWidthStr;

use super::Entry;
use crate::cli::report::{Sources, printable};

/// The functions of one file.
pub(super) struct Table {
    file: String,
    targets: Vec<Target>,
    rows: Vec<Row>,
    /// Each once, in order of first use.
    notes: Vec<String>,
}

struct Row {
    name: String,
    line: usize,
    stage: &'static str,
    cells: Vec<Cell>,
}

struct Cell {
    is_available: bool,
    /// What it requires, or why it is unavailable, as an index into the notes.
    note: Option<usize>,
}

/// `entries` are sorted by file.
pub(super) fn tables(db: &dyn Db, sources: &Sources<'_>, entries: &[Entry]) -> Vec<Table> {
    let table = |entries: &[Entry]| {
        let file = printable(&sources.get(entries[0].function.location.file).name);
        let mut table = Table { file, targets: entries[0].targets.clone(), rows: Vec::new(), notes: Vec::new() };
        for entry in entries {
            table.add(db, entry, sources.place(entry.function.location).line);
        }
        table
    };
    entries.chunk_by(|a, b| a.function.location.file == b.function.location.file).map(table).collect()
}

impl Table {
    fn add(&mut self, db: &dyn Db, Entry { function, emits, requirements, .. }: &Entry, line: usize) {
        let mut cells = Vec::new();
        for target in self.targets.clone() {
            let Availability { is_available, note } = function.availability(db, target);
            let mut parts = Vec::from_iter(note);
            if is_available
                && target == Target::Spirv
                && let Some(names) = emits.as_ref().and_then(Emits::notable_capabilities)
            {
                parts.push(format!("emits {names}"));
            }
            if is_available
                && function.stage.is_some()
                && let Some(requested) = requirements.get(&target).and_then(host_note)
            {
                parts.push(requested);
            }
            let note = if parts.is_empty() { None } else { Some(self.note_index(printable(&parts.join("; ")))) };
            cells.push(Cell { is_available, note });
        }
        let container = function.container.iter().map(|container| format!("{container}.")).join("");
        let name =
            printable(&format!("{container}{}{}", function.name, if function.is_partial { " (partial)" } else { "" }));
        self.rows.push(Row { name, line, stage: function.stage.map_or("", |stage| stage.name()), cells });
    }

    fn note_index(&mut self, note: String) -> usize {
        if let Some(index) = self.notes.iter().position(|known| *known == note) {
            return index;
        }
        self.notes.push(note);
        self.notes.len() - 1
    }

    fn heading(&self) -> Vec<String> {
        let targets = self.targets.iter().map(|target| target.name());
        ["function", "line", "stage"].into_iter().chain(targets).map(str::to_owned).collect()
    }

    pub(super) fn for_terminal(&self, has_colours: bool) -> String {
        let (plain, bold) = (Style::new(), Style::new().bold());
        let row = |row: &Row| {
            let labels = [row.name.clone(), row.line.to_string(), row.stage.to_owned()].map(|text| (text, plain));
            labels.into_iter().chain(row.cells.iter().map(|cell| (cell.text(), cell.style()))).collect_vec()
        };
        let heading = self.heading().into_iter().map(|text| (text, bold)).collect_vec();
        let grid = std::iter::once(heading).chain(self.rows.iter().map(row)).collect_vec();
        let width = |column: usize| grid.iter().map(|cells| cells[column].0.width()).max().unwrap_or(0);
        let widths = (0..grid[0].len()).map(width).collect_vec();

        let paint =
            |text: &str, style: Style| if has_colours { format!("{style}{text}{style:#}") } else { text.to_owned() };
        let mut text = paint(&self.file, bold.underline()) + "\n";
        for cells in &grid {
            let padded = |((text, style), width): (&(String, Style), &usize)| {
                format!("  {}{}", paint(text, *style), " ".repeat(width - text.width()))
            };
            text += cells.iter().zip(&widths).map(padded).join("").trim_end();
            text += "\n";
        }
        if !self.notes.is_empty() {
            text += "\n";
        }
        text.extend(self.notes.iter().enumerate().map(|(index, note)| format!("  [{}] {note}\n", index + 1)));
        text
    }

    pub(super) fn markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let heading = self.heading();
        let rule = line(vec!["---".to_owned(); heading.len()]);
        let mut text = format!("### {}\n\n{}{rule}", escaped(&self.file), line(heading));
        for row in &self.rows {
            let labels = [escaped(&row.name), row.line.to_string(), row.stage.to_owned()];
            text += &line(labels.into_iter().chain(row.cells.iter().map(Cell::text)).collect());
        }
        if !self.notes.is_empty() {
            text += "\n";
        }
        // Outside their code spans, notes hold only our own words.
        text.extend(self.notes.iter().enumerate().map(|(index, note)| format!("{}. {note}\n", index + 1)));
        text
    }

    pub(super) fn concise(&self) -> String {
        let line = |row: &Row| {
            let listed = |is_available| {
                let cells = self.targets.iter().zip(&row.cells);
                cells.filter(|(_, cell)| cell.is_available == is_available).map(|(target, _)| target).join(", ")
            };
            let parts = [("on", listed(true)), ("not on", listed(false))];
            let verdict =
                parts.iter().filter(|(_, list)| !list.is_empty()).map(|(word, list)| format!("{word} {list}"));
            format!("{}:{}: {}: {}\n", self.file, row.line, row.name, verdict.format("; "))
        };
        self.rows.iter().map(line).collect()
    }
}

impl Cell {
    fn text(&self) -> String {
        let verdict = if self.is_available { "yes" } else { "no" };
        self.note.map_or_else(|| verdict.to_owned(), |index| format!("{verdict} [{}]", index + 1))
    }

    fn style(&self) -> Style {
        match (self.is_available, self.note) {
            (true, None) => AnsiColor::Green.on_default(),
            (true, Some(_)) => AnsiColor::Yellow.on_default(),
            (false, _) => AnsiColor::Red.on_default(),
        }
    }
}

/// Every Vulkan host chooses a version, so that alone is not worth a note.
fn host_note(requirements: &Requirements) -> Option<String> {
    let features = requirements.features_to_request().into_iter().filter(|feature| !feature.is_version());
    let features = features.map(|feature| format!("`{feature}`"));
    let limits = requirements.limits_to_request().into_iter().map(|(limit, least)| format!("`{limit}` of {least}"));
    let listed = features.chain(limits).join(", ");
    (!listed.is_empty()).then(|| format!("a device needs {listed}"))
}

fn escaped(text: &str) -> String {
    let needs_escape = |character: char| "\\`*_[]<>|#&~!".contains(character);
    text.chars().flat_map(|character| needs_escape(character).then_some('\\').into_iter().chain([character])).collect()
}
