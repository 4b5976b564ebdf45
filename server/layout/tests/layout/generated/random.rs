//! Random programs, in which every name is `n` and a number of its own, and every parameter is used.

use capabilities::Target;
use fastrand::Rng;
use layout::LayoutTarget;

struct Writer {
    rng: Rng,
    target: Target,
    names: u32,
    declarations: String,
    /// An expression of type `float` for each thing that must stay in the generated code.
    uses: Vec<String>,
}

impl Writer {
    fn new(seed: u64, target: Target) -> Writer {
        Writer { rng: Rng::with_seed(seed), target, names: 0, declarations: String::new(), uses: Vec::new() }
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    fn declare_struct(&mut self, members: &str) -> String {
        let name = self.name().replace('n', "S");
        self.declarations += &format!("struct {name} {{ {members}}};\n");
        name
    }

    fn compute_shader(mut self, parameters: &[String]) -> String {
        let output = self.name();
        format!(
            "{}RWByteAddressBuffer {output};\n[numthreads(1, 1, 1)]\nvoid compute({}) {{ {output}.Store(0, {}); }}\n",
            self.declarations,
            parameters.join(", "),
            self.uses.join(" + ")
        )
    }

    /// A field's type and what follows its name.
    fn data_type(&mut self, depth: u32) -> (String, String) {
        let scalars: &[&str] = match self.target {
            Target::Wgsl => &["float", "float", "int", "uint"],
            _ => &["float", "float", "int", "bool", "half", "double", "uint16_t", "uint64_t"],
        };
        let scalar = self.pick(scalars);
        let length = if self.one_in(4) { format!("[{}]", self.rng.u32(1..4)) } else { String::new() };
        let ty = match self.rng.u32(..8) {
            0..3 => scalar.to_owned(),
            3..6 => format!("vector<{scalar}, {}>", self.rng.u32(2..5)),
            6 if depth < 2 => self.data_struct(depth + 1).0,
            _ => {
                let order = if length.is_empty() { self.pick(&["", "", "row_major ", "column_major "]) } else { "" };
                // For GLSL, slangc fails on a matrix that names its order.
                let order = if self.target == Target::Glsl { "" } else { order };
                format!("{order}float{}x{}", self.rng.u32(2..5), self.rng.u32(2..5))
            }
        };
        (ty, length)
    }

    /// Declarations of fields, and the name of one that is a `float`.
    fn data_members(&mut self, depth: u32) -> (String, String) {
        let (count, witness) = (self.rng.usize(1..6), self.name());
        let mut members = Vec::new();
        for _ in 0..count {
            let (ty, length) = self.data_type(depth);
            members.push(format!("{ty} {}{length}; ", self.name()));
        }
        members.insert(self.rng.usize(..=count), format!("float {witness}; "));
        if self.target == Target::Spirv && depth == 0 && self.one_in(5) {
            members.push(format!("[[vk::offset(16384)]] float {}; float2 {}; ", self.name(), self.name()));
        }
        (members.concat(), witness)
    }

    fn data_struct(&mut self, depth: u32) -> (String, String) {
        let (members, witness) = self.data_members(depth);
        (self.declare_struct(&members), witness)
    }

    fn data_layout(&mut self) -> &'static str {
        let is_written = self.one_in(2);
        match self.target {
            Target::Spirv if is_written => {
                self.pick(&[", Std140DataLayout", ", Std430DataLayout", ", ScalarDataLayout", ", CDataLayout"])
            }
            Target::Glsl if is_written => {
                self.pick(&[", Std140DataLayout", ", Std430DataLayout", ", ScalarDataLayout"])
            }
            _ => "",
        }
    }

    /// A type that holds resources, what follows its name, and how to read each thing in it from `@`.
    fn resource_type(&mut self, depth: u32) -> (String, &'static str, Vec<String>) {
        const LEAVES: &[(&str, &str)] = &[
            ("Texture2D<float>", "@.Load(0)"),
            ("RWTexture2D<float>", "@[uint2(0)]"),
            ("SamplerState", "n0.SampleLevel(@, 0, 0)"),
            ("Sampler2D<float>", "@.SampleLevel(0, 0)"),
            ("StructuredBuffer<float>", "@[0]"),
            ("RWByteAddressBuffer", "@.Load<float>(0)"),
        ];
        let choice = self.rng.usize(..if depth < 2 { LEAVES.len() + 4 } else { LEAVES.len() });
        if let Some(&(ty, read)) = LEAVES.get(choice) {
            // Metal and WGSL have no arrays of buffers.
            if self.one_in(4) && (!matches!(self.target, Target::Metal | Target::Wgsl) || !ty.contains("Buffer")) {
                return (ty.to_owned(), "[3]", vec![read.replace('@', "@[1]")]);
            }
            return (ty.to_owned(), "", vec![read.to_owned()]);
        }
        let wrapper = ["", "", "ConstantBuffer", "ParameterBlock"][choice - LEAVES.len()];
        let (mut members, mut reads) = (String::new(), Vec::new());
        if !wrapper.is_empty() && (wrapper == "ConstantBuffer" || self.one_in(2)) {
            let name = self.name();
            members += &format!("float {name}; ");
            reads.push(format!("@.{name}"));
        }
        // Metal takes no constant buffer with resources inside a parameter block.
        let depth = if self.target == Target::Metal && wrapper == "ParameterBlock" { 2 } else { depth + 1 };
        for _ in 0..self.rng.u32(1..4) {
            let ((ty, length, inner), name) = (self.resource_type(depth), self.name());
            members += &format!("{ty} {name}{length}; ");
            reads.extend(inner.iter().map(|read| read.replace('@', &format!("@.{name}"))));
        }
        let name = self.declare_struct(&members);
        (if wrapper.is_empty() { name } else { format!("{wrapper}<{name}>") }, "", reads)
    }

    /// Fields, or parameters, with semantics and locations. Their names are added to `leaves`.
    fn varyings(&mut self, semantics: &[&str], locations: &mut Option<u32>, leaves: &mut Vec<String>) -> Vec<String> {
        let mut declarations = Vec::new();
        for _ in 0..self.rng.u32(1..5) {
            let (name, ty, semantic) = (self.name(), self.pick(&["float", "float2", "float4"]), self.pick(semantics));
            let step = self.rng.u32(1..3);
            let location = locations.as_mut().map_or(String::new(), |next| {
                *next += step;
                format!("[[vk::location({next})]] ")
            });
            declarations.push(format!("{location}{ty} {name}{semantic}"));
            leaves.push(name);
        }
        declarations
    }
}

/// Structs of data in every kind of memory.
pub(super) fn buffers(seed: u64, target: Target) -> String {
    let mut writer = Writer::new(seed, target);
    let mut parameters = Vec::new();
    // Vulkan allows an entry point one block of push constants.
    let pushes_global = target != Target::Wgsl && writer.one_in(2);
    for kind in 0..7 {
        let ((ty, witness), name, layout) = (writer.data_struct(0), writer.name(), writer.data_layout());
        let (declaration, access) = match kind {
            0 => (format!("ConstantBuffer<{ty}{layout}> {name};"), ""),
            1 => (format!("StructuredBuffer<{ty}{layout}> {name};"), "[1]"),
            2 => (format!("RWStructuredBuffer<{ty}> {name};"), "[1]"),
            3 => (format!("ParameterBlock<{ty}> {name};"), ""),
            4 => (format!("uniform {ty} {name};"), ""),
            5 if target == Target::Spirv => {
                // Under `-fvk-use-dx-layout`, slangc loses a pointer that has no data beside it.
                let pointer = format!("Ptr<{ty}, Access.ReadWrite, AddressSpace.Device{layout}>");
                (format!("cbuffer {} {{ float {}; {pointer} {name}; }}", writer.name(), writer.name()), "[1]")
            }
            5 => continue,
            _ if pushes_global => (format!("[[vk::push_constant]] {ty} {name};"), ""),
            _ => {
                parameters = vec![format!("uniform float {}", writer.name()), format!("uniform {ty} {name}")];
                (String::new(), "")
            }
        };
        writer.declarations += &format!("{declaration}\n");
        writer.uses.push(format!("{name}{access}.{witness}"));
    }
    writer.compute_shader(&parameters)
}

/// Resources, as globals and as an entry point's parameters, some with a binding of their own.
pub(super) fn parameters(seed: u64, LayoutTarget { target, options, .. }: &LayoutTarget) -> String {
    // Under shifts, slangc fails on a buffer that holds resources of other classes.
    let (target, depth) = (*target, if options.shifts.is_empty() { 0 } else { 2 });
    let mut writer = Writer::new(seed, target);
    let mut parameters = Vec::new();
    writer.declarations += "Texture2D<float> n0;\n";
    writer.uses.push("n0.Load(0)".to_owned());
    for position in 0..writer.rng.u32(4..10) {
        let name = writer.name();
        let (ty, mut length, reads) =
            if writer.one_in(5) { ("float".to_owned(), "", vec!["@".to_owned()]) } else { writer.resource_type(depth) };
        writer.uses.extend(reads.iter().map(|read| read.replace('@', &name)));
        let is_global = !writer.one_in(4);
        let (index, space) = (position * 40 + writer.rng.u32(..3), writer.rng.u32(..3));
        let (mut attribute, mut register) = (String::new(), String::new());
        match writer.rng.u32(..6) {
            _ if ty == "float" => {}
            0 if ty.starts_with("ParameterBlock") => {
                attribute = format!("[[vk::binding(0, {})]] ", 10 * (position + 1))
            }
            0 if !ty.starts_with("S") || ty.contains("amp") => {
                attribute = format!("[[vk::binding({index}, {space})]] ")
            }
            1 if is_global && ty.starts_with("Texture") => register = format!(" : register(t{index}, space{space})"),
            1 if is_global && ty.starts_with("RW") => register = format!(" : register(u{index}, space{space})"),
            1 if is_global && ty == "SamplerState" => register = format!(" : register(s{index})"),
            2 if is_global && !length.is_empty() && !matches!(target, Target::Metal | Target::Wgsl) => length = "[]",
            _ => {}
        }
        let declaration = format!("{attribute}uniform {ty} {name}{length}{register}");
        if is_global {
            writer.declarations += &format!("{declaration};\n");
        } else {
            parameters.push(declaration);
        }
    }
    writer.compute_shader(&parameters)
}

/// A vertex or fragment shader with loose parameters, a struct of inputs and a struct of outputs.
pub(super) fn signature(seed: u64, stage: &str) -> String {
    const SEMANTICS: &[&str] = &["", "", " : NORMAL", " : COLOR", " : TEXCOORD0", " : TEXCOORD1", " : FOG3", " : UV5"];
    let mut writer = Writer::new(seed, Target::Spirv);
    let has_locations = writer.one_in(3);
    let members = |declarations: Vec<String>| declarations.iter().map(|it| format!("{it}; ")).collect::<String>();

    let mut loose = Vec::new();
    let mut parameters = writer.varyings(SEMANTICS, &mut has_locations.then_some(20), &mut loose);
    let mut inner = Vec::new();
    let mut fields = writer.varyings(SEMANTICS, &mut has_locations.then_some(0), &mut inner);
    if !has_locations && writer.one_in(2) {
        let mut nested = Vec::new();
        let declarations = writer.varyings(SEMANTICS, &mut None, &mut nested);
        let (ty, name) = (writer.declare_struct(&members(declarations)), writer.name());
        fields.insert(writer.rng.usize(..=fields.len()), format!("{ty} {name}"));
        inner.extend(nested.iter().map(|leaf| format!("{name}.{leaf}")));
    }
    let (input_type, input) = (writer.declare_struct(&members(fields)), writer.name());
    parameters.insert(writer.rng.usize(..=parameters.len()), format!("{input_type} {input}"));
    let inputs = loose.into_iter().chain(inner.iter().map(|leaf| format!("{input}.{leaf}")));
    let sum = inputs.map(|path| path + ".x").collect::<Vec<_>>().join(" + ");

    let mut outputs = Vec::new();
    let fields = if stage == "vertex" {
        let mut fields = writer.varyings(SEMANTICS, &mut has_locations.then_some(0), &mut outputs);
        fields.insert(writer.rng.usize(..=fields.len()), "float4 position : SV_Position".to_owned());
        fields
    } else {
        let mut targets = [0, 1, 2, 4];
        writer.rng.shuffle(&mut targets);
        outputs = targets.iter().map(|_| writer.name()).collect();
        targets.iter().zip(&outputs).map(|(index, name)| format!("float4 {name} : SV_Target{index}")).collect()
    };
    let output_type = writer.declare_struct(&members(fields));
    let stores: String = outputs.iter().map(|leaf| format!("result.{leaf} = sum; ")).collect();
    format!(
        "{}{output_type} {stage}({}) {{ float sum = {sum}; {output_type} result = {{}}; {stores}return result; }}\n",
        writer.declarations,
        parameters.join(", ")
    )
}
