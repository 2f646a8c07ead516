//! No bytes may make a reader of tables panic or hang.
#![no_main]

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

const WORKBOOK: &str = r#"<workbook xmlns:r="r"><sheets><sheet name="S" r:id="1"/></sheets></workbook>"#;
const TYPES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match bytes {
    [b'P', b'K', ..] => ["fuzz.xlsx", "fuzz.ods"].into_iter().for_each(|name| read(name, bytes)),
    // A changed zip file fails its checksum, so XML is zipped here to reach what reads it.
    [b'<', b'w', ..] => read("fuzz.xlsx", &xlsx(bytes)),
    [b'<', ..] => read("fuzz.ods", &zipped(&[("content.xml", bytes)])),
    _ => read("fuzz.csv", bytes),
});

fn read(name: &str, bytes: &[u8]) {
    if let Ok(table) = oddsmith_tables::read(name, None, bytes) {
        assert!(table.rows.iter().all(|row| row.len() == table.columns.len()));
        assert!(table.doubt.is_none_or(|(row, _)| row <= table.rows.len()));
    }
}

fn xlsx(sheet: &[u8]) -> Vec<u8> {
    let link = |kind: &str, target: &str| {
        format!(r#"<Relationships><Relationship Id="1" Type="{TYPES}/{kind}" Target="{target}"/></Relationships>"#)
    };
    zipped(&[
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml").as_bytes()),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml").as_bytes()),
        ("xl/workbook.xml", WORKBOOK.as_bytes()),
        ("xl/worksheets/sheet1.xml", sheet),
    ])
}

fn zipped(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        archive
            .start_file(*name, SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored))
            .unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
