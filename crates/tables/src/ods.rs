//! LibreOffice's workbooks, by OpenDocument 1.2, part 1, section 9.1.
//!
//! calamine reads these too, but it fills in the whole rectangle of every sheet, and says nothing of merged cells.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::error::{SIZE_LIMIT, TableError};
use crate::sheet::{Entry, Formula, Merge, Sheet};
use crate::words;
use crate::workbook::{Tab, Workbook, part, unreadable};

pub struct Ods {
    content: String,
    /// Each with where its rows start in the content.
    tabs: Vec<(Tab, usize)>,
}

/// A cell that has something in it, as the file has it.
struct Written {
    entry: Entry,
    formula: Option<String>,
    /// How many rows and columns it is merged over.
    span: (u32, u32),
}

fn reader(xml: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    reader
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()?.into())
}

fn count(tag: &BytesStart, name: &str) -> u32 {
    attribute(tag, name).and_then(|count| count.parse().ok()).unwrap_or(1).max(1)
}

impl Workbook<'_> for Ods {
    fn open(bytes: &[u8]) -> Result<Self, TableError> {
        let content = part(bytes, "content.xml")?;
        let (mut xml, mut tabs) = (reader(&content), Vec::new());
        let (mut style, mut hidden_styles) = (None, Vec::new());
        loop {
            let start = xml.buffer_position() as usize;
            let tag = match xml.read_event().map_err(unreadable)? {
                Event::Eof => return Ok(Self { content, tabs }),
                Event::Start(tag) => tag,
                _ => continue,
            };
            match tag.name().as_ref() {
                "style:style" => style = attribute(&tag, "style:name"),
                "style:table-properties" if attribute(&tag, "table:display").is_some_and(|it| it == "false") => {
                    hidden_styles.extend(style.take());
                }
                "table:table" => {
                    let is_hidden = attribute(&tag, "table:style-name").is_some_and(|it| hidden_styles.contains(&it));
                    let name = attribute(&tag, "table:name").unwrap_or_default();
                    tabs.push((Tab { name, is_visible: !is_hidden }, start));
                    xml.read_to_end(tag.name()).map_err(unreadable)?;
                }
                _ => {}
            }
        }
    }

    fn tabs(&self) -> Vec<Tab> {
        self.tabs.iter().map(|(tab, _)| tab.clone()).collect()
    }

    fn fill(&mut self, name: &str, sheet: &mut Sheet) -> Result<(), TableError> {
        let start = self.tabs.iter().find(|(tab, _)| tab.name == name).map_or(0, |(_, start)| *start);
        let (mut xml, mut row) = (reader(&self.content[start..]), 0u32);
        // A repeated cell takes room each time, as it would in a text file.
        let mut room = SIZE_LIMIT;
        loop {
            match xml.read_event().map_err(unreadable)? {
                Event::Start(tag) if tag.name().as_ref() == "table:table-row" => {
                    let end = row.saturating_add(count(&tag, "table:number-rows-repeated"));
                    let cells = cells(&mut xml)?;
                    for at in (row..end).take_while(|_| !cells.is_empty()) {
                        for (column, cell) in cells.iter().flat_map(|(at, it)| at.clone().map(move |at| (at, it))) {
                            let size = size_of::<Entry>()
                                + cell
                                    .entry
                                    .as_text()
                                    .into_iter()
                                    .chain(cell.formula.as_deref())
                                    .map(str::len)
                                    .sum::<usize>();
                            room = room.checked_sub(size as u64).ok_or_else(TableError::too_large)?;
                            put(sheet, (at, column), cell);
                        }
                    }
                    row = end;
                }
                Event::End(tag) if tag.name().as_ref() == "table:table" => break,
                Event::Eof => break,
                _ => {}
            }
        }
        sheet.distrust_zeros(false);
        Ok(())
    }
}

fn put(sheet: &mut Sheet, (row, column): (u32, u32), cell: &Written) {
    sheet.put(row, column, cell.entry.clone());
    sheet.formulas.extend(cell.formula.clone().map(|text| Formula { row, column, text }));
    if cell.span != (1, 1) {
        let (bottom, right) = (row.saturating_add(cell.span.0 - 1), column.saturating_add(cell.span.1 - 1));
        sheet.merges.push(Merge { rows: row..=bottom, columns: column..=right });
    }
}

/// The rest of a row: each cell that has something in it, with the columns that it is repeated in.
fn cells(xml: &mut Reader<&[u8]>) -> Result<Vec<(std::ops::Range<u32>, Written)>, TableError> {
    let (mut cells, mut column) = (Vec::new(), 0u32);
    loop {
        match xml.read_event().map_err(unreadable)? {
            Event::Start(tag) => {
                let end = column.saturating_add(count(&tag, "table:number-columns-repeated"));
                let shown = shown(xml)?;
                // The others are covered by a merged cell.
                if tag.name().as_ref() == "table:table-cell" {
                    cells.extend(written(&tag, &shown).map(|cell| (column..end, cell)));
                }
                column = end;
            }
            Event::End(_) | Event::Eof => return Ok(cells),
            _ => {}
        }
    }
}

/// The text in the rest of a cell, without its comments and drawings.
fn shown(xml: &mut Reader<&[u8]>) -> Result<String, TableError> {
    let (mut text, mut depth) = (String::new(), 0);
    loop {
        match xml.read_event().map_err(unreadable)? {
            Event::Start(tag) if tag.name().as_ref().starts_with("text:") => {
                depth += 1;
                text.extend((!matches!(tag.name().as_ref(), "text:span" | "text:a")).then_some(' '));
            }
            Event::Start(other) => _ = xml.read_to_end(other.name()).map_err(unreadable)?,
            Event::Text(part) => text.push_str(&part.xml10_content()),
            Event::CData(part) => text.push_str(&part.xml10_content()),
            Event::GeneralRef(name) => {
                text.push_str(&quick_xml::escape::unescape(&format!("&{};", &*name)).map_err(unreadable)?);
            }
            Event::End(_) if depth > 0 => depth -= 1,
            Event::End(_) | Event::Eof => return Ok(text),
            _ => {}
        }
    }
}

fn written(tag: &BytesStart, shown: &str) -> Option<Written> {
    let value = |name| attribute(tag, name);
    let formula = value("table:formula").map(|it| it.find('=').map_or(it.clone(), |at| it[at..].into()));
    let is_error = ["calcext:value-type", "office:value-type"].map(value).contains(&Some("error".into()));
    let entry = if is_error {
        Entry::text(shown).filter(|it| it.as_text().is_some_and(words::is_formula_error)).or(Entry::text("#N/A"))
    } else if let Some(number) = value("office:value").and_then(|number| number.parse().ok()) {
        // LibreOffice keeps the truths of an xlsx file as numbers that show as words.
        Some(words::truth(shown.trim(), false).map_or(Entry::Number(number), Entry::Truth))
    } else if let Some(truth) = value("office:boolean-value") {
        Some(Entry::Truth(truth.eq_ignore_ascii_case("true")))
    } else if let Some(date) = value("office:date-value").or_else(|| value("office:time-value")) {
        Some(Entry::Date(date.replace("T00:00:00", "")))
    } else if formula.is_some() && value("office:value-type").is_none() && shown.is_empty() {
        formula.clone().map(Entry::Unworked)
    } else {
        Entry::text(value("office:string-value").as_deref().unwrap_or(shown))
    };
    let span = (count(tag, "table:number-rows-spanned"), count(tag, "table:number-columns-spanned"));
    Some(Written { entry: entry?, formula, span })
}
