//! Directives: conditionals, includes and the choice of language.

use text_size::{TextRange, TextSize};

use super::expand::ListKind;
use super::{Delimiters, Dialect, Include, Line, OpenFile, Preprocessor, Token, cover, spell};
use crate::lexer::Scan;
use crate::source::Fault;
use crate::{Location, Missing, Name, TokenKind, codes, literal};

const MAX_INCLUDE_DEPTH: usize = 200;
/// Both bound the work of files that include each other several times over.
const MAX_INCLUSIONS: usize = 1 << 16;
const MAX_UNIT_TOKENS: usize = 1 << 23;

pub(super) struct Conditional {
    directive: Token,
    has_taken_branch: bool,
    has_else: bool,
}

impl Preprocessor<'_> {
    /// Obeys the directive whose `#` has just been read.
    pub(super) fn directive(&mut self) {
        let mut line = self.read_line();
        let Some(name) = line.next() else { return };
        if !matches!(&*name.text, "error" | "warning") {
            line.rest().iter().for_each(|token| self.report_lexer_fault(token));
        }
        match &*name.text {
            "if" | "ifdef" | "ifndef" => {
                let is_taken = match &*name.text {
                    "if" => self.condition(&line),
                    _ => self
                        .sole_name(&name, &mut line)
                        .is_some_and(|operand| self.use_macro(&operand).is_some() == (name.text == "ifdef")),
                };
                self.file.conditionals.push(Conditional { directive: name, has_taken_branch: false, has_else: false });
                self.enter_branch(&name, is_taken);
            }
            "elif" | "else" => self.alternative(&name, &line),
            "endif" => {
                if self.file.conditionals.pop().is_none() {
                    self.error(name.spelling, codes::DIRECTIVE_OUTSIDE_IF, "this #endif has no #if");
                }
                self.expect_end(&name, &line);
            }
            "define" => {
                if let Some(operand) = self.macro_name(&name, &mut line) {
                    self.define(operand, &mut line);
                }
            }
            "undef" => {
                let Some(operand) = self.sole_name(&name, &mut line) else { return };
                if self.use_macro(&operand).is_none() {
                    let message = format!("there is no macro '{}' to undefine", operand.text);
                    self.warn(operand.spelling, codes::UNDEF_OF_UNKNOWN_MACRO, message);
                }
                self.defined.insert(operand.text, None);
            }
            "include" => self.include(&name, line),
            "error" => self.error(name.spelling, codes::ERROR_DIRECTIVE, format!("#error {}", spell(line.rest()))),
            "warning" => self.warn(name.spelling, codes::WARNING_DIRECTIVE, format!("#warning {}", spell(line.rest()))),
            "line" => self.line_directive(&name, &line),
            "pragma" => self.pragma(&name, line),
            "language" | "lang" => self.language(&name, &line),
            "version" => self.glsl_version(&name, &line),
            "extension" => {}
            _ if name.kind != TokenKind::Identifier => {
                self.error(name.spelling, codes::MISSING_DIRECTIVE, "expected a directive after '#'")
            }
            unknown => {
                self.error(name.spelling, codes::UNKNOWN_DIRECTIVE, format!("there is no directive '#{unknown}'"))
            }
        }
    }

    /// Reads up to the start of the next line.
    fn read_line(&mut self) -> Line {
        let rest = &self.file.tokens()[self.file.next..];
        let length = rest.iter().take_while(|raw| raw.kind != TokenKind::Newline).count();
        let tokens: Vec<_> = rest[..length].iter().map(|raw| Token::new(raw, self.file.id)).collect();
        let end = self.file.at(rest.get(length).map_or(self.file.end(), |newline| newline.range.start()));
        self.file.next += rest.len().min(length + 1);
        Line { tokens: tokens.into_iter(), end }
    }

    pub(super) fn expanded_line(&mut self, line: &Line, kind: ListKind) -> Line {
        Line { tokens: self.expand_list(line.rest(), kind).into_iter(), end: line.end }
    }

    pub(super) fn expect_end(&mut self, directive: &Token, line: &Line) {
        if !line.rest().is_empty() {
            let message = format!("expected the end of the line after #{}", directive.text);
            self.error(line.here(), codes::TEXT_AFTER_DIRECTIVE, message);
        }
    }

    fn macro_name(&mut self, directive: &Token, line: &mut Line) -> Option<Token> {
        let name = line.eat(TokenKind::Identifier);
        if name.is_none() {
            let message = format!("expected a macro's name after #{}", directive.text);
            self.error(line.here(), codes::MISSING_DIRECTIVE_OPERAND, message);
        }
        name
    }

    fn sole_name(&mut self, directive: &Token, line: &mut Line) -> Option<Token> {
        self.macro_name(directive, line).inspect(|_| self.expect_end(directive, line))
    }

    fn alternative(&mut self, name: &Token, line: &Line) {
        let Some(conditional) = self.file.conditionals.last_mut() else {
            return self.error(name.spelling, codes::DIRECTIVE_OUTSIDE_IF, format!("this #{} has no #if", name.text));
        };
        let (is_open, follows_else) = (!conditional.has_taken_branch, conditional.has_else);
        let is_else = name.text == "else" || line.rest().is_empty();
        conditional.has_else |= is_else;
        if follows_else {
            self.error(name.spelling, codes::BRANCH_AFTER_ELSE, format!("#{} cannot follow #else", name.text));
        } else if name.text == "else" {
            self.expect_end(name, line);
        } else if is_else {
            self.warn(name.spelling, codes::ELIF_WITHOUT_CONDITION, "this #elif has no condition, so it acts as #else");
        }
        let is_taken = is_open && (is_else || self.condition(line));
        self.enter_branch(name, is_taken);
    }

    fn enter_branch(&mut self, directive: &Token, is_taken: bool) {
        if is_taken {
            self.branches.insert(directive.spelling, None);
            if let Some(conditional) = self.file.conditionals.last_mut() {
                conditional.has_taken_branch = true;
            }
            return;
        }
        let start = self.file.offset();
        let end = self.skip_branch();
        if start < end {
            let skipped = Location { file: self.file.id, range: TextRange::new(start, end) };
            self.branches.entry(directive.spelling).or_insert(Some(skipped));
        }
    }

    /// Moves to the `#` of the directive that ends the current branch, or to the end of the file. Returns where the
    /// skipped lines end.
    fn skip_branch(&mut self) -> TextSize {
        let Scan { tokens, directives, .. } = &*self.file.scan;
        let first = directives.partition_point(|directive| directive.token < self.file.next);
        let mut depth = 0;
        let end = directives[first..].iter().find(|directive| {
            match tokens.get(directive.token + 1).map_or("", |name| name.text.as_str()) {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "elif" | "else" | "endif" if depth == 0 => return true,
                "endif" => depth -= 1,
                _ => {}
            }
            false
        });
        self.file.next = end.map_or(tokens.len(), |directive| directive.token);
        end.map_or(self.file.end(), |directive| directive.line_start)
    }

    pub(super) fn close_conditionals(&mut self) {
        if let Some(Conditional { directive, .. }) = self.file.conditionals.pop() {
            let before = &self.file.lexed.text()[..directive.spelling.range.start().into()];
            let message = format!("the #{} on line {} has no #endif", directive.text, before.lines().count());
            self.error(self.file.at(self.file.end()), codes::UNCLOSED_IF, message);
        }
    }

    fn include(&mut self, directive: &Token, mut line: Line) {
        let angled = line.rest().first().is_some_and(|token| token.kind == TokenKind::Less);
        if !angled {
            line = self.expanded_line(&line, ListKind::Plain);
        }
        let rest = line.rest();
        let (path, length) = match (rest.first(), rest.iter().position(|token| token.kind == TokenKind::Greater)) {
            (Some(_), Some(close)) if angled => (rest[1..close].iter().map(|token| &*token.text).collect(), close + 1),
            (Some(first), _) if first.kind == TokenKind::String => (literal::unquoted(&first.text).to_owned(), 1),
            _ => {
                let message = "expected a path in quotes or angle brackets after #include";
                return self.error(line.here(), codes::MISSING_DIRECTIVE_OPERAND, message);
            }
        };
        let location = cover(self.output.visible(&rest[0]), self.output.visible(&rest[length - 1]));
        line.tokens.nth(length - 1);
        self.expect_end(directive, &line);

        let delimiters = if angled { Delimiters::Angles } else { Delimiters::Quotes };
        let found = self.includes.resolve(self.file.id, &path, delimiters);
        if self.seen_includes.insert(location) {
            self.output.includes.push(Include {
                location,
                path: Name::new(&path),
                file: found.as_ref().map(|found| found.0),
            });
        }
        let Some((file, lexed)) = found else {
            let fault = Fault::error(codes::MISSING_HEADER, format!("cannot find the included file '{path}'"));
            return self.report(location, fault.lacking(Missing::File(Name::new(&path))));
        };
        if self.included_once.contains(&file) {
            return;
        }
        if self.includers.iter().chain([&self.file]).any(|open| open.id == file) {
            let message = format!("'{path}' includes itself, directly or through other files");
            return self.error(location, codes::CIRCULAR_HEADER, message);
        }
        if self.includers.len() == MAX_INCLUDE_DEPTH {
            let message = format!("includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}");
            return self.error(location, codes::MISSING_HEADER, message);
        }
        if self.inclusions == MAX_INCLUSIONS || self.output.tokens.len() > MAX_UNIT_TOKENS {
            let message =
                format!("the unit exceeds the limit of {MAX_INCLUSIONS} includes or {MAX_UNIT_TOKENS} tokens");
            return self.error(location, codes::MISSING_HEADER, message);
        }
        self.inclusions += 1;
        if !self.output.files.contains(&file) {
            self.output.files.push(file);
            self.output.sources.push(lexed.clone());
        }
        self.includers.push(std::mem::replace(&mut self.file, OpenFile::new(file, &lexed)));
    }

    /// Only `__LINE__` follows `#line`: problems stay where the text really is.
    fn line_directive(&mut self, directive: &Token, line: &Line) {
        let mut line = self.expanded_line(line, ListKind::Plain);
        match line.next() {
            Some(number) if number.kind == TokenKind::Integer => {
                self.file.known_line = (self.file.offset().into(), literal::digits(&number.text).value.unwrap_or(0));
                line.eat(TokenKind::String).or_else(|| line.eat(TokenKind::Integer));
                self.expect_end(directive, &line);
            }
            Some(other) if other.text != "default" => {
                let message = "expected a line number or 'default' after #line";
                self.error(other.spelling, codes::MALFORMED_LINE_DIRECTIVE, message);
            }
            _ => self.file.known_line = (0, 1),
        }
    }

    fn language(&mut self, directive: &Token, line: &Line) {
        let mut line = self.expanded_line(line, ListKind::Plain);
        let mut operand = line.next();
        let language = operand.filter(|token| token.text.eq_ignore_ascii_case("slang") || token.text == "glsl");
        if let Some(language) = language {
            self.output.dialect = if language.text == "glsl" { Dialect::Glsl } else { Dialect::Slang };
            operand = line.next();
        }
        let version = match operand.map_or("", |token| token.text.as_str()) {
            "2018" | "legacy" => 2018,
            "2025" => 2025,
            "2026" | "latest" => 2026,
            _ => {
                let code = match operand.map(|token| token.kind) {
                    Some(TokenKind::Integer) => codes::UNKNOWN_VERSION,
                    Some(TokenKind::Identifier) => codes::UNKNOWN_LANGUAGE,
                    _ if language.is_some() => codes::UNKNOWN_LANGUAGE,
                    _ => codes::MISSING_VERSION,
                };
                let message = "expected 'slang' and one of the versions 2018, 2025, 2026, 'legacy' and 'latest'";
                return self.error(directive.spelling, code, message);
            }
        };
        (self.output.dialect, self.output.language_version) = (Dialect::Slang, Some(version));
    }

    fn glsl_version(&mut self, directive: &Token, line: &Line) {
        let Some(number) = self.expanded_line(line, ListKind::Plain).eat(TokenKind::Integer) else {
            return self.error(directive.spelling, codes::MISSING_VERSION, "expected a number after #version");
        };
        match literal::digits(&number.text).value {
            Some(
                100 | 110 | 120 | 130 | 140 | 150 | 300 | 310 | 320 | 330 | 400 | 410 | 420 | 430 | 440 | 450 | 460,
            ) => {
                self.output.dialect = Dialect::Glsl;
            }
            _ => self.error(
                directive.spelling,
                codes::UNKNOWN_VERSION,
                format!("{} is not a version of GLSL", number.text),
            ),
        }
    }
}
