//! What the features answer.

use std::sync::Arc;

pub use portability::Edit;
use syntax::{FileId, Location, TextRange, TextSize};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    pub range: TextRange,
    /// Also reads well unrendered. It holds no HTML, link or image.
    pub markdown: String,
    /// The same without fences and escapes, for a client that has no Markdown.
    pub plain: String,
}

/// Where a name leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Navigation {
    /// The name under the cursor.
    pub origin: TextRange,
    /// Never empty.
    pub destinations: Vec<Destination>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Destination {
    /// A name, or the start of a file.
    Source(Location),
    /// A name in the source of a built-in, or in its declarations rendered for reading. A process gives the same
    /// text for the same `file_name`, which is a plain name that ends in `.slang`.
    Builtin { file_name: String, text: Arc<str>, range: TextRange },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeAction {
    pub title: String,
    /// For a quick fix, the finding that it mends; a rewrite has none.
    pub fixes: Option<portability::Finding>,
    pub is_preferred: bool,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Edits(Vec<Edit>),
    /// It would do harm, for this reason.
    Withheld(String),
    /// Ask again for it by its title.
    Unjudged,
}

/// Which code actions are put before the gate, which analyses every program that they reach.
#[derive(Clone, Copy, Debug)]
pub enum Judging<'a> {
    All,
    QuickFixes,
    Titled(&'a str),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rename {
    pub edits: Vec<Edit>,
    /// To be made after the edits.
    pub moves: Vec<edits::Move>,
    pub unsure: Vec<UnsureUse>,
    /// Sentences on what else the user must change.
    pub notes: Vec<String>,
}

/// A word that may or may not stand for what is renamed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnsureUse {
    pub location: Location,
    pub reason: &'static str,
    /// To be made only if the user confirms it. None in a file that must not be changed.
    pub edit: Option<Edit>,
}

/// Why a rename cannot be done, as a sentence for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(pub String);

/// Returns a [`Refusal`] with a formatted reason.
macro_rules! refuse {
    ($($argument:tt)*) => { return Err($crate::Refusal(format!($($argument)*))) };
}
pub(crate) use refuse;

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SymbolKind {
    Module,
    Namespace,
    Struct,
    Class,
    Interface,
    Enum,
    EnumCase,
    /// A `typedef`, `typealias` or `associatedtype`.
    Alias,
    TypeParameter,
    Extension,
    Function,
    Method,
    Constructor,
    /// An operator or subscript.
    Operator,
    Property,
    Field,
    Variable,
    Constant,
    Parameter,
    Macro,
    Attribute,
    Semantic,
    Capability,
    Keyword,
    File,
    Folder,
}

/// A declaration in the workspace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// Never empty.
    pub name: String,
    pub kind: SymbolKind,
    /// The enclosing types and namespaces, as `a.B`; may be empty.
    pub container: String,
    /// A function's parameters and result, or a variable's type; may be empty.
    pub detail: String,
    pub file: FileId,
    /// The whole declaration, which contains `name_range`.
    pub range: TextRange,
    pub name_range: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutlineSymbol {
    pub symbol: Symbol,
    pub children: Vec<OutlineSymbol>,
}

/// The calls between one function and another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Calls {
    /// The caller of incoming calls, the callee of outgoing ones.
    pub other: Symbol,
    /// In the caller's file.
    pub ranges: Vec<TextRange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub location: Location,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Declaration,
    Write,
    Read,
}

pub const COMPLETION_TRIGGERS: &[char] = &['.', ':', '>', '[', '(', '"', '<', '/', '#'];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completions {
    /// What an item replaces: the part of a word before the cursor, on one line.
    pub range: TextRange,
    /// Best first.
    pub items: Vec<Completion>,
    /// Items were left out, so the client must ask again as the word grows.
    pub is_incomplete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// Also the text to insert.
    pub label: String,
    pub kind: SymbolKind,
    /// Its type or signature, as plain text; may be empty. It ends with `limit`, if there is one.
    pub detail: String,
    /// Markdown.
    pub documentation: Option<String>,
    /// The configured targets that lack it, as in "not on wgsl".
    pub limit: Option<String>,
    pub is_deprecated: bool,
}

pub const SIGNATURE_TRIGGERS: &[char] = &['(', ','];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignatureHelp {
    /// Never empty.
    pub signatures: Vec<SignatureInfo>,
    pub active_signature: usize,
    pub active_parameter: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignatureInfo {
    pub label: String,
    /// Bytes of `label`.
    pub parameters: Vec<TextRange>,
    /// Markdown, by the index of the parameter. It may be shorter than `parameters`.
    pub parameter_documentation: Vec<Option<String>>,
    /// Markdown.
    pub documentation: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SemanticToken {
    pub range: TextRange,
    /// None for a line of an [`InactiveRegion`], which clients dim when it is sent as a comment.
    pub kind: Option<SymbolKind>,
    pub is_declaration: bool,
    pub is_readonly: bool,
    pub is_static: bool,
    pub is_builtin: bool,
    pub is_deprecated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InactiveRegion {
    pub range: TextRange,
    /// As in "no configured target takes this case".
    pub reason: &'static str,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InlayHintOptions {
    pub deduced_types: bool,
    pub parameter_names: bool,
    pub bindings: bool,
    pub offsets: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlayHint {
    pub offset: TextSize,
    /// With its colon: `: float3`, or `count:`, which wants padding on its right.
    pub label: String,
    pub kind: InlayHintKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InlayHintKind {
    Type,
    Parameter,
    /// A binding or an offset, which has no colon and wants padding on its left.
    Layout,
}

/// From within the line that stays visible to within the last line to hide, which is a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub range: TextRange,
    pub kind: FoldKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    Code,
    Comment,
    Imports,
    Region,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub range: TextRange,
    pub file: FileId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeLens {
    /// The entry point's name.
    pub range: TextRange,
    /// As in "compute: runs on spirv, metal; not on wgsl".
    pub title: String,
    /// The uses that keep it from a target, each with a sentence. Empty if nothing does.
    pub reasons: Vec<(Location, String)>,
}
