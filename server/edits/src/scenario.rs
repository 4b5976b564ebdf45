//! Choosing values of macros under which skipped code is read.

use std::fmt::Write;

use itertools::Itertools;
use portability::Edit;
use rustc_hash::{FxHashMap, FxHashSet};
use semantics::Db;
use syntax::{Location, Name, TextRange};

use crate::condition::{Assignment, Test, Value, Variable};
use crate::conditional::Conditional;

/// Each costs an analysis of the modules that it bears on.
const MAX_SCENARIOS: usize = 64;
/// Conditionals that have up to this many outcomes together are tried in all of them.
const MAX_OUTCOMES: usize = 32;
/// Bounds the search for those outcomes.
const MAX_STEPS: usize = 4096;
/// In a file with more outcomes than that, this many conditionals that spell a name are still tried in pairs.
const MAX_PAIRED: usize = 8;

/// Values for some macros, which override those of the settings and of `#define`s wherever a condition tests them.
pub struct Scenario {
    /// They put the values into the text, so that only the files that test one are analysed again.
    pub edits: Vec<Edit>,
    /// Where the conditionals stand for whose sake it was chosen.
    pub conditionals: Vec<Location>,
}

impl Scenario {
    /// Scenarios in which each branch of the conditionals is read, and passed over: in every combination if those are
    /// few, else in every combination within a file, else in pairs of those that spell one of `names`, else singly.
    /// Code for a C++ host is never turned on.
    pub fn covering(db: &dyn Db, conditionals: &[Conditional], names: &[Name]) -> Vec<Scenario> {
        if conditionals.is_empty() {
            return Vec::new();
        }
        let everywhere = db.known_files().flat_map(|file| Conditional::all_in(db, file)).collect_vec();
        let mut planner = Planner { fixed: host_macros(&everywhere), plans: Vec::new() };
        if !planner.cover(&conditionals.iter().collect_vec()) {
            for (_, in_file) in &conditionals.iter().chunk_by(|conditional| conditional.location.file) {
                planner.cover_file(db, &in_file.collect_vec(), names);
            }
        }
        let scenario = |plan: Plan| Scenario {
            edits: everywhere.iter().flat_map(|conditional| edits(conditional, &plan.values)).collect(),
            conditionals: plan.conditionals.into_iter().unique().collect(),
        };
        planner.plans.into_iter().map(scenario).filter(|scenario| !scenario.edits.is_empty()).collect()
    }
}

/// `__cplusplus`, and the macros that a header defines on seeing it; all undefined.
fn host_macros(conditionals: &[Conditional]) -> Assignment {
    let marker = Name::new("__cplusplus");
    let implied = conditionals.iter().flat_map(|conditional| conditional.macros_implied_by(marker));
    implied.chain([marker]).map(|name| (Variable::Macro(name), Value::Undefined)).collect()
}

/// What makes a conditional see the values.
fn edits(conditional: &Conditional, values: &Assignment) -> Vec<Edit> {
    let Location { file, range } = conditional.location;
    let mut edits = Vec::new();
    let mut definitions = String::new();
    for test in conditional.own_tests() {
        match (test, values.get(&test.variable())) {
            (_, None) => {}
            (Test::Opaque(_, range), Some(value)) => {
                edits.push(Edit { location: Location { file, range }, text: value.to_string() });
            }
            (Test::Defined(name) | Test::Compares(name, ..), Some(Value::Undefined)) => {
                _ = writeln!(definitions, "#undef {name}");
            }
            (Test::Defined(name) | Test::Compares(name, ..), Some(value)) => {
                _ = writeln!(definitions, "#undef {name}\n#define {name} {value}");
            }
        }
    }
    if !definitions.is_empty() {
        edits.push(Edit { location: Location { file, range: TextRange::empty(range.start()) }, text: definitions });
    }
    edits
}

struct Plan {
    values: Assignment,
    conditionals: Vec<Location>,
}

struct Planner {
    /// What no scenario may change.
    fixed: Assignment,
    plans: Vec<Plan>,
}

impl Planner {
    fn cover_file(&mut self, db: &dyn Db, conditionals: &[&Conditional], names: &[Name]) {
        if self.cover(conditionals) {
            return;
        }
        for conditional in conditionals {
            self.cover(&[conditional]);
        }
        let spelling = conditionals.iter().filter(|conditional| conditional.spells_any(db, names));
        for (first, second) in spelling.take(MAX_PAIRED).collect_vec().into_iter().tuple_combinations() {
            self.cover(&[first, second]);
        }
    }

    /// Plans each outcome that the conditionals can have together, unless there are too many.
    fn cover(&mut self, conditionals: &[&Conditional]) -> bool {
        let Some(outcomes) = self.outcomes(conditionals) else { return false };
        let locations = conditionals.iter().map(|conditional| conditional.location);
        for mut values in outcomes {
            values.retain(|variable, _| !self.fixed.contains_key(variable));
            let agrees =
                |plan: &Plan| values.iter().all(|(key, value)| plan.values.get(key).is_none_or(|it| it == value));
            if let Some(plan) = self.plans.iter_mut().find(|plan| agrees(plan)) {
                plan.values.extend(values);
                plan.conditionals.extend(locations.clone());
            } else if self.plans.len() < MAX_SCENARIOS {
                self.plans.push(Plan { values, conditionals: locations.clone().collect() });
            }
        }
        true
    }

    /// For each choice of branches that can occur, values that lead to it. Only the variables that it needs have one.
    fn outcomes(&self, conditionals: &[&Conditional]) -> Option<Vec<Assignment>> {
        let mut candidates = FxHashMap::<Variable, Vec<Value>>::default();
        for test in conditionals.iter().flat_map(|conditional| conditional.all_tests()) {
            let values = candidates.entry(test.variable()).or_default();
            for value in test.telling_values() {
                if !values.contains(&value) {
                    values.push(value);
                }
            }
        }
        let mut seen = FxHashSet::default();
        let mut outcomes = Vec::new();
        let mut pending = vec![self.fixed.clone()];
        for _ in 0..MAX_STEPS {
            let Some(values) = pending.pop() else { return Some(outcomes) };
            let branches: Result<Vec<_>, _> = conditionals.iter().map(|it| it.taken_branch(&values)).collect();
            match branches {
                Ok(branches) => {
                    if seen.insert(branches) {
                        outcomes.push(values);
                    }
                }
                Err(variable) => {
                    for value in candidates[&variable].iter().rev() {
                        let mut extended = values.clone();
                        extended.insert(variable, *value);
                        pending.push(extended);
                    }
                }
            }
            if outcomes.len() > MAX_OUTCOMES && conditionals.len() > 1 {
                break;
            }
        }
        None
    }
}
