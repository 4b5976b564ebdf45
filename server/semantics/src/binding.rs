//! What a declaration says of where it is bound, and of how it passes between stages.
//!
//! Each fact has several spellings: an attribute in brackets, an entry of GLSL's `layout(…)`, a keyword or an HLSL
//! semantic. [`Bindings`] reads them all, and nothing else should.

mod register;
mod storage;

use syntax::ast::{Attribute, AttributeStyle, Code, Decorations, ExprId, ExprKind, ItemKind, Literal};
use syntax::{Name, Span};

pub use self::register::{Register, RegisterFault};
pub use self::storage::Storage;
use crate::def::{Def, DefRef};
use crate::diagnostic::{Part, Site};
use crate::ir::Symbol;
use crate::lower;
use crate::resource::{DataLayout, ImageFormat, MatrixOrder, Norm, Texture};
use crate::scope::Scope;
use crate::ty::Ty;

/// Aliases may name each other in a circle.
const DEEPEST_ALIAS: u32 = 4;

/// A fact, with the attribute that states it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Written<T> {
    pub value: T,
    /// The attribute's name.
    pub site: Site,
}

/// None if it is negative, or no constant that is known before linking.
pub type Number = Option<u32>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VulkanBinding {
    pub index: Number,
    pub set: Number,
}

/// `TEXCOORD1` or `SV_Position`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Semantic {
    /// As written, without its index. Case does not matter.
    pub name: Name,
    pub index: u32,
    /// As written, with its index.
    pub text: Name,
}

impl Semantic {
    /// Its name in lower case, if that starts with `sv_`.
    pub fn system_value(self) -> Option<Name> {
        let is_system_value = self.name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("sv_"));
        is_system_value.then(|| Name::new(&self.name.to_ascii_lowercase()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Interpolation {
    /// `nointerpolation`, or GLSL's `flat`.
    Flat,
    Linear,
    NoPerspective,
    Centroid,
    Sample,
    PerVertex,
}

/// The decorations of one variable, field, block, parameter or result. Nothing is read until it is asked for.
#[derive(Clone, Copy)]
pub struct Bindings<'db> {
    scope: Scope<'db>,
    def: Def,
    code: &'db Code,
    decorations: &'db Decorations,
    ty: Option<ExprId>,
}

impl<'db> Scope<'db> {
    /// Those of a variable, a field or a `cbuffer`. A function's are those of its result.
    #[inline]
    pub fn bindings(self, def: Def) -> Bindings<'db> {
        let item = self.item(def);
        Bindings { scope: self, def, code: &item.code, decorations: &item.decorations, ty: item.ty }
    }

    /// `index` counts the parameters that the function declares.
    pub fn parameter_bindings(self, function: Def, index: usize) -> Bindings<'db> {
        let param = &self.item(function).params[index];
        Bindings { decorations: &param.decorations, ty: param.ty, ..self.bindings(function) }
    }
}

impl<'db> Bindings<'db> {
    /// `vk::binding`, `gl::binding` or `layout(binding = …, set = …)`. What is left out is zero.
    pub fn vulkan(self) -> Option<Written<VulkanBinding>> {
        let argument = |attribute: Option<&Attribute>, position: usize| {
            attribute.and_then(|it| it.args.get(position)).map_or(Some(0), |expr| self.number(*expr))
        };
        if let Some(attribute) = self.find(&["vk_binding", "gl_binding"], &[]) {
            let binding = VulkanBinding { index: argument(Some(attribute), 0), set: argument(Some(attribute), 1) };
            return Some(self.written(attribute, binding));
        }
        let (index, set) = (self.find(&[], &["binding"]), self.find(&[], &["set"]));
        Some(self.written(index.or(set)?, VulkanBinding { index: argument(index, 0), set: argument(set, 0) }))
    }

    /// In bytes: `vk::offset`, or GLSL's `offset` of an atomic counter.
    pub fn offset(self) -> Option<Written<Number>> {
        self.numbered("vk_offset", "offset")
    }

    pub fn location(self) -> Option<Written<Number>> {
        self.numbered("vk_location", "location")
    }

    /// Which source of dual-source blending an output is.
    pub fn index(self) -> Option<Written<Number>> {
        self.numbered("vk_index", "index")
    }

    pub fn constant_id(self) -> Option<Written<Number>> {
        self.numbered("vk_constant_id", "constant_id")
    }

    pub fn input_attachment(self) -> Option<Written<Number>> {
        self.numbered("vk_input_attachment_index", "input_attachment_index")
    }

    pub fn push_constant(self) -> Option<Written<()>> {
        self.flag(&["vk_push_constant", "push_constant"], &["push_constant"])
    }

    pub fn shader_record(self) -> Option<Written<()>> {
        self.flag(&["vk_shader_record", "shader_record"], &["shaderRecordEXT", "shaderRecordNV"])
    }

    /// With or without a [`Bindings::constant_id`].
    pub fn specialization_constant(self) -> Option<Written<()>> {
        self.flag(&["SpecializationConstant", "vk_specialization_constant", "vk_constant_id"], &["constant_id"])
    }

    /// A name that is no format's counts as [`ImageFormat::UNKNOWN`].
    pub fn format(self) -> Option<Written<ImageFormat>> {
        if let Some(attribute) = self.find(&["format", "vk_image_format"], &[]) {
            let (ExprKind::Name(name) | ExprKind::Literal(Literal::String(name))) =
                self.code[*attribute.args.first()?].kind
            else {
                return None;
            };
            return Some(self.written(attribute, ImageFormat::named(&name).unwrap_or(ImageFormat::UNKNOWN)));
        }
        self.styled(AttributeStyle::Layout)
            .find_map(|entry| Some(self.written(entry, ImageFormat::named(&entry.name)?)))
    }

    /// `unorm` or `snorm` in the declaration's type, or in an alias that this names.
    pub fn norm(self) -> Option<Norm> {
        self.norm_within(DEEPEST_ALIAS)
    }

    fn norm_within(self, aliases_left: u32) -> Option<Norm> {
        let within = self.code[self.ty?].span;
        for expr in &self.code.exprs {
            let ExprKind::Qualified { keywords, .. } = &expr.kind else { continue };
            if expr.span.start < within.start || within.end < expr.span.end {
                continue;
            }
            if let Some(norm) = keywords.iter().find_map(|keyword| Norm::named(keyword)) {
                return Some(norm);
            }
        }
        if self.def.is_builtin() || aliases_left == 0 {
            return None;
        }
        self.def.header_ir(self.scope.db).references_in(within).find_map(|reference| match reference.symbol {
            Symbol::Def(DefRef { def, .. }) if !def.is_builtin() && self.scope.kind(def) == ItemKind::Alias => {
                let alias = self.scope.bindings(def);
                alias.norm_keyword().or_else(|| alias.norm_within(aliases_left - 1))
            }
            _ => None,
        })
    }

    /// As in `typedef unorm float4 Colour;`.
    fn norm_keyword(self) -> Option<Norm> {
        self.styled(AttributeStyle::Keyword).find_map(|keyword| Norm::named(&keyword.name))
    }

    /// The texture that is declared with this type, or with an array of it.
    pub fn texture(self, ty: Ty) -> Option<Texture> {
        Some(ty.without_arrays().as_texture()?.declared_with(self.format_or_default(), self.norm()))
    }

    /// None if the compiler is left to infer one.
    pub fn format_or_default(self) -> Option<ImageFormat> {
        let default = self.scope.module_of(self.def).unknown_image_formats.then_some(ImageFormat::UNKNOWN);
        self.format().map(|format| format.value).or(default)
    }

    /// GLSL's `std140`, `std430` or `scalar`.
    pub fn data_layout(self) -> Option<Written<DataLayout>> {
        self.styled(AttributeStyle::Layout).find_map(|entry| {
            let layout = match entry.name.as_str() {
                "std140" => DataLayout::Std140,
                "std430" => DataLayout::Std430,
                "scalar" => DataLayout::Scalar,
                _ => return None,
            };
            Some(self.written(entry, layout))
        })
    }

    pub fn semantic(self) -> Option<Written<Semantic>> {
        let is_varying = |it: &&Attribute| !matches!(it.name.as_str(), "register" | "packoffset" | "read" | "write");
        let attribute = self.decorations.semantics().find(is_varying)?;
        let (name, index) = split_index(&attribute.name);
        let name = if name.len() == attribute.name.len() { attribute.name } else { Name::new(name) };
        let semantic = Semantic { name, index: index.unwrap_or(0), text: attribute.name };
        Some(self.written(attribute, semantic))
    }

    /// See [`Semantic::system_value`].
    pub fn system_value(self) -> Option<Name> {
        self.semantic()?.value.system_value()
    }

    /// The language allows only one.
    pub fn interpolation(self) -> Option<Written<Interpolation>> {
        self.styled(AttributeStyle::Keyword).find_map(|keyword| {
            let interpolation = match keyword.name.as_str() {
                "nointerpolation" | "flat" => Interpolation::Flat,
                "linear" => Interpolation::Linear,
                "noperspective" => Interpolation::NoPerspective,
                "centroid" => Interpolation::Centroid,
                "sample" => Interpolation::Sample,
                "pervertex" => Interpolation::PerVertex,
                _ => return None,
            };
            Some(self.written(keyword, interpolation))
        })
    }

    pub fn is_interpolated(self, interpolation: Interpolation) -> bool {
        self.interpolation().is_some_and(|written| written.value == interpolation)
    }

    pub fn is_coherent(self) -> bool {
        self.decorations.attributes.iter().any(|it| matches!(it.name.as_str(), "coherent" | "globallycoherent"))
    }

    pub fn bit_width(self) -> Option<Written<Number>> {
        let width = self.styled(AttributeStyle::BitWidth).next()?;
        Some(self.written(width, self.number(*width.args.first()?)))
    }

    fn styled(self, style: AttributeStyle) -> impl Iterator<Item = &'db Attribute> {
        self.decorations.attributes.iter().filter(move |attribute| attribute.style == style)
    }

    #[inline]
    fn find(self, in_brackets: &[&str], in_layout: &[&str]) -> Option<&'db Attribute> {
        self.decorations.attributes.iter().find(|attribute| match attribute.style {
            AttributeStyle::Bracket => in_brackets.contains(&attribute.name.as_str()),
            AttributeStyle::Layout => in_layout.contains(&attribute.name.as_str()),
            _ => false,
        })
    }

    #[inline]
    fn flag(self, in_brackets: &[&str], in_layout: &[&str]) -> Option<Written<()>> {
        Some(self.written(self.find(in_brackets, in_layout)?, ()))
    }

    #[inline]
    fn numbered(self, in_brackets: &str, in_layout: &str) -> Option<Written<Number>> {
        let attribute = self.find(&[in_brackets], &[in_layout])?;
        Some(self.written(attribute, attribute.args.first().and_then(|expr| self.number(*expr))))
    }

    fn number(self, expr: ExprId) -> Number {
        match self.code[expr].kind {
            ExprKind::Literal(Literal::Int(value, _)) => value.try_into().ok(),
            _ => lower::header_constant(self.scope.inside(self.def), expr)?.try_into().ok(),
        }
    }

    fn written<T>(self, attribute: &Attribute, value: T) -> Written<T> {
        Written { value, site: self.site(attribute.name_span) }
    }

    fn site(self, span: Span) -> Site {
        Site::new(self.def, Part::Header, span)
    }
}

/// `row_major` or `column_major` on a declaration. It is read once, to become a part of the declared type.
pub(crate) fn matrix_order(decorations: &Decorations) -> Option<MatrixOrder> {
    let mut keywords = decorations.attributes.iter().filter(|attribute| attribute.style == AttributeStyle::Keyword);
    keywords.find_map(|keyword| MatrixOrder::named(&keyword.name))
}

/// `t3` is `t` and 3.
fn split_index(word: &str) -> (&str, Number) {
    let name = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (name, word[name.len()..].parse().ok())
}
