use std::sync::Arc;

use syntax::ast::Parse;
use syntax::{FileId, Includes, Lexed, Location, Name, ParseOptions, Preprocessed};

/// Files separated by `//- name` lines. What comes first is the root.
struct Files(Vec<(String, Arc<Lexed>)>);

impl Includes for Files {
    fn resolve(&self, _: FileId, path: &str, _: syntax::Delimiters) -> Option<(FileId, Arc<Lexed>)> {
        let index = self.0.iter().position(|(name, _)| name == path)?;
        Some((FileId(index as u32), self.0[index].1.clone()))
    }

    fn path(&self, file: FileId) -> String {
        self.0[file.0 as usize].0.clone()
    }
}

pub(crate) fn preprocess_with(text: &str, defines: &[(String, String)]) -> Preprocessed {
    let text = format!("main.slang\n{text}");
    let file = |part: &str| {
        let (name, text) = part.split_once('\n').unwrap();
        (name.to_owned(), Arc::new(syntax::lex(text.into())))
    };
    let files = Files(text.split("//- ").map(file).collect());
    syntax::preprocess(FileId(0), &files.0[0].1, defines, &files)
}

pub(crate) fn preprocess(text: &str) -> Preprocessed {
    preprocess_with(text, &[])
}

pub(crate) fn parse(text: &str) -> (Preprocessed, Parse) {
    let unit = preprocess(text);
    let is_builtin_type = |name: Name| matches!(&*name, "int" | "float" | "vector");
    let options = ParseOptions { language_version: None, allow_glsl: false, is_builtin_type: &is_builtin_type };
    let parse = syntax::parse(&unit, &options);
    (unit, parse)
}

pub(crate) fn text_at(unit: &Preprocessed, location: Location) -> &str {
    &unit.source(location.file).unwrap().text()[location.range]
}

/// Every problem, as `code:line`.
pub(crate) fn problems(text: &str) -> String {
    let (unit, parse) = parse(text);
    let describe = |problem: &syntax::Problem| {
        let before = &unit.source(problem.location.file).unwrap().text()[..problem.location.range.start().into()];
        let syntax::Code::Compiler(number) = problem.code else { panic!("{} is not a number", problem.code) };
        format!("{number}:{}", before.matches('\n').count() + 1)
    };
    unit.problems.iter().chain(&parse.problems).map(describe).collect::<Vec<_>>().join(" ")
}
