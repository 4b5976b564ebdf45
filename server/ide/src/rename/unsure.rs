//! The tokens that may stand for what is renamed, though no setting showed that they do.

use edits::directives;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use syntax::{FileId, Location, RawToken, TokenKind};

use super::extent::Extent;
use super::subject::Kind;
use super::survey::{Family, Node, Survey};

const UNKNOWN_TYPE: &str = "it is a member of a value whose type is unknown or lacks it";
const UNKNOWN_NAME: &str = "errors keep this code from being understood";
const UNDECIDED_CALL: &str = "errors keep this call's overload from being chosen";
const UNREAD: &str = "it is in host code, an unused macro or other text that is never compiled here";

/// In order, each with its reason.
pub(super) fn uses(survey: &Survey<'_>, family: &Family, extent: &Extent<'_>) -> Vec<(Location, &'static str)> {
    let db = survey.db;
    let files = extent.modules.iter().flat_map(|module| module.files(db));
    let files = files.chain(survey.conditional_files.iter().copied()).unique().sorted_by_key(|file| db.path(*file));
    let mut found = Vec::new();
    for file in files {
        for word in words(survey, file) {
            let Word { location, follows_dot } = word;
            if family.nodes.contains(&Node::Token(location)) || !could_be_subject(survey, family, &word) {
                continue;
            }
            let reason = match survey.tokens.get(&location) {
                None => UNREAD,
                Some(facts) if facts.is_resolved || facts.is_macro || facts.is_inert => continue,
                Some(facts) if facts.candidates.iter().flatten().any(|it| family.nodes.contains(it)) => UNDECIDED_CALL,
                Some(facts) if !facts.is_unresolved => continue,
                Some(_) if follows_dot => UNKNOWN_TYPE,
                Some(_) => UNKNOWN_NAME,
            };
            found.push((location, reason));
        }
    }
    found
}

struct Word {
    location: Location,
    /// A `.` or `->` stands before it.
    follows_dot: bool,
}

/// The tokens of the name, less those that only the preprocessor reads.
fn words(survey: &Survey<'_>, file: FileId) -> Vec<Word> {
    let is_name = |token: &RawToken| token.kind == TokenKind::Identifier && token.text == survey.subject.name;
    let tokens = semantics::lexed(survey.db, file).tokens();
    if !tokens.iter().any(is_name) {
        return Vec::new();
    }
    let mut for_preprocessor = FxHashSet::default();
    for directive in directives(survey.db, file) {
        for_preprocessor.extend(directive.operands.iter().chain([&directive.name]).map(|token| token.range));
        for token in directive.free_tokens() {
            for_preprocessor.remove(&token.range);
        }
    }
    let mut words = Vec::new();
    let mut previous = TokenKind::End;
    for token in tokens.iter().filter(|token| !token.kind.is_trivia()) {
        if is_name(token) && !for_preprocessor.contains(&token.range) {
            let follows_dot = matches!(previous, TokenKind::Dot | TokenKind::Arrow);
            words.push(Word { location: Location { file, range: token.range }, follows_dot });
        }
        previous = token.kind;
    }
    words
}

fn could_be_subject(survey: &Survey<'_>, family: &Family, word: &Word) -> bool {
    let Word { location, follows_dot } = *word;
    match survey.subject.kind {
        Kind::Local { owner } => {
            !follows_dot && owner.file == location.file && owner.range.contains_range(location.range)
        }
        Kind::Global => !follows_dot || family.defs.iter().any(|def| def.parent(survey.db).is_some()),
        Kind::Macro | Kind::Member => true,
    }
}
