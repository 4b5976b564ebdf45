//! Following resources through calls: what each callee is given, and what it hands back.

mod body;

use rustc_hash::FxHashMap;
use semantics::{Db, Def, DefRef, ModuleId, Scope};

use super::Choice;
use super::conditions::Inputs;
use super::held::{Compilers, Held, Segment};
use crate::needs::summary::declaration::may_be_inlined;
use crate::requires::deeper;

/// A call below these is not followed, which also ends a recursion.
const DEEPEST_CALL: usize = 32;
/// After these, no further call is followed.
const MOST_CALLS: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Root {
    /// Its parameters are bound by the host or come from the stage.
    EntryPoint,
    /// Nothing is known of its arguments.
    Function,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Call {
    function: DefRef,
    /// With the receiver first, even if there is none.
    operands: Vec<Held>,
    inputs: Inputs,
    /// Those that cannot remove the call.
    kept_by: Compilers,
}

#[derive(Clone, Default)]
struct Outcome {
    result: Held,
    /// What [`Call::operands`] hold at the end. Empty if that is unknown.
    operands: Vec<Held>,
}

struct Walk<'db> {
    db: &'db dyn Db,
    /// The root's, whose conformances decide what a requirement runs.
    module: ModuleId,
    depth: usize,
    outcomes: FxHashMap<Call, Outcome>,
    choices: Vec<Choice>,
}

pub(super) fn choices(db: &dyn Db, function: Def, root: Root) -> Vec<Choice> {
    let scope = Scope::of(db, function);
    let count = scope.signature(function).params.len();
    let (operands, open_for) = match root {
        Root::EntryPoint => {
            let parameters = (0..count).map(|position| Held::Bound([Segment::Parameter(position)].into()));
            (std::iter::once(Held::Unknown).chain(parameters).collect(), Compilers::all())
        }
        Root::Function => (vec![Held::Unknown; count + 1], open_in(db, function)),
    };
    let inputs = Inputs { receiver: open_for, arguments: vec![open_for; count] };
    let kept_by = if root == Root::EntryPoint { Compilers::all() } else { Compilers::SLANGC };
    let mut walk = Walk { db, module: function.module, depth: 0, outcomes: FxHashMap::default(), choices: Vec::new() };
    walk.call(Call { function: scope.identity(function), operands, inputs, kept_by });
    walk.choices
}

/// Those for which a function's parameters are open even if its arguments are constants.
fn open_in(db: &dyn Db, function: Def) -> Compilers {
    if may_be_inlined(Scope::of(db, function), function) { Compilers::empty() } else { Compilers::SLANGC }
}

impl Walk<'_> {
    fn call(&mut self, call: Call) -> Outcome {
        if let Some(outcome) = self.outcomes.get(&call) {
            return outcome.clone();
        }
        if self.depth == DEEPEST_CALL || self.outcomes.len() >= MOST_CALLS {
            return Outcome::default();
        }
        self.outcomes.insert(call.clone(), Outcome::default());
        self.depth += 1;
        let outcome = deeper(|| body::run(self, &call));
        self.depth -= 1;
        self.outcomes.insert(call, outcome.clone());
        outcome
    }
}
