//! Prints expressions as source that parses back to the same tree.

use std::fmt::{self, Display, Formatter};

use super::{Access, Code, ExprId, ExprKind, Keyword, Literal, Modifiers, Param, Scalar, StmtKind};
use crate::{Name, literal};

impl Code {
    /// The tree keeps its parentheses, so none are added. Blocks and `spirv_asm` are left empty.
    pub fn display(&self, id: ExprId) -> impl Display {
        // A long chain of operators is as deep as it is long.
        fmt::from_fn(move |f| stacker::maybe_grow(64 << 10, 1 << 20, || self.write(id, f)))
    }

    fn list(&self, ids: &[ExprId]) -> impl Display {
        separated(ids, |&id, f| self.write(id, f))
    }

    fn write(&self, id: ExprId, f: &mut Formatter<'_>) -> fmt::Result {
        let show = |id: &ExprId| self.display(*id);
        match &self[id].kind {
            ExprKind::Missing => Ok(()),
            ExprKind::Literal(literal) => literal.fmt(f),
            ExprKind::Name(name) => write_name(*name, f),
            ExprKind::GlobalName(ident) => write!(f, "::{}", ident.name),
            ExprKind::This => f.write_str("this"),
            ExprKind::Member { base, member, access } => {
                // `1.y` would be read as a number.
                let gap = if matches!(self[*base].kind, ExprKind::Literal(Literal::Int(..))) { " " } else { "" };
                let access = match access {
                    Access::Dot => ".",
                    Access::Arrow => "->",
                    Access::Static => "::",
                };
                write!(f, "{}{gap}{access}", show(base))?;
                write_name(member.name, f)
            }
            ExprKind::Generic { base, args } => write!(f, "{}<{}>", show(base), self.list(args)),
            ExprKind::Call { callee, args, .. } => write!(f, "{}({})", show(callee), self.list(args)),
            ExprKind::Index { base, args, .. } => write!(f, "{}[{}]", show(base), self.list(args)),
            ExprKind::Prefix { op, operand } => {
                let gap = if matches!(self[*operand].kind, ExprKind::Prefix { .. }) { " " } else { "" };
                write!(f, "{}{gap}{}", op.name, show(operand))
            }
            ExprKind::Postfix { op, operand } => write!(f, "{}{}", show(operand), op.name),
            ExprKind::Binary { op, left, right } if op.name == "," => write!(f, "{}, {}", show(left), show(right)),
            ExprKind::Binary { op, left, right } => write!(f, "{} {} {}", show(left), op.name, show(right)),
            ExprKind::Assign { target, value, .. } => write!(f, "{} = {}", show(target), show(value)),
            ExprKind::Conditional { condition, then, otherwise, .. } => {
                write!(f, "{} ? {} : {}", show(condition), show(then), show(otherwise))
            }
            ExprKind::Cast { ty, operand } => write!(f, "({}){}", show(ty), show(operand)),
            ExprKind::Paren(inner) => write!(f, "({})", show(inner)),
            ExprKind::Tuple(items) => write!(f, "({}{})", self.list(items), if items.len() == 1 { "," } else { "" }),
            ExprKind::InitList(items) => write!(f, "{{{}}}", self.list(items)),
            ExprKind::Is { value, ty } => write!(f, "{} is {}", show(value), show(ty)),
            ExprKind::As { value, ty } => write!(f, "{} as {}", show(value), show(ty)),
            ExprKind::Keyword { keyword, args } => match keyword {
                Keyword::ReturnVal => f.write_str(keyword.text()),
                Keyword::Try | Keyword::NoDiff | Keyword::New | Keyword::Each | Keyword::Expand => {
                    write!(f, "{} {}", keyword.text(), self.list(args))
                }
                _ => write!(f, "{}({})", keyword.text(), self.list(args)),
            },
            ExprKind::PointerType(target) => write!(f, "{}*", show(target)),
            ExprKind::FunctionType { params, result } => {
                write!(f, "functype({}) -> {}", self.list(params), show(result))
            }
            ExprKind::Qualified { modifiers, keywords, ty } => {
                write_modifiers(*modifiers, f)?;
                keywords.iter().try_for_each(|keyword| write!(f, "{keyword} "))?;
                self.write(*ty, f)
            }
            ExprKind::Lambda { params, body } => {
                write!(f, "({}) => ", separated(params, |param, f| self.write_param(param, f)))?;
                // A deserialised arena has no statements.
                match self.stmts.get(body.0 as usize).map(|stmt| &stmt.kind) {
                    Some(StmtKind::Return(Some(result))) => self.write(*result, f),
                    _ => f.write_str("{}"),
                }
            }
            ExprKind::SpirvAsm(_) => f.write_str("spirv_asm {}"),
        }
    }

    fn write_param(&self, param: &Param, f: &mut Formatter<'_>) -> fmt::Result {
        write_modifiers(param.decorations.modifiers, f)?;
        param.ty.iter().try_for_each(|&ty| write!(f, "{} ", self.display(ty)))?;
        f.write_str(&param.name.name)
    }
}

fn separated<T>(items: &[T], write: impl Fn(&T, &mut Formatter<'_>) -> fmt::Result) -> impl Display {
    fmt::from_fn(move |f| {
        items.iter().enumerate().try_for_each(|(index, item)| {
            f.write_str(if index == 0 { "" } else { ", " })?;
            write(item, f)
        })
    })
}

fn write_name(name: Name, f: &mut Formatter<'_>) -> fmt::Result {
    let is_operator = name.starts_with(|c: char| c.is_ascii_punctuation() && c != '_');
    write!(f, "{}{name}", if is_operator { "operator" } else { "" })
}

fn write_modifiers(modifiers: Modifiers, f: &mut Formatter<'_>) -> fmt::Result {
    let mut present = Modifiers::KEYWORDS.iter().filter(|(flag, _)| modifiers.contains(*flag));
    present.try_for_each(|(_, keyword)| write!(f, "{keyword} "))
}

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let suffix = |scalar| match scalar {
            Scalar::UInt => "u",
            Scalar::Int64 => "ll",
            Scalar::UInt64 => "ull",
            Scalar::IntPtr => "z",
            Scalar::UIntPtr => "uz",
            Scalar::Half => "h",
            Scalar::Double => "l",
            _ => "",
        };
        match *self {
            Literal::Int(value, Scalar::IntPtr) if value > i64::MAX as u64 => write!(f, "{value:#x}z"),
            Literal::Int(value, scalar) => write!(f, "{value}{}", suffix(scalar)),
            Literal::Float(value, scalar) if value.is_infinite() => write!(f, "1.#INF{}", suffix(scalar)),
            Literal::Float(value, scalar) => write!(f, "{value:?}{}", suffix(scalar)),
            Literal::Bool(value) => value.fmt(f),
            Literal::String(text) => f.write_str(&literal::quote(&text)),
            Literal::NullPtr => f.write_str("nullptr"),
            Literal::None => f.write_str("none"),
        }
    }
}
