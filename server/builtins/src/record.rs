//! The committed form of the index: one JSON line of facts for each declaration.

use serde::{Deserialize, Serialize};
use syntax::Name;
use syntax::ast::{
    Attribute, AttributeStyle, Code, Constraint, ConstraintKind, Decorations, ExprId, GenericParam, Ident, Item,
    ItemKind, Modifiers, Param,
};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

macro_rules! sparse_records {
    ($($(#[$meta:meta])* struct $name:ident { $($(#[$field_meta:meta])* $field:ident: $ty:ty,)* })*) => {$(
        $(#[$meta])*
        #[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[$field_meta])* #[serde(skip_serializing_if = "is_default")] pub $field: $ty,)*
        }
    )*};
}

sparse_records! {
    /// Members follow their parent, one level deeper, so that no line names another by number.
    struct Record {
        depth: usize,
        kind: ItemKind,
        name: Name,
        generics: Vec<GenericRecord>,
        constraints: Vec<ConstraintRecord>,
        params: Vec<ParamRecord>,
        ty: Option<String>,
        value: Option<String>,
        bases: Vec<String>,
        modifiers: Modifiers,
        attributes: Vec<AttributeRecord>,
        has_body: bool,
        /// The key of its capability set in the table of sets.
        requires: Option<String>,
        /// What it does that matters to code generation, in the terms of the `portability` crate.
        steps: Vec<serde_json::Value>,
    }

    struct GenericRecord {
        name: Name,
        is_value: bool,
        is_pack: bool,
        ty: Option<String>,
        default: Option<String>,
    }

    struct ConstraintRecord {
        /// Absent for the usual kind, conformance.
        kind: Option<ConstraintKind>,
        subject: String,
        bound: Option<String>,
        is_optional: bool,
    }

    struct ParamRecord {
        name: Name,
        ty: Option<String>,
        default: Option<String>,
        modifiers: Modifiers,
        attributes: Vec<AttributeRecord>,
    }

    struct AttributeRecord {
        name: Name,
        /// Absent for the usual style, brackets.
        style: Option<AttributeStyle>,
        args: Vec<String>,
    }
}

impl Record {
    /// The header of `item`, with the attributes and arguments that `keep` returns.
    pub fn new(item: &Item, depth: usize, keep: impl Fn(&Attribute) -> Option<Vec<ExprId>>) -> Record {
        let text = |expr: ExprId| item.code.display(expr).to_string();
        let attributes = |decorations: &Decorations| {
            let kept = decorations.attributes.iter().filter_map(|attribute| Some((attribute, keep(attribute)?)));
            kept.map(|(attribute, args)| AttributeRecord {
                name: attribute.name,
                style: Some(attribute.style).filter(|style| *style != AttributeStyle::Bracket),
                args: args.into_iter().map(text).collect(),
            })
            .collect()
        };
        let generic = |param: &GenericParam| GenericRecord {
            name: param.name.name,
            is_value: param.is_value,
            is_pack: param.is_pack,
            ty: param.ty.map(text),
            default: param.default.map(text),
        };
        let constraint = |constraint: &Constraint| ConstraintRecord {
            kind: Some(constraint.kind).filter(|kind| *kind != ConstraintKind::Conforms),
            subject: text(constraint.subject),
            bound: constraint.bound.map(text),
            is_optional: constraint.is_optional,
        };
        let param = |param: &Param| ParamRecord {
            name: param.name.name,
            ty: param.ty.map(text),
            default: param.default.map(text),
            modifiers: param.decorations.modifiers,
            attributes: attributes(&param.decorations),
        };
        Record {
            depth,
            kind: item.kind,
            name: item.name.name,
            generics: item.generics.iter().map(generic).collect(),
            constraints: item.constraints.iter().map(constraint).collect(),
            params: item.params.iter().map(param).collect(),
            ty: item.ty.map(text),
            value: item.value.map(text),
            bases: item.bases.iter().copied().map(text).collect(),
            modifiers: item.decorations.modifiers,
            attributes: attributes(&item.decorations),
            has_body: item.has_body,
            requires: None,
            steps: Vec::new(),
        }
    }

    /// The item, as yet without parent or children.
    pub fn to_item(&self) -> Result<Item, String> {
        let mut reader = Reader::default();
        let mut item = Item { kind: self.kind, name: ident(self.name), has_body: self.has_body, ..Item::default() };
        for param in &self.generics {
            let (ty, default) = (reader.optional(&param.ty)?, reader.optional(&param.default)?);
            let (is_value, is_pack) = (param.is_value, param.is_pack);
            item.generics.push(GenericParam { name: ident(param.name), is_value, is_pack, ty, default });
        }
        for constraint in &self.constraints {
            item.constraints.push(Constraint {
                kind: constraint.kind.unwrap_or(ConstraintKind::Conforms),
                subject: reader.expr(&constraint.subject)?,
                bound: reader.optional(&constraint.bound)?,
                is_optional: constraint.is_optional,
            });
        }
        for param in &self.params {
            item.params.push(Param {
                name: ident(param.name),
                decorations: reader.decorations(param.modifiers, &param.attributes)?,
                ty: reader.optional(&param.ty)?,
                default: reader.optional(&param.default)?,
                ..Param::default()
            });
        }
        item.ty = reader.optional(&self.ty)?;
        item.value = reader.optional(&self.value)?;
        item.bases = reader.all(&self.bases)?;
        item.decorations = reader.decorations(self.modifiers, &self.attributes)?;
        item.code = reader.code;
        Ok(item)
    }
}

fn ident(name: Name) -> Ident {
    Ident { name, token: 0 }
}

#[derive(Default)]
struct Reader {
    code: Code,
}

impl Reader {
    fn expr(&mut self, text: &str) -> Result<ExprId, String> {
        syntax::parse_expression(text, &mut self.code).ok_or_else(|| format!("`{text}` is not an expression"))
    }

    fn optional(&mut self, text: &Option<String>) -> Result<Option<ExprId>, String> {
        text.as_deref().map(|text| self.expr(text)).transpose()
    }

    fn all(&mut self, texts: &[String]) -> Result<Vec<ExprId>, String> {
        texts.iter().map(|text| self.expr(text)).collect()
    }

    fn decorations(&mut self, modifiers: Modifiers, records: &[AttributeRecord]) -> Result<Decorations, String> {
        let attribute = |record: &AttributeRecord| {
            Ok(Attribute {
                style: record.style.unwrap_or(AttributeStyle::Bracket),
                name: record.name,
                args: self.all(&record.args)?,
                name_span: Default::default(),
                span: Default::default(),
            })
        };
        Ok(Decorations { modifiers, attributes: records.iter().map(attribute).collect::<Result<_, String>>()? })
    }
}
