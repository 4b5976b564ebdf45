//! Declarations.

use serde::{Deserialize, Serialize};

use super::{Code, ExprId, Ident, ItemId};
use crate::{Name, Span};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
// Nearly every question reads the first three fields, and this keeps them side by side.
#[repr(C)]
pub struct Item {
    /// The index of the built-ins decodes this and the name without the rest, so the two stay first.
    pub kind: ItemKind,
    /// An operator is named by its symbol (`+`, `()`, `?:`). A constructor, subscript, accessor or
    /// extension is named by its keyword: `__init`, `__subscript`, `get`, `set`, `ref`, `extension`.
    pub name: Ident,
    pub parent: Option<ItemId>,
    /// Members and accessors. A function's children are the types declared in its body.
    pub children: Vec<ItemId>,
    pub decorations: Decorations,
    pub generics: Vec<GenericParam>,
    /// `where` clauses, and the bounds written inside the angle brackets.
    pub constraints: Vec<Constraint>,
    pub params: Vec<Param>,
    /// A variable's or property's type, a result type, an alias's or extension's target.
    pub ty: Option<ExprId>,
    /// An initialiser, an enum case's value, or the right side of `struct S : I = T;`.
    pub value: Option<ExprId>,
    /// What follows the colon of a type, extension or associated type.
    pub bases: Vec<ExprId>,
    pub throws: Option<ExprId>,
    /// It has braces: a body, members or accessors.
    pub has_body: bool,
    /// The parser recovered from an error in the header, or between the members.
    pub has_errors: bool,
    /// The arena of every expression above.
    pub code: Code,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    /// A global, a field, a constant, or `__generic_value_param`.
    #[default]
    Variable,
    Function,
    Constructor,
    Subscript,
    Property,
    /// `get`, `set` or `ref`.
    Accessor,
    /// An anonymous one gets a generated name, by which its variables' types refer to it.
    Struct,
    Class,
    Interface,
    Enum,
    EnumCase,
    /// `typedef` or `typealias`.
    Alias,
    AssociatedType,
    /// `__associatedfunc`; `ty` is the function's type.
    AssociatedFunction,
    /// `__constraint` in an interface.
    InterfaceConstraint,
    /// `type_param`.
    GlobalTypeParam,
    Extension,
    /// `__func_extension`; `value` is the extended function, as in `fwd_diff(f)`.
    FunctionExtension,
    /// `namespace a.b` gives two nested items.
    Namespace,
    /// `value` names the namespace.
    Using,
    /// `cbuffer`, `tbuffer` or a GLSL interface block with no instance name: its children are
    /// variables of the enclosing scope. A block with an instance name is a struct and a variable.
    Buffer,
    /// `name` is the module's, as written: `a.b`, or a quoted path's text. `value` spans the whole
    /// name: a string literal if it was quoted, a plain name otherwise.
    Import,
    /// `__include`, with the shape of `Import`.
    Include,
    /// With the shape of `Import`.
    Implementing,
    /// `module name;`.
    Module,
    /// `__require_capability`; `bases` are the names.
    RequireCapability,
    /// `attribute_syntax`; `params` are the attribute's.
    AttributeSyntax,
    /// `syntax name : Class;`.
    Syntax,
    /// `semantic name { … }`; each accessor has a `ty`.
    Semantic,
    /// Modifiers alone, as in GLSL's `layout(local_size_x = 8) in;`.
    Empty,
}

/// All that adorns a declaration or parameter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Decorations {
    pub modifiers: Modifiers,
    pub attributes: Vec<Attribute>,
}

impl Decorations {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.style != AttributeStyle::Semantic && attribute.name == name)
    }

    pub fn semantics(&self) -> impl Iterator<Item = &Attribute> {
        self.attributes.iter().filter(|attribute| attribute.style == AttributeStyle::Semantic)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attribute {
    pub style: AttributeStyle,
    /// With `_` for each `::`, as the compiler has it: `vk_binding`.
    pub name: Name,
    pub args: Vec<ExprId>,
    #[serde(skip)]
    pub name_span: Span,
    /// With its brackets, if it has them to itself.
    #[serde(skip)]
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AttributeStyle {
    /// `[name(args)]` or `[[name(args)]]`.
    Bracket,
    /// A modifier with no flag in [`Modifiers`], such as `__intrinsic_op(3)`, `triangle` or `nointerpolation`.
    Keyword,
    /// One entry of `layout(…)`; its value is the argument.
    Layout,
    /// `: NAME`, `: register(…)` or `: packoffset(…)`.
    Semantic,
    /// `: 3`, a bit field's width.
    BitWidth,
}

macro_rules! modifiers {
    ($($flag:ident $keyword:literal),* $(,)?) => {
        bitflags::bitflags! {
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
            pub struct Modifiers: u32 {
                $(const $flag = 1 << Bit::$flag as u32;)*
            }
        }

        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($flag),* }

        impl Modifiers {
            pub const KEYWORDS: &[(Modifiers, &str)] = &[$((Modifiers::$flag, $keyword)),*];
        }
    };
}

// `let` and `var` introduce a declaration, and `class` marks an `enum class`.
modifiers! {
    PUBLIC "public", INTERNAL "internal", PRIVATE "private", EXPORTED "__exported", EXTERN "extern", EXPORT "export",
    STATIC "static", UNIFORM "uniform", GROUPSHARED "groupshared", CONST "const", CONSTEXPR "constexpr",
    IN "in", OUT "out", INOUT "inout", REF "__ref", CONSTREF "__constref", NO_DIFF "no_diff", OVERRIDE "override",
    DYN "dyn", PREFIX "__prefix", POSTFIX "__postfix", LET "let", VAR "var", CLASS "class",
}

impl Modifiers {
    /// On a variable, `constexpr` means `const`.
    pub const CONSTANT: Modifiers = Modifiers::CONST.union(Modifiers::CONSTEXPR);
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Param {
    pub name: Ident,
    pub decorations: Decorations,
    pub ty: Option<ExprId>,
    pub default: Option<ExprId>,
    #[serde(skip)]
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GenericParam {
    pub name: Ident,
    /// `let N : int` or `int N`, rather than a type.
    pub is_value: bool,
    /// Declared with `each`.
    pub is_pack: bool,
    /// A value's type.
    pub ty: Option<ExprId>,
    pub default: Option<ExprId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Constraint {
    pub kind: ConstraintKind,
    pub subject: ExprId,
    pub bound: Option<ExprId>,
    /// `where optional T : I`.
    pub is_optional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConstraintKind {
    /// `subject : bound`; `T : A, B` gives two constraints.
    Conforms,
    /// `subject == bound`, of types or of values such as `countof(T)`.
    Equals,
    /// `bound(subject)`.
    Converts,
    /// `bound(subject) implicit`.
    ConvertsImplicitly,
    /// `nonempty(subject)`.
    NonEmpty,
    /// `__hasDiffTypeInfo(subject)`.
    HasDiffTypeInfo,
}
