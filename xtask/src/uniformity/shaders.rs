//! Random shaders with branches, loops, early exits and helper calls around collective operations.

use fastrand::Rng;
use itertools::Itertools;

pub(super) const GLOBALS: &str = "\
uniform uint first;
uniform uint second;
StructuredBuffer<uint> table;
RWStructuredBuffer<uint> results;
Texture2D<float> image;
SamplerState filtering;
groupshared uint tile;
static uint counter;
static const uint ENABLED = 1;
struct Pair { uint a; uint b; };
";

pub(super) struct Shader {
    pub(super) entry_point: String,
    /// Its functions, whose names no other seed's have.
    pub(super) text: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Samples,
    Barriers,
    Waves,
}

#[derive(Clone)]
struct Helper {
    name: String,
    has_inout: bool,
}

/// What encloses a statement.
#[derive(Clone, Copy)]
struct Context {
    depth: usize,
    in_loop: bool,
    can_break: bool,
    returns_value: bool,
}

struct Generator {
    random: Rng,
    kind: Kind,
    text: String,
    helpers: Vec<Helper>,
    /// The places in scope that can be written, and the other values.
    variables: Vec<String>,
    values: Vec<String>,
    /// The entry point's varying input, while that is being written.
    input: Option<&'static str>,
    names: usize,
}

impl Shader {
    pub(super) fn generate(seed: u64) -> Shader {
        let mut random = Rng::with_seed(seed);
        let kind = [Kind::Samples, Kind::Samples, Kind::Barriers, Kind::Barriers, Kind::Waves][random.usize(..5)];
        let mut generator = Generator {
            random,
            kind,
            text: String::new(),
            helpers: Vec::new(),
            variables: Vec::new(),
            values: Vec::new(),
            input: None,
            names: 0,
        };
        for index in 0..generator.random.usize(..3) {
            generator.helper(format!("helper{seed}_{index}"));
        }
        let entry_point = format!("shader{seed}");
        generator.entry_point(&entry_point);
        Shader { entry_point, text: generator.text }
    }
}

impl Generator {
    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    fn pick(&mut self, options: &[&str]) -> String {
        options[self.random.usize(..options.len())].to_owned()
    }

    fn line(&mut self, depth: usize, line: &str) {
        self.text += &format!("{}{line}\n", "    ".repeat(depth));
    }

    fn fresh_name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn helper(&mut self, name: String) {
        let has_inout = self.chance(30);
        let inlining = if self.chance(15) { "[ForceInline] " } else { "" };
        let direction = if has_inout { "inout " } else { "" };
        self.line(0, &format!("{inlining}uint {name}({direction}uint a, uint b)"));
        (self.variables, self.values) = (vec!["a".to_owned(), "b".to_owned()], Vec::new());
        self.body(true, 1..4);
        self.helpers.push(Helper { name, has_inout });
    }

    fn entry_point(&mut self, name: &str) {
        (self.variables, self.values) = (Vec::new(), Vec::new());
        if self.kind == Kind::Samples {
            self.input = Some("uint(position.x)");
            self.line(0, &format!("[shader(\"fragment\")] uint {name}(float4 position : SV_Position) : SV_Target"));
        } else {
            self.input = Some("thread");
            self.values.push("group.x".to_owned());
            let parameters = "uint thread : SV_GroupIndex, uint3 group : SV_GroupID";
            self.line(0, &format!("[shader(\"compute\")] [numthreads(64, 1, 1)] void {name}({parameters})"));
        }
        self.body(self.kind == Kind::Samples, 2..6);
    }

    fn body(&mut self, returns_value: bool, length: std::ops::Range<usize>) {
        let context = Context { depth: 1, in_loop: false, can_break: false, returns_value };
        self.line(0, "{");
        self.declaration(context);
        for _ in 0..self.random.usize(length) {
            self.statement(context);
        }
        if self.chance(40) {
            self.collective(context);
        }
        let variable = self.variable();
        let value = self.expression(1);
        let sink = if returns_value { "return" } else { "results[0] =" };
        self.line(1, &format!("{sink} {variable} + {value};"));
        self.line(0, "}");
    }

    /// Its statements may end with a jump.
    fn block(&mut self, outer: Context, jump_percent: u32) {
        let context = Context { depth: outer.depth + 1, ..outer };
        let visible = self.variables.len();
        let jumps = self.chance(jump_percent);
        self.line(outer.depth, "{");
        for _ in 0..self.random.usize(usize::from(!jumps)..3) {
            self.statement(context);
        }
        if jumps {
            self.jump(context);
        }
        self.line(outer.depth, "}");
        self.variables.truncate(visible);
    }

    fn jump(&mut self, context: Context) {
        let statement = match self.random.u32(..6) {
            0 | 1 if context.can_break => "break;".to_owned(),
            2 | 3 if context.in_loop => "continue;".to_owned(),
            4 if self.kind == Kind::Samples => "discard;".to_owned(),
            _ if context.returns_value => format!("return {};", self.expression(1)),
            _ => "return;".to_owned(),
        };
        self.line(context.depth, &statement);
    }

    fn statement(&mut self, context: Context) {
        match self.random.u32(..if context.depth > 3 { 11 } else { 20 }) {
            0 | 1 => self.declaration(context),
            2..=4 => {
                let (variable, operator, value) = (self.variable(), self.pick(&["=", "+="]), self.expression(2));
                self.line(context.depth, &format!("{variable} {operator} {value};"));
            }
            5 | 6 => {
                let memory = if self.kind == Kind::Samples { "counter" } else { "tile" };
                let (place, value) = (self.pick(&["results[1]", "results[2]", memory]), self.expression(2));
                self.line(context.depth, &format!("{place} = {value};"));
            }
            7 | 8 if !self.helpers.is_empty() => {
                let (variable, call) = (self.variable(), self.call());
                self.line(context.depth, &format!("{variable} += {call};"));
            }
            7..=10 => self.collective(context),
            11..=15 => {
                let condition = self.condition();
                self.line(context.depth, &format!("if ({condition})"));
                self.block(context, 40);
                if self.chance(30) {
                    self.line(context.depth, "else");
                    self.block(context, 15);
                }
            }
            16..=18 => self.repetition(context),
            _ => self.switch(context),
        }
    }

    fn declaration(&mut self, context: Context) {
        let (name, value, other) = (self.fresh_name(), self.expression(1), self.expression(0));
        let (declaration, parts): (String, &[&str]) = match self.random.u32(..10) {
            0 => (format!("uint2 {name} = uint2({value}, {other});"), &[".x", ".y"]),
            1 => (format!("Pair {name}; {name}.a = {value}; {name}.b = {other};"), &[".a", ".b"]),
            _ => (format!("uint {name} = {value};"), &[""]),
        };
        self.line(context.depth, &declaration);
        self.variables.extend(parts.iter().map(|part| format!("{name}{part}")));
    }

    fn repetition(&mut self, outer: Context) {
        let context = Context { in_loop: true, can_break: true, ..outer };
        let counter = self.fresh_name();
        let bound = if self.chance(30) { "4".to_owned() } else { self.expression(1) };
        self.values.push(counter.clone());
        match self.random.u32(..4) {
            0 => {
                self.line(context.depth, &format!("uint {counter} = 0; while ({counter}++ < {bound})"));
                self.block(context, 5);
            }
            1 => {
                self.line(context.depth, &format!("uint {counter} = 0; do"));
                self.block(context, 5);
                self.line(context.depth, &format!("while (++{counter} < {bound});"));
            }
            _ => {
                self.line(context.depth, &format!("for (uint {counter} = 0; {counter} < {bound}; {counter}++)"));
                self.block(context, 5);
            }
        }
        self.values.pop();
    }

    fn switch(&mut self, outer: Context) {
        let context = Context { can_break: true, depth: outer.depth + 1, ..outer };
        let selector = self.expression(1);
        self.line(outer.depth, &format!("switch ({selector})"));
        self.line(outer.depth, "{");
        let count = self.random.usize(1..4);
        for label in ["case 0:", "case 1:", "default:"].into_iter().take(count) {
            self.line(outer.depth, label);
            self.block(context, 15);
            if self.chance(90) {
                self.line(context.depth, "break;");
            }
        }
        self.line(outer.depth, "}");
    }

    fn collective(&mut self, context: Context) {
        let (variable, value) = (self.variable(), self.expression(1));
        let place = if self.chance(50) { variable } else { "results[3]".to_owned() };
        let statement = match (self.kind, self.random.bool()) {
            (Kind::Samples, true) => format!("{place} += uint(image.Sample(filtering, float2({value}, 0)));"),
            (Kind::Samples, false) => format!("{place} += uint(ddx(float({value})));"),
            (Kind::Barriers, _) => "GroupMemoryBarrierWithGroupSync();".to_owned(),
            (Kind::Waves, true) => format!("{place} += WaveActiveSum({value});"),
            (Kind::Waves, false) => format!("{place} += WaveReadLaneAt({value}, 1);"),
        };
        self.line(context.depth, &statement);
    }

    fn variable(&mut self) -> String {
        self.variables[self.random.usize(..self.variables.len())].clone()
    }

    fn call(&mut self) -> String {
        let Helper { name, has_inout } = self.helpers[self.random.usize(..self.helpers.len())].clone();
        let first = if has_inout { self.variable() } else { self.expression(0) };
        format!("{name}({first}, {})", self.expression(0))
    }

    fn condition(&mut self) -> String {
        let count = if self.chance(20) { 2 } else { 1 };
        let joint = self.pick(&[" && ", " || "]);
        (0..count).map(|_| self.comparison()).join(&joint)
    }

    fn comparison(&mut self) -> String {
        let (left, operator) = (self.expression(1), self.pick(&["<", ">", "==", "!="]));
        let right = if self.chance(70) { self.random.u32(1..9).to_string() } else { self.expression(0) };
        format!("{left} {operator} {right}")
    }

    fn expression(&mut self, depth: u32) -> String {
        if depth == 0 || self.chance(60) {
            return self.leaf();
        }
        let (left, right) = (self.expression(depth - 1), self.expression(depth - 1));
        match self.random.u32(..10) {
            0 => format!("table[{left}]"),
            1 => format!("max({left}, {right})"),
            2 => format!("({} > 2 ? {left} : {right})", self.leaf()),
            3 if !self.helpers.is_empty() && !self.variables.is_empty() => self.call(),
            _ => format!("({left} {} {right})", self.pick(&["+", "*", "^"])),
        }
    }

    fn leaf(&mut self) -> String {
        match (self.random.u32(..100), self.input) {
            (0..14, Some(input)) => input.to_owned(),
            (14..17, _) if self.kind == Kind::Samples => self.pick(&["results[4]", "counter"]),
            (14..17, _) => self.pick(&["results[4]", "tile"]),
            (17..25, _) => self.pick(&["0u", "1u", "3u", "ENABLED"]),
            (25..40, _) if !self.values.is_empty() => self.values[self.random.usize(..self.values.len())].clone(),
            (..70, _) if !self.variables.is_empty() => self.variable(),
            _ => self.pick(&["first", "second"]),
        }
    }
}
