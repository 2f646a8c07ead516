//! Renders a chart's SVG as PNG.

use std::sync::{Arc, LazyLock};

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::{Database, Source};
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree};

use super::canvas::DETAIL;
use super::font;

static BUILT_IN: LazyLock<FontdbResolver> = LazyLock::new(|| FontdbResolver::new(|| fonts(false)));

/// For the scripts that the built-in font lacks, such as Chinese. Looking through the machine's fonts takes a while.
static WITH_SYSTEM: LazyLock<FontdbResolver> = LazyLock::new(|| FontdbResolver::new(|| fonts(true)));

fn fonts(with_system: bool) -> Database {
    let mut fonts = Database::new();
    for file in [dejavu::sans_condensed::regular(), dejavu::sans_condensed::bold()] {
        fonts.load_font_source(Source::Binary(Arc::new(file)));
    }
    let family = fonts.faces().next().expect("the built-in font is valid").families[0].0.clone();
    if with_system {
        fonts.load_system_fonts();
    }
    // This comes last, because the machine's settings name a family of their own.
    fonts.set_sans_serif_family(family);
    fonts
}

pub fn render(svg: &str) -> Vec<u8> {
    let is_covered = svg.chars().all(|letter| letter.is_ascii() || font::advance(letter, false).is_some());
    let font = if is_covered { &*BUILT_IN } else { &*WITH_SYSTEM };
    let options = Options {
        style_sheet: Some("text{font-family:sans-serif;font-stretch:semi-condensed}".into()),
        ..Options::default()
    };
    let tree =
        Tree::from_str(svg, &options, &Resolvers { font, ..Resolvers::default() }).expect("charts are valid SVG");
    let scale = DETAIL as f32;
    let (width, height) = ((tree.size().width() * scale) as u32, (tree.size().height() * scale) as u32);
    let mut pixels = Pixmap::new(width, height).expect("charts are never empty");
    resvg::render(&tree, Transform::from_scale(scale, scale), &mut pixels.as_mut());
    pixels.encode_png().expect("a buffer takes any picture")
}

#[cfg(test)]
mod tests {
    use super::super::canvas::{self, TextStyle};
    use super::*;

    #[test]
    fn text_is_drawn_whatever_fonts_the_machine_has() {
        for (text, style) in
            [("Урон ≥ 5", TextStyle::TITLE), ("Damage", TextStyle::TICK), ("Damage 伤害", TextStyle::TICK)]
        {
            let (svg, ()) = canvas::draw(200.0, "", |canvas| canvas.paragraph(text, style, 1));
            let picture = Pixmap::decode_png(&render(&svg)).unwrap();
            assert!(picture.pixels().iter().filter(|pixel| pixel.red() < 128).count() > 100);
        }
    }
}
