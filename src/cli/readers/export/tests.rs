use std::io::{Cursor, Write};

use super::table::HEAD_BYTES;
use super::*;

/// Each entry as `url=clicks`, or the error.
fn entries(bytes: &[u8], pick: Option<&str>) -> String {
    let mut seen = Vec::new();
    let visit = &mut |entry: ExportRow<'_>| {
        seen.push(match entry {
            ExportRow::Page { cell, clicks: Some(clicks) } => format!("{}={clicks}", cell.escape_ascii()),
            ExportRow::Page { cell, clicks: None } => cell.escape_ascii().to_string(),
            ExportRow::Unreadable(what) => format!("({what})"),
        });
    };
    let outcome = if is_archive(bytes) {
        with_table_of_pages(bytes, pick, |table, pick| read(table, pick, true, visit))
    } else {
        Delimiter::of(bytes, "a.csv").unwrap().table(bytes).and_then(|table| read(table, pick, true, visit))
    };
    outcome.map_or_else(|error| format!("error: {error:#}"), |()| seen.join(" "))
}

fn csv(text: &str) -> String {
    entries(text.as_bytes(), None)
}

fn zip(members: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn workbook(strings: &str, rows: &str) -> Vec<u8> {
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: &str, name: &str, target: &str| {
        format!("<Relationship Id='{id}' Type='{kind}/{name}' Target='{target}'/>")
    };
    let links = |links: &[String]| format!("<Relationships>{}</Relationships>", links.concat());
    let sheets = "<sheets><sheet name='Notes' r:id='b'/><sheet name='Pages' r:id='a'/></sheets>";
    zip(&[
        ("_rels/.rels", &links(&[link("w", "officeDocument", "xl/workbook.xml")])),
        ("xl/workbook.xml", &format!("<workbook xmlns:r='{kind}'>{sheets}</workbook>")),
        (
            "xl/_rels/workbook.xml.rels",
            &links(&[
                link("a", "worksheet", "/xl/worksheets/a.xml"),
                link("b", "worksheet", "worksheets/b.xml"),
            ]),
        ),
        ("xl/sharedStrings.xml", &format!("<sst>{strings}</sst>")),
        ("xl/worksheets/a.xml", &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
        ("xl/worksheets/b.xml", "<worksheet><sheetData/></worksheet>"),
    ])
}

#[test]
fn numbers_are_read_in_the_style_of_their_table() {
    let tables = [
        "Page,Clicks,CTR\n/a,\"1,234\",7.8%\n/b,5,1%",
        "Seite;Klicks;CTR\n/a;1.234;7,8 %\n/b;5;1 %",
        "Page;Clics\n/a;1\u{202F}234\n/b;5",
        "Page;Klicks\n/a;1'234\n/b;5",
        "Page,Clicks\n/a,1234.0\n/b,5.0",
        "Page,Clicks\n/a,\"1,234\"\n/b,4.6",
        "Page;Clicks;Impressions\n/a;1.234;1.000.000\n/b;5;9",
        "Page;Clicks;Impressions;CTR\n/a;1.234;50.000;7.8%\n/b;5;9;1%",
    ];
    for table in tables {
        assert_eq!(csv(table), "/a=1234 /b=5", "{table}");
    }
    assert_eq!(csv("Page,Clicks\n/a,1.234\n/b,6.000\n/c,5"), "/a=1234 /b=6000 /c=5");
    assert_eq!(csv("Page,Clicks,CTR\n/a,12.000,0.078"), "/a=12");
    assert_eq!(csv("Page,Clicks\n/a,\"12,34,567\"\n/b,-\n/c,"), "/a=1234567 /b=0 /c=0");
}

#[test]
fn a_number_with_two_readings_is_refused() {
    for table in ["Page,Clicks\n/b,5\n/a,1.234", "Page,Clicks,CTR\n/b,5,7.8%\n/a,1.234,1%"] {
        assert_eq!(
            csv(table),
            "error: row 3 has `1.234` clicks, which could be 1234 or about 1; \
             save the column as whole numbers with no thousands separator"
        );
    }
}

#[test]
fn a_page_stays_known_when_its_clicks_cannot_be_read() {
    assert_eq!(csv("Page,Clicks\n/a,1.2K"), "(the clicks of row 2, `1.2K`) /a");
    assert_eq!(
        csv("Page,Clicks\n/a,3,900"),
        "(the clicks of row 2, which has more cells than the header) /a"
    );
}

#[test]
fn the_column_of_clicks_is_found_by_its_name() {
    let headers = [
        "上位のページ,表示回数,クリック数",
        "Страницы,Показы,КЛИКИ",
        "Landing page,Engaged sessions,Sessions",
        "Page,Sessions,Organic Google Search clicks",
        "Page,% New Sessions,url_clicks",
        "Property,https://example.com/\nMetric,Klicks\n\nSeite,Impressionen,Klicks",
    ];
    for header in headers {
        assert_eq!(csv(&format!("{header}\n/a,9,2")), "/a=2", "{header}");
    }
    assert_eq!(csv("Top pages,Last 7 days Clicks,Previous 7 days Clicks\n/a,2,9"), "/a=2");
    assert_eq!(csv("Address,Click depth,Clicks from home\n/a,2,9"), "/a");
}

#[test]
fn several_columns_of_urls_need_a_known_layout_or_a_pick() {
    for header in
        ["Previous URL,Current URL", "Referring page URL,Target URL", "Source,Destination", "Canonical,URL"]
    {
        assert_eq!(csv(&format!("{header}\n/other,/page")), "/page", "{header}");
    }
    assert_eq!(csv("Query,Seite\n/odd,/a\ntea,/b\npot,/c"), "/a /b /c");
    let moves = b"Before,After\n/a,/b";
    assert!(entries(moves, None).contains("`Before` and `After` each hold URLs"));
    assert!(csv("Page,URL\n/a,/b").ends_with("`FILE#Page` or `FILE#URL`"));
    assert_eq!(entries(moves, Some("after")), "/b");
    assert_eq!(entries(b"/a\t/b", Some("2")), "/b");
    assert!(
        entries(moves, Some("Later"))
            .contains("no column `Later` that holds URLs; these do: `Before` and `After`")
    );
}

#[test]
fn the_total_of_google_analytics_is_no_page_and_no_fault() {
    for total in ["Grand total", "Gesamtsumme"] {
        let export = format!("# ----\n# Shop\n\nLanding page,Sessions\n,12,{total}\n/a,9\n(not set),3\n");
        assert_eq!(csv(&export), "/a=9");
    }
}

#[test]
fn rows_past_the_head_are_streamed() {
    let text = format!("Page,Clicks,CTR\n{}/z,\"1,234\",1%", "/a,1,0.5%\n".repeat(HEAD_BYTES / 100));
    assert!(csv(&text).ends_with("/a=1 /z=1234"));
}

#[test]
fn the_table_of_pages_is_found_in_a_zip() {
    let download = zip(&[
        ("Suchanfragen.csv", "Suchanfragen,Klicks\nhttps://example.com/,9\ntee,8\nkanne,7\n"),
        ("Seiten.csv", "\u{FEFF}Die häufigsten Seiten,Klicks\n/a,30\n"),
        ("Filter.csv", "Filter,Wert\nSuchtyp,Web\nSeite,https://example.com/\n"),
        ("__MACOSX/._Seiten.csv", "/x\n"),
    ]);
    assert_eq!(entries(&download, None), "/a=30");

    let months = zip(&[("May.csv", "Old,New\n/a,/b\n"), ("June.csv", "URL\n/c\n")]);
    assert!(entries(&months, None).contains("`May.csv` and `June.csv` each list URLs"));
    assert_eq!(
        ["June.csv", "New", "May.csv#Old"].map(|pick| entries(&months, Some(pick))),
        ["/c", "/b", "/a"]
    );
    assert!(entries(&zip(&[("a.log", "/a")]), None).contains("no sheet or CSV file"));
    assert!(entries(&download[..99], None).contains("damaged"));
}

#[test]
fn a_workbook_is_read_as_excel_shows_it() {
    let strings = "<si><t>Page</t></si><si><t>Clicks</t></si>\
        <si><r><t>/a?b</t></r><r><t>&amp;c</t></r><rPh><t>aid</t></rPh></si>";
    let rows = "<row r='2'><c r='B2' t='s'><v>0</v></c><c r='D2' t='s'><v>1</v></c></row>\
        <row><c r='B3' t='s'><v>2</v></c><c r='D3'><f>A1*2</f><v>1.2E3</v></c></row><row/>\
        <row r='9'><c/><c t='inlineStr'><is><t>/b</t></is></c><c/><c><v>1.234</v></c></row>\
        <row><c r='D10'><v>7</v></c></row>";
    assert_eq!(entries(&workbook(strings, rows), None), "/a?b&c=1200 /b=1 (row 10, whose URL is empty)");
}

#[test]
fn a_small_archive_cannot_unpack_to_any_size() {
    let long = format!("<si><t>{}</t></si>", "a".repeat(1_000_000));
    let rows =
        format!("<row><c t='str'><v>/a</v></c></row>{}", "<row><c t='s'><v>0</v></c></row>".repeat(300));
    let ignore = &mut |_: ExportRow<'_>| {};
    let error = with_table_of_pages(&workbook(&long, &rows)[..], Some("Pages"), |table, _| {
        read(table, None, true, ignore)
    });
    assert!(format!("{:#}", error.unwrap_err()).contains("limit of 256 MiB unpacked"));
    assert!(entries(&workbook(&long.replace('a', "aa"), &rows), None).contains("limit of 1 MiB"));
    assert!(
        entries(&workbook("", &format!("<row>{}</row>", "<c/>".repeat(20_000))), None)
            .contains("more columns")
    );
}
