//! Bindings and offsets in hover, in inlay hints and as a drawing.

use expect_test::{Expect, expect};
use ide::{DrawnRun, InlayHintOptions, TextRange};
use itertools::Itertools;

use crate::project::{Project, spliced};

const SCENE: &str = "//targets spirv wgsl hlsl
struct Light { float range; float3 direction; };
struct Material { float4x4 transform; Texture2D albedo; };
ConstantBuffer<Light> sun;
StructuredBuffer<Light> lamps;
ParameterBlock<Material> material;
Sampler2D sky;
struct Unused { float a; float2 b[6]; };
[shader(\"vertex\")] float4 place(float3 corner : POSITION, uniform float scale) : SV_Position { return sun.range; }
";

/// With the cursor before the first such text.
fn scene_at(text: &str) -> Project {
    Project::new(&SCENE.replacen(text, &format!("$0{text}"), 1))
}

#[track_caller]
fn hover(project: &Project, expected: Expect) {
    expected.assert_eq(&(project.document().hover(project.offset).unwrap().plain + "\n"));
}

#[track_caller]
fn drawing(project: &Project, expected: Expect) {
    let run = |run: &DrawnRun| match &run.value {
        Some(value) => {
            let marks = format!("{}{}", if value.is_selected { "*" } else { "" }, if value.differs { "!" } else { "" });
            format!("{}+{} {}{marks}", run.offset, run.size, value.path)
        }
        None => format!("{}+{} -", run.offset, run.size),
    };
    let mut text = String::new();
    for drawn in project.document().layout_drawing(project.offset).into_iter().flat_map(|drawing| drawing.uses) {
        text += &format!("{}\n", drawn.title);
        for column in drawn.columns {
            text += &format!("  {}: {}\n", column.targets.join(" "), column.runs.iter().map(run).join(" | "));
        }
    }
    expected.assert_eq(&text);
}

#[test]
fn a_field_has_an_offset_for_each_use() {
    hover(
        &scene_at("direction"),
        expect![[r#"
        float3 Light.direction

        In a constant buffer (`sun`):

        - spirv, wgsl: offset 16, size 12, after 12 of padding
        - hlsl: offset 4, size 12

        In a structured buffer (`lamps`):

        - spirv, wgsl: offset 16, size 12, after 12 of padding
        - hlsl: offset 4, size 12
    "#]],
    );
    hover(
        &scene_at("Light"),
        expect![[r#"
        struct Light

        In a constant buffer (`sun`):

        - spirv, wgsl: size 32, alignment 16, with 16 of padding
        - hlsl: size 16, alignment 16

        In a structured buffer (`lamps`):

        - spirv, wgsl: size 32, alignment 16, with 16 of padding
        - hlsl: size 16, alignment 4
    "#]],
    );
}

#[test]
fn a_parameter_has_its_bindings() {
    hover(
        &scene_at("sky"),
        expect![[r#"
        Sampler2D sky

        Bound:

        - spirv: set 0, binding 2
        - wgsl: group 0, binding 2-3
        - hlsl: t2 and s0
    "#]],
    );
    hover(
        &scene_at("albedo"),
        expect![[r#"
        Texture2D Material.albedo

        Bound as `material.albedo`:

        - spirv: set 1, binding 1
        - wgsl: group 1, binding 1
        - hlsl: t1
    "#]],
    );
    hover(
        &scene_at("corner"),
        expect![[r#"
        float3 corner : POSITION

        Parameter of `place`.

        As `corner` of `place`:

        - spirv, wgsl: location 0
    "#]],
    );
    hover(
        &scene_at("scale"),
        expect![[r#"
        uniform float scale

        Parameter of `place`.

        In push constants (the parameters of `place`):

        - spirv, wgsl, hlsl: offset 0, size 4
    "#]],
    );
}

#[test]
fn what_is_in_no_buffer_has_no_layout() {
    hover(
        &scene_at("Unused"),
        expect![[r#"
        struct Unused
    "#]],
    );
}

#[test]
fn an_unknown_offset_names_its_cause() {
    let text = "//targets spirv
        extern static const int count;
        struct Open { float4 some[count]; float $0after; };
        ConstantBuffer<Open> open;";
    hover(
        &Project::new(text),
        expect![[r#"
        float Open.after

        In a constant buffer (`open`):

        - spirv: offset ?, size 4 (it depends on `count`, which has no value yet)
    "#]],
    );
}

#[test]
fn hints_name_targets_only_where_they_disagree() {
    let project = Project::new(SCENE);
    let options = InlayHintOptions { bindings: true, offsets: true, ..InlayHintOptions::default() };
    let hints = project.document().inlay_hints(project.whole(), options).into_iter();
    let marks = hints.map(|hint| (TextRange::empty(hint.offset), format!("«{}»", hint.label)));
    expect![[r#"
        struct Light { float range;«offset 0» float3 direction;«spirv/wgsl: offset 16 · hlsl: offset 4» };
        struct Material { float4x4 transform;«offset 0» Texture2D albedo;«spirv: set 1, binding 1 · wgsl: group 1, binding 1 · hlsl: t1» };
        ConstantBuffer<Light> sun;«spirv: set 0, binding 0 · wgsl: group 0, binding 0 · hlsl: b0»
        StructuredBuffer<Light> lamps;«spirv: set 0, binding 1 · wgsl: group 0, binding 1 · hlsl: t0»
        ParameterBlock<Material> material;«spirv: set 1, binding 0 · wgsl: group 1, binding 0 · hlsl: b1»
        Sampler2D sky;«spirv: set 0, binding 2 · wgsl: group 0, binding 2-3 · hlsl: t2 and s0»
        struct Unused { float a; float2 b[6]; };
        [shader("vertex")] float4 place(float3 corner : POSITION«spirv/wgsl: location 0», uniform float scale«offset 0») : SV_Position { return sun.range; }
    "#]].assert_eq(&spliced(project.text(), marks));
}

#[test]
fn the_drawing_follows_the_cursor() {
    drawing(
        &scene_at("float3 direction"),
        expect![[r#"
        In a constant buffer (`sun`)
          spirv wgsl: 0+4 range | 4+12 - | 16+12 direction*! | 28+4 -
          hlsl: 0+4 range | 4+12 direction*!
        In a structured buffer (`lamps`)
          spirv wgsl: 0+4 range | 4+12 - | 16+12 direction*! | 28+4 -
          hlsl: 0+4 range | 4+12 direction*!
    "#]],
    );
    drawing(
        &scene_at("material;"),
        expect![[r#"
        In a constant buffer (`material`)
          spirv wgsl hlsl: 0+16 transform, column 0 | 16+16 transform, column 1 | 32+16 transform, column 2 | 48+16 transform, column 3
    "#]],
    );
    drawing(&scene_at("return"), expect![""]);
}

#[test]
fn a_struct_in_no_buffer_is_drawn_as_it_would_be() {
    drawing(
        &scene_at("Unused"),
        expect![[r#"
        If it were in a constant buffer
          spirv wgsl: 0+4 a | 4+12 - | 16+8 b[0] | 24+8 - | 32+8 b[1] | 40+8 - | 48+8 b[2] | 56+8 - | 64+40 b[3…5] | 104+8 -
          hlsl: 0+4 a | 4+12 - | 16+8 b[0] | 24+8 - | 32+8 b[1] | 40+8 - | 48+8 b[2] | 56+8 - | 64+40 b[3…5]
        If it were in a structured buffer
          spirv wgsl: 0+4 a | 4+4 - | 8+8 b[0]! | 16+8 b[1]! | 24+8 b[2]! | 32+24 b[3…5]!
          hlsl: 0+4 a | 4+8 b[0]! | 12+8 b[1]! | 20+8 b[2]! | 28+24 b[3…5]!
    "#]],
    );
}
