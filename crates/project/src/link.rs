//! Share links. After `#v1=` comes a project as JSON, deflated, in the Base64 of URLs.

use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::{Deserialize, Serialize};

use crate::{File, Method, Project, SIZE_LIMIT, Setting, too_large};

const VERSION_1: &str = "v1=";

/// The most that a link in an address may unpack to. Ours stop at a small share of that.
pub const ADDRESS_LIMIT: u64 = 8 << 20;
/// The same for one in a shared page, where a workbook's bytes are spelt in Base64.
pub const PAGE_LIMIT: u64 = 2 * SIZE_LIMIT;

#[derive(Serialize, Deserialize)]
struct Link {
    files: Vec<(String, Content)>,
    settings: Vec<Setting>,
    method: Method,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Content {
    Text(String),
    Base64(String),
}

/// What follows the `#`.
pub fn encode(project: &Project) -> String {
    let content = |file: &File| {
        file.text().map_or_else(|| Content::Base64(BASE64.encode(&file.bytes)), |it| Content::Text(it.into()))
    };
    let files = project.files.iter().map(|file| (file.path.clone(), content(file))).collect();
    let link = Link { files, settings: project.settings.clone(), method: project.method.clone() };
    // The checksum of zlib is what tells a link that was damaged from one that says something else.
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::best());
    packer.write_all(&serde_json::to_vec(&link).expect("a link is plain data")).expect("a buffer takes any bytes");
    VERSION_1.to_owned() + &BASE64.encode(packer.finish().expect("a buffer takes any bytes"))
}

/// Reads what follows the `#`, unless it unpacks to over `limit` bytes. The error is a sentence or two.
pub fn decode(fragment: &str, limit: u64) -> Result<Project, String> {
    let Some(packed) = fragment.strip_prefix(VERSION_1) else {
        return Err("It was made by a later oddsmith. Open it in the newest workbench.".into());
    };
    // A sentence's full stop or bracket is often taken along with a link.
    let packed = BASE64.decode(packed.trim_end_matches(['.', ',', ')', '!', '?', '>'])).map_err(damaged)?;
    let mut json = Vec::new();
    ZlibDecoder::new(&packed[..]).take(limit + 1).read_to_end(&mut json).map_err(damaged)?;
    if json.len() as u64 > limit {
        let huge = format!("It unpacks to over {} MB. Ask for it as a file.", limit >> 20);
        return Err(if limit > SIZE_LIMIT { too_large() } else { huge });
    }
    let Link { files, settings, method } = serde_json::from_slice(&json).map_err(damaged)?;
    let file = |(path, content): (String, Content)| match content {
        Content::Text(text) => Ok(File::new(path, text)),
        Content::Base64(bytes) => BASE64.decode(bytes).map(|bytes| File::new(path, bytes)).map_err(damaged),
    };
    Project { files: files.into_iter().map(file).collect::<Result<_, _>>()?, settings, method }.verified()
}

fn damaged(_: impl std::error::Error) -> String {
    "It is damaged, or was cut short on its way. Ask for it again, or for the file.".into()
}
