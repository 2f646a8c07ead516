//! Any text after a link's `#`, and any bytes inside a link or a zip that is well packed.

#![no_main]

use std::io::Write;

use base64::Engine;
use flate2::write::ZlibEncoder;
use oddsmith_project::{archive, link};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = link::decode(&String::from_utf8_lossy(bytes), link::ADDRESS_LIMIT);
    _ = archive::unpack(bytes);
    // Few changes to a link would get past its checksum.
    let mut packer = ZlibEncoder::new(Vec::new(), flate2::Compression::none());
    packer.write_all(bytes).unwrap();
    let packed = base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(packer.finish().unwrap());
    if let Ok(project) = link::decode(&format!("v1={packed}"), link::ADDRESS_LIMIT) {
        let again = link::decode(&link::encode(&project), link::ADDRESS_LIMIT);
        assert_eq!(again.as_ref(), Ok(&project));
        assert!(
            matches!(archive::unpack(&archive::pack(&project)), Ok(archive::Unpacked::Project(it)) if it == project)
        );
    }
});
