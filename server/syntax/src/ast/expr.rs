//! Expressions and types.

use serde::{Deserialize, Serialize};

use super::{ExprId, Ident, Modifiers, Param, StmtId};
use crate::{Name, Span};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expr {
    pub kind: ExprKind,
    #[serde(skip)]
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ExprKind {
    /// Nothing usable was written, and the parser has said so.
    Missing,
    Literal(Literal),
    /// Any name, `This` included.
    Name(Name),
    /// `::name`.
    GlobalName(Ident),
    /// `this`.
    This,
    /// `base.member`, `base->member` or `base::member`. The member is empty while being typed.
    Member {
        base: ExprId,
        member: Ident,
        access: Access,
    },
    /// `base<args>`.
    Generic {
        base: ExprId,
        args: Vec<ExprId>,
    },
    /// `open` is the opening parenthesis.
    Call {
        callee: ExprId,
        args: Vec<ExprId>,
        open: u32,
    },
    /// Indexing, or an array type. `int a[2][3]` has the type `int[3][2]`, as in the compiler.
    Index {
        base: ExprId,
        args: Vec<ExprId>,
        open: u32,
    },
    /// `-`, `+`, `!`, `~`, `++`, `--`, `*` and `&`.
    Prefix {
        op: Ident,
        operand: ExprId,
    },
    Postfix {
        op: Ident,
        operand: ExprId,
    },
    /// Every infix operator but `=`: compound assignment, `&&`, the comma, and `I & J` of interfaces.
    Binary {
        op: Ident,
        left: ExprId,
        right: ExprId,
    },
    Assign {
        target: ExprId,
        value: ExprId,
        op: u32,
    },
    Conditional {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
        op: u32,
    },
    /// `(ty) operand`.
    Cast {
        ty: ExprId,
        operand: ExprId,
    },
    Paren(ExprId),
    /// `(a, b)` from language version 2026 on, or a tuple type.
    Tuple(Vec<ExprId>),
    InitList(Vec<ExprId>),
    Is {
        value: ExprId,
        ty: ExprId,
    },
    As {
        value: ExprId,
        ty: ExprId,
    },
    /// A form that a keyword introduces.
    Keyword {
        keyword: Keyword,
        args: Vec<ExprId>,
    },
    PointerType(ExprId),
    FunctionType {
        params: Vec<ExprId>,
        result: ExprId,
    },
    /// A type with qualifiers where a declaration cannot take them, as in `Buffer<unorm float>`.
    Qualified {
        modifiers: Modifiers,
        keywords: Vec<Name>,
        ty: ExprId,
    },
    /// The body is a block, or a `return` of the expression after the arrow.
    Lambda {
        params: Vec<Param>,
        body: StmtId,
    },
    #[serde(skip)]
    SpirvAsm(Vec<AsmInstruction>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    Dot,
    Arrow,
    Static,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Literal {
    /// Typed by its suffix and size, as the compiler does. A character is an integer.
    Int(u64, Scalar),
    Float(f64, Scalar),
    Bool(bool),
    /// Unescaped, with adjacent literals joined.
    String(Name),
    NullPtr,
    None,
}

/// A built-in scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Scalar {
    Void,
    Bool,
    Int8,
    Int16,
    Int,
    Int64,
    IntPtr,
    UInt8,
    UInt16,
    UInt,
    UInt64,
    UIntPtr,
    Half,
    Float,
    Double,
}

impl Scalar {
    pub const ALL: [Scalar; 15] = {
        use Scalar::*;
        [Void, Bool, Int8, Int16, Int, Int64, IntPtr, UInt8, UInt16, UInt, UInt64, UIntPtr, Half, Float, Double]
    };

    pub fn name(self) -> &'static str {
        match self {
            Scalar::Void => "void",
            Scalar::Bool => "bool",
            Scalar::Int8 => "int8_t",
            Scalar::Int16 => "int16_t",
            Scalar::Int => "int",
            Scalar::Int64 => "int64_t",
            Scalar::IntPtr => "intptr_t",
            Scalar::UInt8 => "uint8_t",
            Scalar::UInt16 => "uint16_t",
            Scalar::UInt => "uint",
            Scalar::UInt64 => "uint64_t",
            Scalar::UIntPtr => "uintptr_t",
            Scalar::Half => "half",
            Scalar::Float => "float",
            Scalar::Double => "double",
        }
    }

    pub fn is_signed(self) -> bool {
        (Scalar::Int8..=Scalar::IntPtr).contains(&self)
    }

    pub fn is_integer(self) -> bool {
        (Scalar::Int8..=Scalar::UIntPtr).contains(&self)
    }

    pub fn is_float(self) -> bool {
        self >= Scalar::Half
    }

    pub fn bits(self) -> u32 {
        match self {
            Scalar::Void => 0,
            Scalar::Int8 | Scalar::UInt8 => 8,
            Scalar::Int16 | Scalar::UInt16 | Scalar::Half => 16,
            Scalar::Bool | Scalar::Int | Scalar::UInt | Scalar::Float => 32,
            Scalar::Int64 | Scalar::UInt64 | Scalar::IntPtr | Scalar::UIntPtr | Scalar::Double => 64,
        }
    }
}

macro_rules! keywords {
    ($($variant:ident $text:literal),* $(,)?) => {
        /// `__fwd_diff` and `__bwd_diff` are other spellings of `fwd_diff` and `bwd_diff`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Keyword { $($variant),* }

        impl Keyword {
            pub const ALL: &[Keyword] = &[$(Keyword::$variant),*];

            pub fn text(self) -> &'static str {
                match self { $(Keyword::$variant => $text),* }
            }
        }
    };
}

// `new T(args)` has the call as its argument; `__dispatch_kernel` has the function and both sizes.
keywords! {
    Try "try", NoDiff "no_diff", New "new", Each "each", Expand "expand", ReturnVal "__return_val",
    FwdDiff "fwd_diff", BwdDiff "bwd_diff", Apply "__apply", FuncAsType "__func_as_type",
    DispatchKernel "__dispatch_kernel", SizeOf "sizeof", AlignOf "alignof", CountOf "countof",
    First "__first", Last "__last", TrimFirst "__trimFirst", TrimLast "__trimLast",
    ShapeConcat "__shapeConcat", ShapePermute "__shapePermute", ShapeSwap "__shapeSwap", ShapeReduce "__shapeReduce",
    PackBranch "__packBranch", GetAddress "__getAddress", FloatAsInt "__floatAsInt",
}

/// One instruction of `spirv_asm`. `%r : T = Op a` is stored as `Op T %r a`.
#[derive(Clone, Debug, PartialEq)]
pub struct AsmInstruction {
    /// `OpLoad`, a pseudo-instruction such as `__truncate`, or a number's digits.
    pub opcode: Ident,
    pub operands: Vec<AsmOperand>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AsmOperand {
    /// `%name` or `%1`.
    Id(Ident),
    /// `result`.
    Result,
    /// An enumerant, or a marker such as `glsl450`. Each part of `A|B` is one, `Or` between them.
    Word(Ident),
    Or,
    Literal(Literal),
    /// `$x`.
    Value(ExprId),
    /// `&x`.
    Address(ExprId),
    /// `!x`.
    Immediate(ExprId),
    /// `$$T`.
    Type(ExprId),
    /// `builtin(Name : T)`.
    Builtin {
        name: Ident,
        ty: ExprId,
    },
    /// `__sampledType(T)`, `__imageType(x)`, `__convertTexel(x)` and the like.
    Function {
        name: Ident,
        arg: ExprId,
        takes_type: bool,
    },
}
