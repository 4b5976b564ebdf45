//! Faults in a program's meaning, placed so that they survive edits elsewhere.

use syntax::{Code, Location, Missing, Name, Severity, Span};

use crate::codes;
use crate::db::Db;
use crate::def::{Def, ModuleId, Visibility};
use crate::scope::Scope;
use crate::unit::Unit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Header,
    Body,
}

/// Tokens of one declaration's header or body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub def: Def,
    pub part: Part,
    pub span: Span,
    /// The token on whose line the compiler reports a fault here, such as a call's parenthesis.
    pub anchor: u32,
}

impl Site {
    pub fn new(def: Def, part: Part, span: Span) -> Site {
        Site { def, part, span, anchor: span.start }
    }

    /// The index, among its unit's tokens, from which the span counts.
    pub fn base(self, db: &dyn Db) -> Option<u32> {
        Some(self.unit_and_base(db)?.1)
    }

    pub fn unit_and_base(self, db: &dyn Db) -> Option<(Unit, u32)> {
        let (unit, item) = self.def.origin(db)?;
        let place = unit.parsed(db).places[item.0 as usize];
        match self.part {
            Part::Header => Some((unit, place.whole.start)),
            Part::Body => Some((unit, place.braces?.start)),
        }
    }

    /// The text that the user sees. None in a built-in. Changes with every edit to the unit.
    pub fn location(self, db: &dyn Db) -> Option<Location> {
        let (unit, base) = self.unit_and_base(db)?;
        Some(unit.preprocessed(db).location(self.span.shifted(base)))
    }

    /// Where a finding stands: the whole span if that starts on the compiler's line, else the anchor.
    pub fn reported_location(self, db: &dyn Db) -> Option<Location> {
        let (unit, base) = self.unit_and_base(db)?;
        let tokens = unit.preprocessed(db);
        let (whole, anchor) = (tokens.location(self.span.shifted(base)), tokens.reported_location(base + self.anchor));
        let between = usize::from(whole.range.start())..usize::from(anchor.range.start());
        let shares_line = db.text(whole.file).get(between).is_some_and(|text| !text.contains('\n'));
        Some(if whole.file == anchor.file && shares_line { whole } else { anchor })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    pub site: Site,
    /// Notes on built-ins have no location.
    pub related: Vec<(String, Site)>,
    pub missing: Option<Missing>,
    pub remedy: Option<Remedy>,
}

/// What an editor needs in order to offer a fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// The tokens of the site are unknown; this text is close to them.
    Respell(Site, Name),
    /// This method changes its object.
    MarkMutating(Def),
    /// The type lacks this requirement of an interface.
    Implement(crate::def::DefRef),
    /// This declaration is not visible at the site.
    Expose(Def),
    /// The gradients of these values are lost in a struct, which a function of the user's may fill.
    KeepGradient { values: Vec<Site>, holder: Def, filler: Option<Def> },
}

impl Diagnostic {
    #[cold]
    pub fn error(code: Code, site: Site, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            code,
            severity: Severity::Error,
            message: message.into(),
            site,
            related: Vec::new(),
            missing: None,
            remedy: None,
        }
    }

    #[cold]
    pub fn warning(code: Code, site: Site, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(code, site, message) }
    }

    /// `subject` is what the message calls the declaration.
    #[cold]
    pub(crate) fn not_visible(scope: Scope<'_>, def: Def, subject: &str, site: Site) -> Diagnostic {
        let reach = match scope.visibility(def) {
            Visibility::Private => "private",
            _ => "internal to its module",
        };
        let error = Diagnostic::error(codes::NOT_VISIBLE, site, format!("{subject} is {reach}"));
        let error = Diagnostic { remedy: Some(Remedy::Expose(def)), ..error };
        error.with_note(def.name_site(scope.db), "declared here; `public` would expose it")
    }

    pub fn lacking(self, missing: Missing) -> Diagnostic {
        Diagnostic { missing: Some(missing), ..self }
    }

    /// Suggests `meant` for the tokens of `wrong`.
    pub fn suggesting(mut self, wrong: Site, meant: Name) -> Diagnostic {
        self.message += &format!("; did you mean `{meant}`?");
        Diagnostic { remedy: Some(Remedy::Respell(wrong, meant)), ..self }
    }

    pub fn with_note(mut self, site: Site, message: impl Into<String>) -> Diagnostic {
        self.related.push((message.into(), site));
        self
    }
}

impl ModuleId {
    /// The module's own faults of meaning. Its units' `Preprocessed` and `Parse` hold the rest.
    pub fn diagnostics(self, db: &dyn Db) -> Vec<&Diagnostic> {
        // The compiler has accepted it, and its text is only an outline.
        if self.is_precompiled(db) {
            return Vec::new();
        }
        crate::checks::module_diagnostics(db, self)
    }
}
