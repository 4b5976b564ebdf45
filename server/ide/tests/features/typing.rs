//! Replays a shader being typed and cut, and asks every feature at each step.

use ide::{
    Destination, Document, FileId, InlayHintOptions, Judging, Location, Outcome, OutlineSymbol, Program, Symbol,
    TextRange, TextSize, Workspace,
};
use semantics::ModuleId;

use crate::project::Project;

const SAMPLE: &str = include_str!("samples/lighting.slang");

/// A xorshift generator.
pub(crate) struct Chance(pub(crate) u64);

impl Chance {
    pub(crate) fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % limit as u64) as usize
    }

    pub(crate) fn place(&mut self, text: &str) -> usize {
        text.floor_char_boundary(self.below(text.len() + 1))
    }
}

fn replay(states: impl Iterator<Item = (String, usize)>) {
    let mut project = Project::new("//targets spirv wgsl\n ");
    for (text, cursor) in states {
        project.set_text(project.file, &text);
        let ask = || ask_everything(project.document(), TextSize::new(cursor as u32), &project.roots());
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(ask));
        assert!(outcome.is_ok(), "at byte {cursor} of:\n{text}");
    }
}

#[test]
fn typed_from_the_start() {
    let ends = SAMPLE.char_indices().filter(|(index, letter)| letter.is_ascii_punctuation() || index % 16 == 0);
    replay(ends.map(|(end, _)| (SAMPLE[..end].to_owned(), end)));
}

#[test]
fn cut_and_pasted() {
    let mut chance = Chance(0x5EED);
    replay((0..200).map(|step| {
        let (start, from) = (chance.place(SAMPLE), chance.place(SAMPLE));
        let end = SAMPLE.floor_char_boundary(start + chance.below(40));
        let pasted = &SAMPLE[from..SAMPLE.floor_char_boundary(from + chance.below(30) * (step % 2))];
        let text = format!("{}{pasted}{}", &SAMPLE[..start], &SAMPLE[end..]);
        (if step % 3 == 0 { text.replace('\n', "\r\n") } else { text }, start + pasted.len())
    }));
}

#[test]
fn offsets_that_are_no_place() {
    let inside_a_letter = SAMPLE.find('光').unwrap() + 1;
    replay(
        [inside_a_letter, SAMPLE.len() + 1, u32::MAX as usize].into_iter().map(|cursor| (SAMPLE.to_owned(), cursor)),
    );
}

struct Roots<'a>(Vec<Program<'a>>);

impl Workspace for Roots<'_> {
    fn programs(&self) -> Vec<Program<'_>> {
        self.0.clone()
    }

    fn files(&self) -> &[camino::Utf8PathBuf] {
        &[]
    }

    fn protection(&self, _: FileId) -> Option<String> {
        None
    }
}

/// Panics if a range is not in its text.
pub(crate) fn ask_everything(document: Document<'_>, offset: TextSize, roots: &[ModuleId]) {
    let db = document.db;
    let place = |location: Location| _ = &db.text(location.file)[location.range];
    let own = |range: TextRange| place(Location { file: document.file, range });
    let symbol = |symbol: &Symbol| {
        assert!(symbol.range.contains_range(symbol.name_range) && !symbol.name.is_empty());
        place(Location { file: symbol.file, range: symbol.range });
    };
    let whole = TextRange::up_to(TextSize::of(db.text(document.file)));

    document.diagnostics().iter().filter_map(|finding| finding.location).for_each(place);
    let workspace = Roots(roots.iter().map(|&module| Program { module, build: document.build }).collect());
    for action in document.code_actions(TextRange::empty(offset), &workspace, Judging::All) {
        if let Outcome::Edits(edits) = action.outcome {
            edits.iter().for_each(|edit| place(edit.location));
        }
    }
    document.hover(offset).into_iter().for_each(|hover| own(hover.range));
    let navigations =
        [document.definition(offset), document.type_definition(offset), document.implementations(offset, roots)];
    for destination in navigations.into_iter().flatten().flat_map(|navigation| navigation.destinations) {
        match destination {
            Destination::Source(location) => place(location),
            Destination::Builtin { text, range, .. } => assert!(!text[range].is_empty()),
        }
    }
    document.completions(offset, None, &[]).into_iter().for_each(|completions| own(completions.range));
    if let Some(help) = document.signature_help(offset) {
        let signature = &help.signatures[help.active_signature];
        signature.parameters.iter().for_each(|range| _ = &signature.label[*range]);
    }
    let mut outline: Vec<OutlineSymbol> = document.outline();
    while let Some(entry) = outline.pop() {
        symbol(&entry.symbol);
        outline.extend(entry.children);
    }
    let tokens = document.semantic_tokens(None);
    assert!(tokens.is_sorted_by(|left, right| left.range.end() <= right.range.start()));
    tokens.iter().for_each(|token| assert!(!db.text(document.file)[token.range].contains('\n')));
    let hints = document.inlay_hints(
        whole,
        InlayHintOptions { deduced_types: true, parameter_names: true, bindings: true, offsets: true },
    );
    hints.iter().for_each(|hint| own(TextRange::empty(hint.offset)));
    document.references(offset, roots).iter().chain(&document.highlights(offset)).for_each(|it| place(it.location));
    if let Ok(rename) = document.rename(offset, "renamed", &workspace) {
        rename.edits.iter().for_each(|edit| place(edit.location));
        rename.unsure.iter().for_each(|unsure| place(unsure.location));
    }
    document.call_hierarchy_item(offset).iter().for_each(symbol);
    document
        .incoming_calls(offset, roots)
        .iter()
        .chain(&document.outgoing_calls(offset))
        .for_each(|it| symbol(&it.other));
    document.folding_ranges().iter().for_each(|fold| own(fold.range));
    document.selection_ranges(offset).into_iter().for_each(own);
    document.links().iter().for_each(|link| own(link.range));
    document.code_lenses().iter().for_each(|lens| own(lens.range));
    ide::workspace_symbols(db, roots, "a", 20).iter().for_each(symbol);
}
