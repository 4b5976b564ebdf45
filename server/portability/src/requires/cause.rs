//! The ways in which a declaration comes to require something.

use semantics::Def;
use syntax::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// It calls or names a function, constructor, property or subscript.
    Call(Def),
    /// It uses a type.
    Type(Def),
    /// It is an instance member of a type.
    Member(Def),
    /// A `[require]` of this declaration: the user itself, or one around it. All that is known of a built-in.
    Declared(Def),
    Discard,
    GetAddress,
    /// A switch has no case for the target or stage.
    MissingCase,
    /// The label of the weakest case for the target.
    Case(Name),
}
