//! Expanding the selection along the tree.

use itertools::Itertools;
use semantics::Part;
use syntax::{Span, TextRange, TextSize};

use crate::Document;
use crate::view::View;

pub(crate) fn selection_ranges(document: Document<'_>, offset: TextSize) -> Vec<TextRange> {
    let mut ranges = vec![TextRange::up_to(TextSize::of(document.text()))];
    ranges.extend(document.raw_at(offset).map(|token| token.range));
    if let Some(view) = document.view()
        && let Some(token) = document.raw_at(offset).map_or(Some(offset), |token| Some(token.range.end()))
        && let Some(token) = view.source.token_before(document.file, token)
    {
        let around = spans(view, token).into_iter().filter(|span| span.contains(token));
        let own = around.filter_map(|span| document.own(view.source.location(span)));
        ranges.extend(own.filter(|range| range.contains_inclusive(offset)));
    }
    let mut ranges = ranges.into_iter().sorted_by_key(|range| range.len()).collect_vec();
    ranges.dedup_by(|wider, kept| wider == kept || !wider.contains_range(*kept));
    ranges
}

fn spans(view: View<'_>, token: u32) -> Vec<Span> {
    let places = view.defs().map(|(_, place)| place).filter(|place| place.whole.contains(token));
    let mut spans = places.flat_map(|place| [place.whole].into_iter().chain(place.braces)).collect_vec();
    for region in view.regions(&[token]) {
        let (code, item) = (region.code(view.db), region.def.item(view.db));
        let mut own = code.exprs.iter().map(|expr| expr.span).chain(code.stmts.iter().map(|it| it.span)).collect_vec();
        if region.part == Part::Header {
            own.extend(
                item.params.iter().map(|it| it.span).chain(item.decorations.attributes.iter().map(|it| it.span)),
            );
        }
        spans.extend(own.into_iter().map(|span| span.shifted(region.base)));
    }
    spans
}
