//! What an identifier can mean to the parser. Whether it does depends on where it stands.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::ast::{Keyword, Modifiers};

macro_rules! words {
    ($($variant:ident $($text:literal)|+),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Word {
            Plain,
            Form(Keyword),
            $($variant),*
        }

        const SPELLINGS: &[(&str, Word)] = &[$($(($text, Word::$variant),)+)*];
    };
}

words! {
    Modifier "__builtin" | "highp" | "lowp" | "mediump" | "__global" | "inline" | "require" | "param" | "row_major"
        | "column_major" | "nointerpolation" | "noperspective" | "linear" | "sample" | "centroid" | "precise"
        | "shared" | "volatile" | "coherent" | "restrict" | "readonly" | "writeonly" | "dynamic_uniform" | "point"
        | "line" | "triangle" | "lineadj" | "triangleadj" | "vertices" | "indices" | "primitives" | "payload"
        | "hitAttributeEXT" | "globallycoherent" | "pervertex" | "unorm" | "snorm" | "__extern_cpp",
    ModifierWithArguments "__intrinsic_op" | "__target_intrinsic" | "__specialized_for_target" | "__glsl_extension"
        | "__glsl_version" | "__spirv_version" | "__wgsl_extension" | "__cuda_sm_version" | "__builtin_type"
        | "__builtin_requirement" | "__magic_type" | "__magic_enum" | "__intrinsic_type" | "__implicit_conversion"
        | "__attributeTarget",
    Layout "layout", Flat "flat",

    Struct "struct", Class "class", Enum "enum", Interface "interface", Typedef "typedef", Typealias "typealias",
    AssociatedType "associatedtype", AssociatedFunction "__associatedfunc", Constraint "__constraint",
    TypeParam "type_param", ValueParam "__generic_value_param", Buffer "cbuffer" | "tbuffer", Generic "__generic",
    Extension "extension" | "__extension", FunctionExtension "__func_extension", Init "__init",
    Subscript "__subscript", Property "property", Semantic "semantic", Syntax "syntax",
    AttributeSyntax "attribute_syntax", Import "import" | "__import", Include "__include", Module "module",
    Implementing "implementing", Let "let", Var "var", Func "func", Namespace "namespace", Using "using",
    IgnoredBlock "__ignored_block", TransparentBlock "__transparent_block" | "__file_decl",
    RequireCapabilityItem "__require_capability",

    If "if", Else "else", For "for", While "while", Do "do", Break "break", Continue "continue", Return "return",
    Discard "discard", Switch "switch", Case "case", Default "default", Defer "defer", Throw "throw", Catch "catch",
    TargetSwitch "__target_switch", StageSwitch "__stage_switch", IntrinsicAsm "__intrinsic_asm",
    GpuForeach "__GPU_FOREACH", RequireCapability "__requireCapability",

    This "this", True "true", False "false", NullPtr "nullptr", None "none", Is "is", As "as", Operator "operator",
    SpirvAsm "spirv_asm", FuncType "functype", Where "where",
}

impl Word {
    pub(crate) fn of(text: &str) -> Word {
        // Of two meanings, the later is kept.
        static WORDS: LazyLock<FxHashMap<&str, Word>> = LazyLock::new(|| {
            let mut words = FxHashMap::default();
            words.extend(Modifiers::KEYWORDS.iter().map(|&(_, text)| (text, Word::Modifier)));
            words.extend(Keyword::ALL.iter().map(|&keyword| (keyword.text(), Word::Form(keyword))));
            words.insert("__fwd_diff", Word::Form(Keyword::FwdDiff));
            words.insert("__bwd_diff", Word::Form(Keyword::BwdDiff));
            words.extend(SPELLINGS.iter().copied());
            words
        });
        WORDS.get(text).copied().unwrap_or(Word::Plain)
    }

    pub(crate) fn starts_statement(self) -> bool {
        use Word::*;
        matches!(self, If | For | While | Do | Break | Continue | Return | Discard | Switch | Case | Default)
            || matches!(
                self,
                Defer | Throw | TargetSwitch | StageSwitch | IntrinsicAsm | GpuForeach | RequireCapability
            )
    }

    /// It introduces a declaration that is neither a variable nor a function in the style of C.
    pub(crate) fn starts_item(self) -> bool {
        use Word::*;
        self.starts_type_definition()
            || matches!(self, Interface | Typedef | Typealias | AssociatedType | AssociatedFunction | Constraint)
            || matches!(self, TypeParam | ValueParam | Buffer | Generic | Extension | FunctionExtension | Init)
            || matches!(self, Subscript | Property | Semantic | Syntax | AttributeSyntax | Import | Include | Module)
            || matches!(self, Implementing | Let | Var | Func | Namespace | Using | IgnoredBlock | TransparentBlock)
            || self == RequireCapabilityItem
    }

    pub(crate) fn starts_type_definition(self) -> bool {
        matches!(self, Word::Struct | Word::Class | Word::Enum)
    }
}

pub(crate) fn modifier_flag(text: &str) -> Option<Modifiers> {
    Modifiers::KEYWORDS.iter().find(|(_, keyword)| *keyword == text).map(|(flag, _)| *flag)
}

/// Whether the word is a keyword in some context. Most such words are valid names too.
pub fn is_keyword(text: &str) -> bool {
    Word::of(text) != Word::Plain
}

/// Whether the compiler declares the keyword in the global scope, where a lookup by name finds it. Its parser knows the
/// other keywords by their spelling.
pub fn is_declared_keyword(text: &str) -> bool {
    use Word::*;
    match Word::of(text) {
        Form(keyword) => keyword != Keyword::New,
        Modifier | ModifierWithArguments | Layout | This | True | False | NullPtr | None | SpirvAsm => true,
        word => word.starts_item(),
    }
}

/// The directives that people write.
pub const DIRECTIVES: &[&str] = &[
    "define", "elif", "else", "endif", "error", "if", "ifdef", "ifndef", "include", "language", "line", "pragma",
    "undef", "warning",
];
