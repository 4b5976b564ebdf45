//! The compiler's codes that slang-analyzer does not report, and why.

use syntax::Code;

/// Codes that are left for one reason.
pub struct Group {
    pub reason: &'static str,
    pub rows: &'static [Row],
}

pub struct Row {
    /// Numbers and inclusive ranges, such as `2 12-22`.
    pub numbers: &'static str,
    pub subject: &'static str,
}

impl Row {
    pub fn codes(&self) -> impl Iterator<Item = Code> {
        let ranges = self.numbers.split(' ').filter_map(|range| {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            Some(first.parse().ok()?..=last.parse().ok()?)
        });
        ranges.flatten().map(Code::Compiler)
    }
}

/// None for a code that we report, or that the compiler does not have.
pub fn find(code: Code) -> Option<(&'static Group, &'static Row)> {
    let mut rows = GROUPS.iter().flat_map(|group| group.rows.iter().map(move |row| (group, row)));
    rows.find(|(_, row)| row.codes().any(|left| left == code))
}

const fn row(numbers: &'static str, subject: &'static str) -> Row {
    Row { numbers, subject }
}

pub const GROUPS: &[Group] = &[
    Group {
        reason: "The fault is in slangc's command line, its files, its tools or itself, not in a shader",
        rows: &[
            row(
                "2 4 5 6 12-22 28 30-37 40-45 50 51 60-63 70 71 80-83 86 87 89-101 104-114",
                "An option, an input or an output file",
            ),
            row("15301 15303 38201 38202", "A precompiled module that does not fit the modules beside it"),
            row("15304 15602", "A file system that cannot tell whether two paths are one file"),
            row("45100-45115", "The options and the buffer of coverage tracing"),
            row("50011 57004-57007", "The version, heap and debug options for SPIR-V"),
            row("52001-52006 52009 57001", "Another tool that slangc runs, or what it writes for one"),
            row("52013", "A shader parameter in a program for the interpreter"),
            row("90001", "A comment that the writer of documentation drops"),
            row("39901 40003 40007 99997-99999", "A failure inside the compiler"),
        ],
    },
    Group {
        reason: "It depends on the types and values that the host links in",
        rows: &[
            row(
                "38005 38008 38009 38013 38021-38023 38028 38207 50010",
                "A missing or wrong argument for a global generic parameter",
            ),
            row(
                "33180 41204 50100 50101 50104 52008 52010",
                "A value of an interface whose possible types are unknown, or do not allow the use",
            ),
            row("39012", "A space for bindless resources that is taken"),
            row("81110 81111", "The macros and bindings of NVAPI"),
        ],
    },
    Group {
        reason: "The fault is reported under another code",
        rows: &[row(
            "30024 39020 39030 41303 41404 50000-50002 55200 55208 55209 56103 56106 57002",
            "What a target cannot express: see `unsupported-on-target`",
        )],
    },
    Group {
        reason: "No program is known that gets this code as its first error",
        rows: &[
            row(
                "0 3 20006 20007 20010 20011 20014 20015 30097 30098 38032",
                "Declared by the compiler and never raised",
            ),
            row("30020 30092 40017", "An expression that an earlier check refuses"),
            row("30517 30518 30520", "A list in braces for a vector or matrix of generic size"),
            row("30126 30128-30130", "The target of a `__func_extension` or `__apply`"),
            row("30503 30505", "An `implementing` line in the wrong file of a module"),
            row(
                "30815 30832 31110 31161 38103 38107 41002",
                "A base, an extension or a requirement that an earlier check refuses",
            ),
            row("31003 31221", "A patch function or a register that an earlier check refuses"),
            row("31131 31147 31151 31157", "A derivative attribute that an earlier check refuses"),
            row("31140-31142", "An `extern` member of an extension that differs from the original"),
            row("41401 54006", "A failed assertion or a read of a mesh output, which get a neighbouring code"),
        ],
    },
    Group {
        reason: "It needs a table that is not among the built-ins",
        rows: &[
            row("29000 29106-29108 29111 29116", "The names and operands of instructions in `spirv_asm`"),
            row("31111", "The compiler's own name for a diagnostic"),
            row("31113 31115-31118 31128", "The attributes and barriers of work graphs"),
        ],
    },
    Group {
        reason: "It depends on the code that is left after the compiler has inlined and simplified it",
        rows: &[
            row("30118 38035 41901", "What a generated derivative cannot hold"),
            row("40030 52000 55214", "Control flow that a target cannot be given"),
            row("41023 55210", "A string that does not end up as a literal"),
            row("41028 41029 41032 56003", "A resource that is never given a value"),
            row("55206 55207", "A generic that specialises itself without end"),
            row("58003", "A pointer that leads to several kinds of memory"),
        ],
    },
    Group {
        reason: "Only `-target torch` raises it, which is none of the seven targets",
        rows: &[row("55101 55102 56001", "The types of a PyTorch binding")],
    },
    Group {
        reason: "It is a warning, and the shader compiles",
        rows: &[
            row("15614 15615", "A misplaced `#pragma warning`"),
            row("30082 32006 40005 40019 41034", "A number that is widened, cut or rounded"),
            row("30123 31159 42050", "A doubt about a derivative; see also `lost-gradient`"),
            row("30131 30132 31010 31227 38109", "A feature that is experimental or partly supported"),
            row("30407 30856", "A constraint or an extension of an unusual form"),
            row("30504 30506", "The spelling of a module's first line"),
            row("30519", "A loop that ends before its `[MaxIters]`"),
            row("31105-31107 40100 41026 56107", "Something that the compiler rewrites for a target"),
            row("38052 54001 54004", "The outputs of a vertex or mesh shader"),
            row("41017 41021 41033 41036", "More kinds of value that may not be set"),
            row("41201 41203", "The compiler's optional analysis of uniformity"),
        ],
    },
];
