//! The struct at a position, as runs of bytes on each target.

use ide::{DrawnColumn, DrawnRun, DrawnUse};
use serde::Serialize;
use tower_lsp::lsp_types::{Location, Position};

use crate::lsp::snapshot::{Places, View};

#[derive(Serialize)]
pub(super) struct Drawing {
    name: String,
    location: Option<Location>,
    uses: Vec<Use>,
}

#[derive(Serialize)]
struct Use {
    title: String,
    columns: Vec<Column>,
}

#[derive(Serialize)]
struct Column {
    targets: Vec<String>,
    size: Option<u64>,
    note: Option<String>,
    runs: Vec<Run>,
}

#[derive(Serialize)]
struct Run {
    offset: u64,
    size: u64,
    value: Option<Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Value {
    path: String,
    r#type: String,
    location: Option<Location>,
    is_selected: bool,
    differs: bool,
}

pub(super) fn drawing(view: &View<'_>, position: Position) -> Option<Drawing> {
    let (drawing, places) = (view.document().layout_drawing(view.offset(position))?, &view.places);
    let convert = |DrawnUse { title, columns }| Use {
        title,
        columns: columns.into_iter().map(|drawn| column(places, drawn)).collect(),
    };
    Some(Drawing {
        name: drawing.name,
        location: drawing.location.and_then(|location| places.location(location)),
        uses: drawing.uses.into_iter().map(convert).collect(),
    })
}

fn column(places: &Places<'_>, DrawnColumn { targets, size, note, runs }: DrawnColumn) -> Column {
    Column { targets, size, note, runs: runs.into_iter().map(|drawn| run(places, drawn)).collect() }
}

fn run(places: &Places<'_>, DrawnRun { offset, size, value }: DrawnRun) -> Run {
    let value = value.map(|value| Value {
        path: value.path,
        r#type: value.ty,
        location: value.location.and_then(|location| places.location(location)),
        is_selected: value.is_selected,
        differs: value.differs,
    });
    Run { offset, size, value }
}
