//! The host's structs.

use expect_test::{Expect, expect};
use layout::host::{Language, structs};
use semantics::fixture::Fixture;

use crate::support::lay_out;

pub(crate) fn written(text: &str, flags: &str, language: Language) -> String {
    let fixture = Fixture::new(text);
    structs(&fixture.db, &[&lay_out(&fixture, flags)], language)
}

fn check(text: &str, flags: &str, language: Language, expected: Expect) {
    expected.assert_eq(&written(text, flags, language));
}

#[test]
fn a_struct_is_declared_once_for_each_layout_that_it_has() {
    let text = "struct S { bool type; float w[2]; }; ConstantBuffer<S> a; ConstantBuffer<S> b; StructuredBuffer<S> c;";
    check(
        text,
        "spirv",
        Language::Rust,
        expect![[r#"

        // 48 bytes, in the std140 layout.
        #[repr(C)]
        #[derive(Clone, Copy, Debug)]
        #[allow(non_camel_case_types, non_snake_case)]
        pub struct S {
            pub type_: u32, // bool
            pub _pad4: [u8; 12],
            pub w: [[f32; 4]; 2], // float[2]
        }
        const _: () = {
            assert!(core::mem::offset_of!(S, type_) == 0);
            assert!(core::mem::offset_of!(S, w) == 16);
            assert!(core::mem::size_of::<S>() == 48);
        };

        // 12 bytes, in the std430 layout.
        #[repr(C)]
        #[derive(Clone, Copy, Debug)]
        #[allow(non_camel_case_types, non_snake_case)]
        pub struct S_std430 {
            pub type_: u32, // bool
            pub w: [f32; 2], // float[2]
        }
        const _: () = {
            assert!(core::mem::offset_of!(S_std430, type_) == 0);
            assert!(core::mem::offset_of!(S_std430, w) == 4);
            assert!(core::mem::size_of::<S_std430>() == 12);
        };
    "#]],
    );
}

#[test]
fn a_field_in_the_padding_of_an_array_splits_it() {
    check(
        "cbuffer C { float3x3 m; float class_; float2 a[2]; }",
        "hlsl",
        Language::Cpp,
        expect![[r#"
        #pragma once

        #include <stddef.h>
        #include <stdint.h>

        // 80 bytes, in the cbuffer layout.
        struct C
        {
            float m[2][4]; // float3x3, column by column
            float m_last[3]; // the last of 3, without its padding
            float class_;
            float a[2][4]; // float2[2]
        };
        static_assert(offsetof(C, m) == 0);
        static_assert(offsetof(C, m_last) == 32);
        static_assert(offsetof(C, class_) == 44);
        static_assert(offsetof(C, a) == 48);
        static_assert(sizeof(C) == 80);
    "#]],
    );
}

#[test]
fn a_struct_that_is_tighter_than_the_hosts_is_packed() {
    check(
        "struct S { double d; float f; }; cbuffer C { S s; float g; }",
        "spirv -fvk-use-scalar-layout",
        Language::Cpp,
        expect![[r#"
        #pragma once

        #include <stddef.h>
        #include <stdint.h>

        // 12 bytes, in the scalar layout.
        #pragma pack(push, 1)
        struct S
        {
            double d;
            float f;
        };
        #pragma pack(pop)
        static_assert(offsetof(S, d) == 0);
        static_assert(offsetof(S, f) == 8);
        static_assert(sizeof(S) == 12);

        // 16 bytes, in the scalar layout.
        struct C
        {
            S s;
            float g;
        };
        static_assert(offsetof(C, s) == 0);
        static_assert(offsetof(C, g) == 12);
        static_assert(sizeof(C) == 16);
    "#]],
    );
}

#[test]
fn a_struct_of_unknown_size_is_left_out_with_the_reason() {
    check(
        "extern static const int N; cbuffer C { float a[N]; }",
        "spirv",
        Language::Rust,
        expect![[r#"

        // `C` is left out: it depends on `N`, which has no value yet.
    "#]],
    );
}
