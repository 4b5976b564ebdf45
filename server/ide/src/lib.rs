//! Editor features as plain data: files, byte offsets and Markdown.
//!
//! Make a [`Document`] for each request and call the feature's method on it. Features that search
//! the workspace also take its root modules; what those import is searched too. The results' types
//! are all in `data.rs`.
//!
//! Invariants: no protocol types and no I/O; half-typed code is normal input; an offset past the end
//! or inside a character finds nothing; every range returned lies within its file's text; every edit has passed the
//! gate of the `edits` crate.
//! Internal to slang-analyzer.

mod availability;
mod builtin_text;
mod call_hierarchy;
mod calls;
mod code_actions;
mod code_lenses;
mod completion;
mod data;
mod definition;
mod diagnostics;
mod documentation;
mod family;
mod file_references;
mod folding;
mod glossary;
mod hover;
mod implementations;
mod inactive;
mod inlay_hints;
mod ir_text;
mod keywords;
mod kinds;
mod layouts;
mod links;
mod locals;
mod markup;
mod matching;
mod move_files;
mod names;
mod outline;
mod raw;
mod references;
mod rename;
mod render;
mod selection;
mod semantic_tokens;
mod signature_help;
mod symbol;
mod unmarked;
mod view;
mod workspace;
mod workspace_symbols;

use camino::Utf8PathBuf;
pub use data::*;
pub use edits::{Move, Program, describe};
pub use layouts::drawing::{DrawnColumn, DrawnRun, DrawnUse, DrawnValue, LayoutDrawing};
pub use markup::plain_text;
use portability::{Build, EntryPoint, Finding, Question, Verdicts};
use semantics::{Db, Def, ModuleId};
pub use syntax::{FileId, Location, TextRange, TextSize};
pub use unmarked::unmarked_entry_points;
pub use workspace::Workspace;

/// A file, and the point of view from which it is analysed.
#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub db: &'a dyn Db,
    pub file: FileId,
    /// The file's own module; for a header or an `implementing` fragment, that of its includer.
    pub module: ModuleId,
    pub build: &'a Build,
    pub judge: &'a dyn Judge,
}

/// Judges a document's code with all that its project knows.
pub trait Judge {
    fn verdicts(&self, document: Document<'_>, question: Question<'_>) -> Vec<Verdicts>;

    /// Leaves the findings that the user is shown, with the fixes that only the project knows.
    fn review(&self, findings: Vec<Finding>) -> Vec<Finding> {
        findings
    }
}

/// The judge of a document that belongs to no project.
pub struct Unreviewed;

impl Judge for Unreviewed {
    fn verdicts(&self, document: Document<'_>, question: Question<'_>) -> Vec<Verdicts> {
        portability::verdicts(document.db, document.module, document.build, question)
    }
}

impl Document<'_> {
    /// The findings that stand in this file, without the fixes that take work to find.
    pub fn diagnostics(self) -> Vec<Finding> {
        diagnostics::diagnostics(self)
    }

    /// Whether a finding in this file has a fix that may be applied unasked.
    pub fn has_exact_fix(self) -> bool {
        diagnostics::with_fixes(self).iter().flat_map(|finding| &finding.fixes).any(|fix| fix.is_exact())
    }

    /// Fixes for the findings that touch `range`, and rewrites of the call or function there.
    pub fn code_actions(self, range: TextRange, workspace: &dyn Workspace, judging: Judging<'_>) -> Vec<CodeAction> {
        code_actions::code_actions(self, range, workspace, judging)
    }

    /// Passes a finding's fix through the gate, as a code action's is.
    pub fn judge_fix(self, edits: &[Edit], workspace: &dyn Workspace) -> Outcome {
        code_actions::judge_fix(self, edits, workspace)
    }

    pub fn hover(self, offset: TextSize) -> Option<Hover> {
        hover::hover(self, offset)
    }

    pub fn definition(self, offset: TextSize) -> Option<Navigation> {
        definition::definition(self, offset)
    }

    pub fn type_definition(self, offset: TextSize) -> Option<Navigation> {
        definition::type_definition(self, offset)
    }

    /// The types that conform to an interface, or the members that implement a requirement.
    pub fn implementations(self, offset: TextSize, roots: &[ModuleId]) -> Option<Navigation> {
        implementations::implementations(self, offset, roots)
    }

    /// `files` are the workspace's sources, absolute; they are read only in an import or include.
    /// See [`COMPLETION_TRIGGERS`] for `trigger`: with one that starts nothing here, as the `:` of
    /// `?:`, the answer is none.
    pub fn completions(self, offset: TextSize, trigger: Option<char>, files: &[Utf8PathBuf]) -> Option<Completions> {
        completion::completions(self, offset, trigger, files)
    }

    pub fn signature_help(self, offset: TextSize) -> Option<SignatureHelp> {
        signature_help::signature_help(self, offset)
    }

    pub fn outline(self) -> Vec<OutlineSymbol> {
        outline::outline(self)
    }

    /// In order, without overlaps, each within one line. With a range, those that touch it.
    pub fn semantic_tokens(self, range: Option<TextRange>) -> Vec<SemanticToken> {
        semantic_tokens::semantic_tokens(self, range)
    }

    /// What to dim: text that the preprocessor skips, and cases that no configured target takes.
    pub fn inactive_regions(self) -> Vec<InactiveRegion> {
        inactive::inactive_regions(self)
    }

    pub fn inlay_hints(self, range: TextRange, options: InlayHintOptions) -> Vec<InlayHint> {
        inlay_hints::inlay_hints(self, range, options)
    }

    /// The struct or `cbuffer` that is named at `offset`, or that stands around it.
    pub fn layout_drawing(self, offset: TextSize) -> Option<LayoutDrawing> {
        layouts::drawing::drawing(self, offset)
    }

    /// Declarations and uses across the workspace, in order of file and position.
    pub fn references(self, offset: TextSize, roots: &[ModuleId]) -> Vec<Occurrence> {
        references::references(self, offset, roots)
    }

    /// Declarations and uses in this file.
    pub fn highlights(self, offset: TextSize) -> Vec<Occurrence> {
        references::highlights(self, offset)
    }

    /// The name that a rename would replace.
    pub fn prepare_rename(self, offset: TextSize) -> Result<TextRange, Refusal> {
        rename::prepare_rename(self, offset)
    }

    /// On a path, or a module's name, it moves the file or folder.
    pub fn rename(self, offset: TextSize, new_name: &str, workspace: &dyn Workspace) -> Result<Rename, Refusal> {
        rename::rename(self, offset, new_name, workspace)
    }

    /// The function named at `offset`. For its calls, ask again at the start of its `name_range`.
    pub fn call_hierarchy_item(self, offset: TextSize) -> Option<Symbol> {
        call_hierarchy::item(self, offset)
    }

    pub fn incoming_calls(self, offset: TextSize, roots: &[ModuleId]) -> Vec<Calls> {
        call_hierarchy::incoming(self, offset, roots)
    }

    pub fn outgoing_calls(self, offset: TextSize) -> Vec<Calls> {
        call_hierarchy::outgoing(self, offset)
    }

    pub fn folding_ranges(self) -> Vec<Fold> {
        folding::folding_ranges(self)
    }

    /// Ever wider ranges around `offset`, innermost first; never empty.
    pub fn selection_ranges(self, offset: TextSize) -> Vec<TextRange> {
        selection::selection_ranges(self, offset)
    }

    /// The files that its imports and includes name.
    pub fn links(self) -> Vec<Link> {
        links::links(self)
    }

    /// One for each entry point.
    pub fn code_lenses(self) -> Vec<CodeLens> {
        code_lenses::code_lenses(self)
    }

    /// The innermost declaration with a body that holds `offset`.
    pub fn function_at(self, offset: TextSize) -> Option<Def> {
        ir_text::function_at(self, offset)
    }

    pub fn entry_point_at(self, offset: TextSize) -> Option<EntryPoint> {
        ir_text::entry_point_at(self, offset)
    }
}

/// The edits to make before the editor moves files or folders.
pub fn follow_moves(db: &dyn Db, moves: &[Move], workspace: &dyn Workspace) -> Rename {
    move_files::follow_moves(db, moves, workspace)
}

/// Where the explanations of the built-ins disagree with the library in use, a line each.
pub fn glossary_faults(db: &dyn Db) -> Vec<String> {
    glossary::audit::faults(db)
}

/// The IR of a function, and of the user's functions that it reaches, for reading.
pub fn ir_text(db: &dyn Db, function: Def) -> String {
    ir_text::ir_text(db, function)
}

/// The declarations whose names match `query` loosely, best first, at most `limit`.
pub fn workspace_symbols(db: &dyn Db, roots: &[ModuleId], query: &str, limit: usize) -> Vec<Symbol> {
    workspace_symbols::workspace_symbols(db, roots, query, limit)
}
