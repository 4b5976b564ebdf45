//! From one place in the code to others.

use ide::{Destination, Navigation, Role, Symbol, TextSize};
use itertools::Itertools;
use project::source::Lines;
use tower_lsp::lsp_types::*;

use super::kinds;
use crate::lsp::builtin_files::save_builtin;
use crate::lsp::snapshot::{Places, Snapshot, View, range_in};

const MAX_WORKSPACE_SYMBOLS: usize = 256;

fn destinations(view: &View<'_>, navigation: Navigation) -> GotoDefinitionResponse {
    let location = |destination| match destination {
        Destination::Source(location) => view.places.location(location),
        Destination::Builtin { file_name, text, range } => {
            let saved = save_builtin(&file_name, &text)
                .inspect_err(|error| tracing::error!("cannot save {file_name}: {error}"));
            let range = range_in(&Lines::new(&text), range.into(), view.snapshot().features);
            Some(Location::new(Url::from_file_path(saved.ok()?).ok()?, range))
        }
    };
    navigation.destinations.into_iter().filter_map(location).collect_vec().into()
}

pub(crate) fn definition(view: &View<'_>, offset: TextSize) -> Option<GotoDefinitionResponse> {
    Some(destinations(view, view.document().definition(offset)?))
}

pub(crate) fn type_definition(view: &View<'_>, offset: TextSize) -> Option<GotoDefinitionResponse> {
    Some(destinations(view, view.document().type_definition(offset)?))
}

pub(crate) fn implementations(view: &View<'_>, offset: TextSize) -> Option<GotoDefinitionResponse> {
    Some(destinations(view, view.document().implementations(offset, &view.snapshot().roots())?))
}

pub(crate) fn references(view: &View<'_>, offset: TextSize, context: ReferenceContext) -> Vec<Location> {
    let occurrences = view.document().references(offset, &view.snapshot().roots());
    let wanted =
        occurrences.iter().filter(|occurrence| context.include_declaration || occurrence.role != Role::Declaration);
    wanted.filter_map(|occurrence| view.places.location(occurrence.location)).collect()
}

pub(crate) fn highlights(view: &View<'_>, offset: TextSize) -> Option<Vec<DocumentHighlight>> {
    let convert = |occurrence: ide::Occurrence| DocumentHighlight {
        range: view.range(occurrence.location.range),
        kind: Some(match occurrence.role {
            Role::Declaration => DocumentHighlightKind::TEXT,
            Role::Write => DocumentHighlightKind::WRITE,
            Role::Read => DocumentHighlightKind::READ,
        }),
    };
    Some(view.document().highlights(offset).into_iter().map(convert).collect())
}

pub(crate) fn workspace_symbols(snapshot: &Snapshot, query: &str) -> Vec<SymbolInformation> {
    let places = snapshot.places();
    #[expect(deprecated, reason = "the struct has no other constructor")]
    let convert = |symbol: Symbol| {
        Some(SymbolInformation {
            location: places.location(ide::Location { file: symbol.file, range: symbol.name_range })?,
            name: symbol.name,
            kind: kinds::symbol(symbol.kind),
            tags: None,
            deprecated: None,
            container_name: Some(symbol.container).filter(|container| !container.is_empty()),
        })
    };
    let symbols = ide::workspace_symbols(snapshot.db(), &snapshot.roots(), query, MAX_WORKSPACE_SYMBOLS);
    symbols.into_iter().filter_map(convert).collect()
}

fn to_item(places: &Places<'_>, symbol: Symbol) -> Option<CallHierarchyItem> {
    Some(CallHierarchyItem {
        uri: places.uri(symbol.file)?,
        range: places.range(symbol.file, symbol.range),
        selection_range: places.range(symbol.file, symbol.name_range),
        name: symbol.name,
        kind: kinds::symbol(symbol.kind),
        detail: Some(symbol.detail).filter(|detail| !detail.is_empty()),
        tags: None,
        data: None,
    })
}

pub(crate) fn call_hierarchy_item(view: &View<'_>, offset: TextSize) -> Option<Vec<CallHierarchyItem>> {
    Some(vec![to_item(&view.places, view.document().call_hierarchy_item(offset)?)?])
}

pub(crate) fn incoming_calls(view: &View<'_>, offset: TextSize) -> Option<Vec<CallHierarchyIncomingCall>> {
    let convert = |calls: ide::Calls| {
        let from_ranges = calls.ranges.iter().map(|&range| view.places.range(calls.other.file, range)).collect();
        Some(CallHierarchyIncomingCall { from: to_item(&view.places, calls.other)?, from_ranges })
    };
    Some(view.document().incoming_calls(offset, &view.snapshot().roots()).into_iter().filter_map(convert).collect())
}

pub(crate) fn outgoing_calls(view: &View<'_>, offset: TextSize) -> Option<Vec<CallHierarchyOutgoingCall>> {
    let convert = |calls: ide::Calls| {
        let from_ranges = calls.ranges.iter().map(|&range| view.range(range)).collect();
        Some(CallHierarchyOutgoingCall { to: to_item(&view.places, calls.other)?, from_ranges })
    };
    Some(view.document().outgoing_calls(offset).into_iter().filter_map(convert).collect())
}
