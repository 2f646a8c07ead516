//! The files in `stored/` are released formats, written by another program. They must open for ever.

use oddsmith_project::archive::{self, Unpacked};
use oddsmith_project::link::{self, ADDRESS_LIMIT};
use oddsmith_project::{Engine, File, Method, Project, Setting};

const LINK_V1: &str = include_str!("stored/link_v1.txt");

fn duel() -> Project {
    let text = "table foes = \"foes.csv\"\nparam bonus = 2 in 0..5\nrecord hits = d20 + bonus >= foes[1].armour\n";
    Project {
        files: vec![File::new("duel.odds", text), File::new("foes.csv", *b"name,armour\nCaf\xe9,15\n")],
        settings: vec![Setting { name: "bonus".into(), value: "4".into(), over: "2".into() }],
        method: Method { engine: Engine::Exact, trials: String::new(), seed: "7".into() },
    }
}

fn unpacked(zip: &[u8]) -> Project {
    let Ok(Unpacked::Project(project)) = archive::unpack(zip) else { panic!("it is not a project") };
    project
}

#[test]
fn version_1_opens_whole() {
    assert_eq!(link::decode(LINK_V1, ADDRESS_LIMIT), Ok(duel()));
    assert_eq!(link::decode(&format!("{LINK_V1})."), ADDRESS_LIMIT), Ok(duel()));
    assert_eq!(unpacked(include_bytes!("stored/saved_v1.zip")), duel());
}

#[test]
fn what_is_written_is_read_back() {
    assert_eq!(link::decode(&link::encode(&duel()), ADDRESS_LIMIT), Ok(duel()));
    assert_eq!(unpacked(&archive::pack(&duel())), duel());
}

#[test]
fn a_link_that_is_cut_short_or_changed_never_opens_as_something_else() {
    for at in "v1=".len()..LINK_V1.len() {
        assert!(link::decode(&LINK_V1[..at], ADDRESS_LIMIT).is_err(), "cut at {at}");
        let changed = format!("{}A{}", &LINK_V1[..at], &LINK_V1[at + 1..]);
        assert!(link::decode(&changed, ADDRESS_LIMIT).ok().is_none_or(|project| project == duel()), "changed at {at}");
    }
}

#[test]
fn a_huge_link_and_a_later_one_are_refused() {
    let huge = link::encode(&Project::of(vec![File::new("a.odds", " ".repeat(9 << 20))]));
    assert!(link::decode(&huge, ADDRESS_LIMIT).unwrap_err().contains("over 8 MB"));
    assert!(link::decode("v2=AAAA", ADDRESS_LIMIT).unwrap_err().contains("later oddsmith"));
}

#[test]
fn no_path_leads_out_of_a_zip() {
    let paths = ["a.odds", "../units.csv", "units.csv", "/etc/x.csv", "C:\\y.csv", "workbench.json"];
    let project = Project::of(paths.map(|path| File::new(path, path)).into());
    let packed = archive::pack(&project);
    let mut zip = zip::ZipArchive::new(std::io::Cursor::new(&packed)).unwrap();
    for at in 0..zip.len() {
        let entry = zip.by_index(at).unwrap();
        assert!(entry.enclosed_name().is_some() && !entry.name().unwrap().contains([':', '\\']));
    }
    assert_eq!(unpacked(&packed), project);
}
