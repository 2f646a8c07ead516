//! Takes the widths of the font's letters, so that charts can be laid out without the font.

use std::path::Path;
use std::{env, fs};

use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};

fn main() {
    let tables = [dejavu::sans_condensed::regular(), dejavu::sans_condensed::bold()].map(|file| {
        let face = FontRef::new(file).expect("the font is valid");
        let metrics = face.glyph_metrics(Size::new(1000.0), LocationRef::default());
        let advance = |(letter, glyph)| Some((letter, metrics.advance_width(glyph)?));
        let mut advances: Vec<(u32, f32)> = face.charmap().mappings().filter_map(advance).collect();
        advances.sort_by_key(|&(letter, _)| letter);
        format!("&{advances:?}")
    });
    let path = Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("advances.rs");
    fs::write(path, format!("[{}]", tables.join(","))).expect("the build's folder can be written to");
    println!("cargo::rerun-if-changed=build.rs");
}
