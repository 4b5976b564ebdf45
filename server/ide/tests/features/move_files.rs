//! Files and folders that move, and renames that move them. Each result is checked for errors.

use expect_test::{Expect, expect};
use ide::Move;

use crate::project::{Project, lines};

fn check_move(from: &str, to: &str, text: &str, expected: Expect) {
    let mut project = Project::new(text);
    let moves = [Move { from: from.into(), to: to.into() }];
    let rename = ide::follow_moves(project.db(), &moves, &project);
    let shown =
        if rename.notes.is_empty() { project.apply_with_moves(&rename.edits, &moves) } else { lines(rename.notes) };
    expected.assert_eq(&shown);
}

fn check_rename(new_name: &str, text: &str, expected: Expect) {
    let mut project = Project::new(text);
    match project.document().rename(project.offset, new_name, &project) {
        Ok(rename) => {
            let moves = lines(rename.moves.iter().map(|it| format!("{} → {}", it.from, it.to)));
            expected.assert_eq(&(moves + &project.apply_with_moves(&rename.edits, &rename.moves)));
        }
        Err(refusal) => expected.assert_eq(&refusal.0),
    }
}

#[test]
fn every_form_of_reference_follows_a_module() {
    check_move(
        "/lights.slang",
        "/scene/point-light.slang",
        "import lights;
#ifdef OTHER
import \"lights\";
import \"lights.slang\";
#endif
//- /lights.slang
module lights;
__include part;
#include \"common.h\"
//- /part.slang
implementing lights;
//- /common.h
",
        expect![[r#"
    //- /main.slang
    import scene.point_light;
    #ifdef OTHER
    import "scene/point-light";
    import "scene/point-light.slang";
    #endif
    //- /lights.slang
    module point_light;
    __include "../part.slang";
    #include "../common.h"
    //- /part.slang
    implementing scene.point_light;
"#]],
    );
}

#[test]
fn a_folder_keeps_the_references_within_it() {
    check_move(
        "/lib",
        "/engine/2d",
        "import lib.a;
#include \"lib/c.h\"
//- /lib/a.slang
import b;
import \"../top.slang\";
//- /lib/b.slang
//- /lib/c.h
//- /top.slang
",
        expect![[r#"
    //- /main.slang
    import "engine/2d/a.slang";
    #include "engine/2d/c.h"
    //- /lib/a.slang
    import b;
    import "../../top.slang";
"#]],
    );
}

#[test]
fn says_what_a_move_leaves_broken() {
    check_move(
        "/a.h",
        "/b.h",
        "#define HEADER \"a.h\"\n#include HEADER\n//- /a.h\n",
        expect![[r#"
    The move needs more work: the `a.h` at main.slang:2 would then stand for something else.
"#]],
    );
    check_move(
        "/a.h",
        "/b.h",
        "#include \"outside/c.h\"\n//- /outside/c.h\n#include \"../a.h\"\n//- /a.h\n",
        expect![[r#"
    The move needs more work: c.h:1 cannot be changed, as it is outside the workspace.
"#]],
    );
}

#[test]
fn rename_moves_the_file_or_folder_that_a_path_names() {
    check_rename(
        "spot_light",
        "import scene.point$0_light;\n//- /scene/point-light.slang\nmodule point_light;",
        expect![[r#"
    /scene/point-light.slang → /scene/spot-light.slang
    //- /main.slang
    import scene.spot_light;
    //- /scene/point-light.slang
    module spot_light;
"#]],
    );
    check_rename(
        "world",
        "#include \"sc$0ene/a.h\"\n//- /scene/a.h\n",
        expect![[r#"
    /scene → /world
    //- /main.slang
    #include "world/a.h"
"#]],
    );
    check_rename(
        "b",
        "import a;\n//- /a.slang\nmodule $0a;",
        expect![[r#"
    /a.slang → /b.slang
    //- /a.slang
    module b;
    //- /main.slang
    import b;
"#]],
    );
}

#[test]
fn refuses_a_name_that_is_taken_or_no_file_name() {
    let text = "import $0a;\n//- /a.slang\n//- /b.slang\n";
    check_rename("b", text, expect!["`b.slang` exists already."]);
    check_rename(
        "../c",
        text,
        expect!["`../c` is not a plain name for a file or folder. To move one elsewhere, use the editor's file tree."],
    );
}
