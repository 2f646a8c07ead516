use oddsmith_project::{File, Project};
use oddsmith_workbench::import::import;

use crate::{assert_mean, project};

fn utf_16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn files_are_taken_as_windows_saves_them_and_in_any_order() {
    let scenario =
        "use \"lib/house.odds\" as house\r\ntable foes = \"../data/foes.csv\"\r\nrecord x = house.edge + foes[1].hp";
    let files = vec![
        File::new("foes.csv", "name,hp\r\nOrc,7\r\n"),
        File::new("house.odds", utf_16("const edge = 2\r\n")),
        File::new("fight.odds", utf_16(scenario)),
    ];
    let opened = import(&project("d6"), files).unwrap();
    assert!(opened.is_new && !opened.project.text().contains('\r'));
    assert_mean(&opened.project, 9.0);
    let again = import(&opened.project, vec![File::new("foes.csv", "name,hp\nOrc,10\n")]).unwrap();
    assert_eq!((again.is_new, &*again.shown), (false, "../data/foes.csv"));
    assert_mean(&again.project, 12.0);
}

#[test]
fn one_file_never_stands_for_two_of_its_name() {
    let both = project("table a = \"old/units.csv\"\ntable b = \"new/units.csv\"\nrecord x = a[1].hp - b[1].hp");
    let Project { files, .. } = import(&both, vec![File::new("units.csv", "name,hp\nOrc,7\n")]).unwrap().project;
    assert_eq!(files[1].path, "units.csv");
}
