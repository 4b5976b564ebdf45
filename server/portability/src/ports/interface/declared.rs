//! The text of a variable, a field, a parameter or a result, and the places in it where something can be added.

use semantics::binding::Bindings;
use semantics::{Db, Def, Part, Scope, Site};
use syntax::ast::{Attribute, AttributeStyle, Decorations, ExprId, Ident, Modifiers};
use syntax::{Location, Name, Span, TextRange};

use crate::finding::Edit;
use crate::fixes::source::Written;
use crate::refusal::Declaration;

/// Tokens are counted from the start of the header that it stands in.
#[derive(Clone, Copy)]
pub(super) struct Declared<'db> {
    db: &'db dyn Db,
    declaration: Declaration,
    owner: Def,
    ident: Ident,
    ty: Option<ExprId>,
    first: u32,
    pub(super) decorations: &'db Decorations,
}

impl<'db> Declared<'db> {
    pub(super) fn new(db: &'db dyn Db, declaration: Declaration) -> Self {
        match declaration {
            Declaration::Parameter(owner, index) => {
                let param = &owner.item(db).params[index];
                let (ident, decorations) = (param.name, &param.decorations);
                Declared { db, declaration, owner, ident, ty: param.ty, first: param.span.start, decorations }
            }
            Declaration::Result(owner) | Declaration::Field(owner) | Declaration::Global(owner) => {
                let item = owner.item(db);
                Declared {
                    db,
                    declaration,
                    owner,
                    ident: item.name,
                    ty: item.ty,
                    first: 0,
                    decorations: &item.decorations,
                }
            }
        }
    }

    pub(super) fn name(self) -> Name {
        self.ident.name
    }

    pub(super) fn bindings(self) -> Bindings<'db> {
        let scope = Scope::of(self.db, self.owner);
        match self.declaration {
            Declaration::Parameter(function, index) => scope.parameter_bindings(function, index),
            _ => scope.bindings(self.owner),
        }
    }

    pub(super) fn token(self, index: u32) -> Option<&'static str> {
        let (unit, base) = Site::new(self.owner, Part::Header, self.ident.span()).unit_and_base(self.db)?;
        let tokens = &unit.preprocessed(self.db).tokens;
        Some(tokens.get(base.checked_add(index)? as usize)?.text.as_str())
    }

    /// None if a macro makes the first or the last token.
    pub(super) fn written(self, span: Span) -> Option<Written<'db>> {
        Written::at(self.db, Site::new(self.owner, Part::Header, span))
    }

    /// As [`Declared::written`], but a macro may stand for a part of the declaration, as long as it is not the name.
    pub(super) fn covering(self, span: Span) -> Option<Written<'db>> {
        let name = self.written(self.ident.span())?;
        let location = Site::new(self.owner, Part::Header, span).location(self.db)?;
        (location.file == name.location.file).then(|| Written::of(self.db, location))
    }

    /// Its type as it stands before the name, without the brackets that follow the name.
    pub(super) fn type_span(self) -> Option<Span> {
        let span = self.owner.item(self.db).code[self.ty?].span;
        let is_before_name = span.start < self.ident.token;
        Some(if is_before_name { Span { end: span.end.min(self.ident.token), ..span } } else { span })
    }

    /// The token after its name, its type and its array lengths; for a result, the brace that opens the body.
    pub(super) fn end_of_declarator(self) -> Option<u32> {
        if let Declaration::Result(function) = self.declaration {
            let place = function.place(self.db)?;
            return Some(place.braces?.start - place.whole.start);
        }
        let mut end = self.type_span()?.end.max(self.ident.token + 1);
        let mut depth = 0;
        loop {
            match self.token(end)? {
                "[" => depth += 1,
                "]" if depth > 0 => depth -= 1,
                _ if depth == 0 => return Some(end),
                _ => {}
            }
            end += 1;
        }
    }

    /// Whether it shares its type and attributes with no other variable, as `a` does with `b` in `float a, b;`.
    pub(super) fn is_alone(self) -> bool {
        if !matches!(self.declaration, Declaration::Field(_) | Declaration::Global(_)) {
            return true;
        }
        let start = |def: Def| Some((def.origin(self.db)?.0, def.place(self.db)?.whole.start));
        let neighbours = [self.owner.index.checked_sub(1), Some(self.owner.index + 1)];
        let count = self.owner.module.defs(self.db).count() as u32;
        let mut neighbours = neighbours.into_iter().flatten().filter(|index| *index < count);
        neighbours.all(|index| start(Def { index, ..self.owner }) != start(self.owner))
    }

    /// From its first attribute to its semantic, or else to the end of its declarator.
    pub(super) fn whole(self) -> Option<Span> {
        let last = self.decorations.semantics().map(|semantic| semantic.span.end.max(semantic.name_span.end)).max();
        Some(Span { start: self.first, end: self.end_of_declarator()?.max(last.unwrap_or(0)) })
    }

    /// Gives it a semantic, in place of any that it has.
    pub(super) fn with_semantic(self, semantic: &str) -> Option<Edit> {
        if let Some(old) = self.bindings().semantic() {
            return Some(Written::at(self.db, old.site)?.edit(semantic));
        }
        let last = self.written(Span::token(self.end_of_declarator()?.checked_sub(1)?))?;
        Some(last.end().edit(format!(" : {semantic}")))
    }

    /// Puts a keyword after its other modifiers.
    pub(super) fn with_keyword(self, keyword: &str) -> Option<Edit> {
        let is_introduced = self.decorations.modifiers.intersects(Modifiers::LET | Modifiers::VAR);
        let first = self.type_span()?.start.min(self.ident.token).checked_sub(is_introduced.into())?;
        Some(self.covering(Span::token(first))?.start().edit(format!("{keyword} ")))
    }

    /// Puts an attribute, with its brackets, before all else.
    pub(super) fn with_attribute(self, attribute: &str) -> Option<Edit> {
        let first = self.covering(Span::token(self.first))?;
        self.is_alone().then(|| first.start().edit(format!("{attribute} ")))
    }

    /// The attribute whose name is at the site.
    pub(super) fn attribute_at(self, site: Site) -> Option<&'db Attribute> {
        self.decorations.attributes.iter().find(|attribute| attribute.name_span == site.span)
    }

    /// Writes another attribute, given without brackets, in place of the one in brackets whose name is at the site.
    pub(super) fn replacing_attribute(self, site: Site, attribute: &str) -> Option<Edit> {
        let old = self.attribute_at(site).filter(|it| it.style == AttributeStyle::Bracket)?;
        let mut span = old.span;
        while self.token(span.start)? == "[" {
            span = Span { start: span.start + 1, end: span.end - 1 };
        }
        let written = self.written(span)?;
        self.is_alone().then(|| written.edit(attribute))
    }

    /// Takes away the attribute whose name is at the site, with the white space that follows. It must have its
    /// brackets to itself.
    pub(super) fn without_attribute(self, site: Site) -> Option<Edit> {
        let span = self.attribute_at(site)?.span;
        if self.token(span.start)? != "[" {
            return None;
        }
        let Location { file, range } = self.written(span)?.location;
        let rest = &self.db.text(file)[range.end().into()..];
        let blank = (rest.len() - rest.trim_start().len()) as u32;
        let range = TextRange::new(range.start(), range.end() + syntax::TextSize::new(blank));
        Some(Edit { location: Location { file, range }, text: String::new() })
    }
}

/// From the start of one text to the end of another, which follows it in the same file.
pub(super) fn between<'db>(db: &'db dyn Db, first: Written<'_>, last: Written<'_>) -> Option<Written<'db>> {
    let (first, last) = (first.location, last.location);
    if first.file != last.file || last.range.end() < first.range.start() {
        return None;
    }
    Some(Written::of(db, Location { range: TextRange::new(first.range.start(), last.range.end()), ..first }))
}
