//! Types and signatures as a user would write them.

use std::fmt::{self, Write};

use itertools::Itertools;
use syntax::ast::{ItemKind, Modifiers};

use super::{Shape, Ty, TyKind, UNSIZED};
use crate::db::Db;
use crate::def::DefRef;
use crate::known::Known;
use crate::module::has_this;
use crate::resource::{Dimension, ResourceAccess, ResourceKind, Texture};
use crate::scope::Scope;
use crate::solve::{Direction, Signature};

impl Ty {
    pub fn display(self, db: &dyn Db) -> impl fmt::Display {
        Shown { db, ty: self }
    }
}

struct Shown<'db> {
    db: &'db dyn Db,
    ty: Ty,
}

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let db = self.db;
        let list = |types: &[Ty]| types.iter().map(|ty| ty.display(db)).join(", ");
        match *self.ty.kind() {
            TyKind::Error => f.write_str("{unknown}"),
            TyKind::Undecided => f.write_str("{…}"),
            TyKind::Scalar(scalar) => f.write_str(scalar.name()),
            TyKind::Named(named) => match short_form(db, self.ty) {
                Some(short) => f.write_str(&short),
                None => f.write_str(&path(db, named)),
            },
            TyKind::Param(param) => f.write_str(&param.name),
            TyKind::Associated(it) => {
                write!(f, "{}.{}", it.args.last().unwrap_or(&Ty::error()).display(db), it.def.name(db))
            }
            TyKind::Constant(constant) => f.write_str(&constant.def.name(db)),
            TyKind::Conjunction(parts) => write!(f, "{}", parts.iter().map(|part| part.display(db)).format(" & ")),
            TyKind::Function { params, result } | TyKind::Lambda { params, result } => {
                let keyword = if matches!(self.ty.kind(), TyKind::Function { .. }) { "functype" } else { "" };
                write!(
                    f,
                    "{keyword}({}) -> {}",
                    parameters(db, &Signature::of_function_type(params, result)),
                    result.display(db)
                )
            }
            TyKind::Pack(parts) => f.write_str(&list(&parts)),
            TyKind::Each(pack) => write!(f, "each {}", pack.display(db)),
            TyKind::Expand(pattern) => write!(f, "expand {}", pattern.display(db)),
            TyKind::Int(value) => write!(f, "{value}"),
            TyKind::Operation(operator, operands) => match *operands {
                [value] => write!(f, "{operator}{}", value.display(db)),
                [a, b, c] => write!(f, "({} ? {} : {})", a.display(db), b.display(db), c.display(db)),
                _ => write!(f, "({})", operands.iter().map(|it| it.display(db)).format(&format!(" {operator} "))),
            },
            TyKind::Query(keyword, operands) => write!(f, "{}({})", keyword.text(), list(&operands)),
        }
    }
}

/// `float3`, `int[4]`, `Texture2D<float4>` and the like.
fn short_form(db: &dyn Db, ty: Ty) -> Option<String> {
    if ty.as_array().is_some() {
        let (mut element, mut lengths) = (ty, String::new());
        while let Some((inner, length)) = element.as_array() {
            let length = if length.as_int() == Some(UNSIZED) { String::new() } else { length.display(db).to_string() };
            lengths = format!("[{length}]{lengths}");
            element = inner;
        }
        return Some(format!("{}{lengths}", element.display(db)));
    }
    if ty.is(Known::None) || ty.is(Known::NullPtr) {
        return Some(if ty.is(Known::None) { "none" } else { "nullptr" }.to_owned());
    }
    if let Some(input) = ty.as_resource().filter(|resource| resource.kind == ResourceKind::SubpassInput) {
        let is_multisampled = ty.as_named()?.args.get(1)?.as_int()? != 0;
        return Some(format!(
            "SubpassInput{}<{}>",
            if is_multisampled { "MS" } else { "" },
            input.element?.display(db)
        ));
    }
    let small = |count: Ty| count.as_int().filter(|count| (1..=4).contains(count));
    match ty.shape() {
        (element, Shape::Vector(count)) => Some(format!("{}{}", element.as_scalar()?.name(), small(count)?)),
        (element, Shape::Matrix { rows, columns, .. }) => {
            let matrix = format!("{}{}x{}", element.as_scalar()?.name(), small(rows)?, small(columns)?);
            Some(match ty.matrix_order() {
                Some(order) => format!("{} {matrix}", order.keyword()),
                None => matrix,
            })
        }
        _ => texture_alias(db, ty.as_texture()?),
    }
}

/// The name under which the core module offers a `_Texture`, if it has one.
fn texture_alias(db: &dyn Db, texture: Texture) -> Option<String> {
    let access = match texture.access {
        ResourceAccess::ReadWrite => "RW",
        ResourceAccess::Write => "W",
        ResourceAccess::RasterizerOrdered => "RasterizerOrdered",
        ResourceAccess::Feedback => "Feedback",
        _ => "",
    };
    let noun = match texture.dimension {
        _ if texture.is_combined => "Sampler",
        Dimension::Buffer => "",
        _ => "Texture",
    };
    let dimension = match texture.dimension {
        Dimension::One => "1D",
        Dimension::Two => "2D",
        Dimension::Three => "3D",
        Dimension::Cube => "Cube",
        Dimension::Buffer => "Buffer",
    };
    let depth = if texture.is_depth && !texture.is_combined { "Depth" } else { "" };
    let multisampled = if texture.is_multisampled { "MS" } else { "" };
    let array = if texture.is_array { "Array" } else { "" };
    let shadow = if texture.is_depth && texture.is_combined { "Shadow" } else { "" };
    let name = format!("{access}{depth}{noun}{dimension}{multisampled}{array}{shadow}");

    let core = &builtins::library().core;
    let alias = core.item(*core.named(&name).first()?);
    let takes_texel = alias.generics.first().is_some_and(|param| !param.is_value);
    Some(if takes_texel { format!("{name}<{}>", texture.texel.display(db)) } else { name })
}

/// The name with its enclosing types, and with the generic arguments that differ from their defaults.
fn path(db: &dyn Db, target: DefRef) -> String {
    let scope = Scope::of(db, target.def);
    let mut text = match scope.parent(target.def) {
        Some(def) if has_this(scope.kind(def)) => {
            let args = target.args.iter().copied().take(scope.outer_args(target.def).len()).collect();
            format!("{}.", scope.type_of(DefRef { def, args }).display(db))
        }
        _ => String::new(),
    };
    let item = scope.item(target.def);
    if item.kind == ItemKind::Function
        && !item.name.name.starts_with(|first: char| first.is_alphabetic() || first == '_')
    {
        text.push_str("operator");
    }
    text.push_str(&item.name.name);
    let own = if scope.is_unspecialised(target) {
        scope.own_params(target.def)
    } else {
        target.args.get(scope.outer_args(target.def).len()..).unwrap_or_default()
    };
    let own = &own[..own.len().min(item.generics.len())];
    let is_default = |position: usize| {
        scope.generic_default(target.def, position).map(|it| scope.subst(it, &target.args)) == Some(own[position])
    };
    let is_numeric = [Known::Vector, Known::Matrix].iter().any(|known| known.def() == Some(target.def));
    let least = if is_numeric { own.len().min(3) } else { own.len().min(1) };
    let shown = (least..own.len()).rev().find(|position| !is_default(*position)).map_or(least, |last| last + 1);
    if shown > 0 {
        _ = write!(text, "<{}>", own[..shown].iter().map(|arg| arg.display(db)).format(", "));
    }
    text
}

fn parameters(db: &dyn Db, signature: &Signature) -> String {
    let shown = signature.params.iter().map(|param| {
        let direction = match param.direction {
            Direction::In => "",
            Direction::Out => "out ",
            Direction::InOut => "inout ",
            Direction::Ref => "__ref ",
            Direction::ConstRef => "__constref ",
        };
        format!("{direction}{} {}", param.ty.display(db), param.name).trim_end().to_owned()
    });
    shown.collect::<Vec<_>>().join(", ")
}

impl Scope<'_> {
    /// The declaration in one line, with the arguments that are known put in.
    pub fn display_signature(self, target: DefRef) -> String {
        let db = self.db;
        let item = self.item(target.def);
        let is_member = self.parent(target.def).is_some_and(|parent| has_this(self.kind(parent)));
        let is_static = is_member && item.decorations.modifiers.contains(Modifiers::STATIC);
        let prefix = if is_static { "static " } else { "" };
        let keyword = match item.kind {
            ItemKind::Function | ItemKind::Subscript => {
                let signature = self.signature_of(target);
                return format!(
                    "{prefix}{} {}({})",
                    signature.result.display(db),
                    path(db, target),
                    parameters(db, &signature)
                );
            }
            ItemKind::Constructor => {
                return format!("{}({})", path(db, target), parameters(db, &self.signature_of(target)));
            }
            ItemKind::Variable | ItemKind::Property => {
                let property = if item.kind == ItemKind::Property { "property " } else { "" };
                return format!("{prefix}{property}{} {}", self.type_of(target).display(db), path(db, target));
            }
            ItemKind::Alias => return format!("typealias {} = {}", path(db, target), self.type_of(target).display(db)),
            ItemKind::Extension => return format!("extension {}", self.type_of(target).display(db)),
            ItemKind::Struct => "struct ",
            ItemKind::Class => "class ",
            ItemKind::Interface => "interface ",
            ItemKind::Enum => "enum ",
            ItemKind::AssociatedType => "associatedtype ",
            ItemKind::GlobalTypeParam => "type_param ",
            ItemKind::Namespace => "namespace ",
            ItemKind::Buffer => "cbuffer ",
            _ => "",
        };
        format!("{keyword}{}", path(db, target))
    }
}
