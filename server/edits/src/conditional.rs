//! The `#if` groups of a file.

use semantics::Db;
use syntax::{FileId, Location, Name, TextRange, TextSize};

use crate::condition::{Assignment, Condition, Test, Value, Variable};
use crate::directive::{Directive, directives};

/// From an `#if` to its `#endif`.
#[derive(Clone, Debug)]
pub struct Conditional {
    pub location: Location,
    /// It defines a macro, or includes or imports a file, so it bears on code that lies far from it.
    pub reaches_out: bool,
    /// What must hold for its `#if` to be read.
    enclosing: Condition,
    branches: Vec<Branch>,
}

#[derive(Clone, Debug)]
struct Branch {
    condition: Condition,
    /// The macros that it defines, outside any inner `#if`.
    defines: Vec<Name>,
}

impl Conditional {
    /// In order of their `#if`s. An include guard is left out, as is `#ifndef X` around a default for `X`: a choice
    /// there would only break the file.
    pub fn all_in(db: &dyn Db, file: FileId) -> Vec<Conditional> {
        let directives = directives(db, file);
        let end_of_file = TextSize::of(db.text(file));
        let mut found: Vec<Conditional> = Vec::new();
        // Indices into `found`; none for a guard.
        let mut open: Vec<Option<usize>> = Vec::new();
        for (index, directive) in directives.iter().enumerate() {
            let innermost = open.last().copied().flatten();
            let branch = || Branch { condition: Condition::of(directive, file), defines: Vec::new() };
            match (directive.name.text.as_str(), innermost) {
                ("if" | "ifdef" | "ifndef", _) if is_guard(&directives[index..], file) => open.push(None),
                ("if" | "ifdef" | "ifndef", _) => {
                    let location = Location { file, range: TextRange::new(directive.range.start(), end_of_file) };
                    let enclosing = open.iter().flatten().map(|outer| found[*outer].last_branch_is_taken());
                    let enclosing = Condition::All(enclosing.collect());
                    open.push(Some(found.len()));
                    found.push(Conditional { location, reaches_out: false, enclosing, branches: vec![branch()] });
                }
                ("elif" | "else", Some(innermost)) => found[innermost].branches.push(branch()),
                ("endif", _) => {
                    if let Some(Some(closed)) = open.pop() {
                        let range = &mut found[closed].location.range;
                        *range = TextRange::new(range.start(), directive.range.end());
                    }
                }
                (name @ ("define" | "undef" | "include"), _) => {
                    let Some(&owner) = open.iter().flatten().last() else { continue };
                    found[owner].reaches_out = true;
                    if let ("define", Some(branch)) = (name, found[owner].branches.last_mut()) {
                        branch.defines.extend(directive.operands.first().map(|token| token.text));
                    }
                }
                _ => {}
            }
        }
        for conditional in &mut found {
            conditional.reaches_out |= conditional.spells_any(db, &[Name::new("import"), Name::new("__include")]);
        }
        found
    }

    pub fn spells_any(&self, db: &dyn Db, names: &[Name]) -> bool {
        crate::spells_any_within(db, self.location, names)
    }

    fn last_branch_is_taken(&self) -> Condition {
        let last = self.branches.len() - 1;
        let earlier = self.branches[..last].iter().map(|branch| branch.condition.clone().negated());
        Condition::All(earlier.chain([self.branches[last].condition.clone()]).collect())
    }

    /// The branch that is read, if any. Fails with a variable that it needs.
    pub(crate) fn taken_branch(&self, values: &Assignment) -> Result<Option<usize>, Variable> {
        if !self.enclosing.holds(values)? {
            return Ok(None);
        }
        for (index, branch) in self.branches.iter().enumerate() {
            if branch.condition.holds(values)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    pub(crate) fn own_tests(&self) -> impl Iterator<Item = Test> {
        self.branches.iter().flat_map(|branch| branch.condition.tests())
    }

    pub(crate) fn all_tests(&self) -> impl Iterator<Item = Test> {
        self.enclosing.tests().into_iter().chain(self.own_tests())
    }

    /// The macros that it defines when `marker` is defined, and not when nothing is.
    pub(crate) fn macros_implied_by(&self, marker: Name) -> Vec<Name> {
        let mut values: Assignment = self.all_tests().map(|test| (test.variable(), Value::Undefined)).collect();
        let defines = |values: &Assignment| match self.taken_branch(values) {
            Ok(Some(index)) => self.branches[index].defines.clone(),
            _ => Vec::new(),
        };
        let without = defines(&values);
        values.insert(Variable::Macro(marker), Value::Number(1));
        defines(&values).into_iter().filter(|name| !without.contains(name)).collect()
    }
}

/// Whether the first directive tests that a macro is undefined, and the next defines it.
fn is_guard(directives: &[Directive<'_>], file: FileId) -> bool {
    let [test, define, ..] = directives else { return false };
    let Condition::Not(inner) = Condition::of(test, file) else { return false };
    let Condition::Test(Test::Defined(name)) = *inner else { return false };
    define.name.text == "define" && define.operands.first().is_some_and(|operand| operand.text == name)
}
