//! A bar chart of how many times as fast as LLVM's each pass is.

use super::Row;

const PASSES: [(&str, &str); 2] = [("combine", "#d9730d"), ("legalize", "#2b6cb0")];
/// Where the bars start, and how long the longest is.
const LEFT: f64 = 120.0;
const LONGEST: f64 = 460.0;
const BAR: usize = 14;
const ROW: usize = 3 * BAR;
const TOP: usize = 36;

pub(super) fn draw(rows: &[Row]) -> String {
    let greatest =
        rows.iter().flat_map(|row| &row.figures[..PASSES.len()]).fold(1.0, |most, &ratio| ratio.max(most));
    let (unit, bottom) = (LONGEST / greatest, TOP + ROW * rows.len());
    let mut lines = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 {bottom}" font-family="sans-serif" font-size="12">"#
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.into(),
        format!(
            r#"<text x="{LEFT}" y="20" font-weight="bold">LLVM's time over gmir's. The line is LLVM</text>"#
        ),
    ];
    for (row, top) in rows.iter().zip((TOP..).step_by(ROW)) {
        lines.push(format!(
            r#"<text x="{}" y="{}" text-anchor="end">{}</text>"#,
            LEFT - 8.0,
            top + BAR + 4,
            row.build
        ));
        for (((pass, colour), ratio), y) in PASSES.iter().zip(&row.figures).zip((top..).step_by(BAR + 1)) {
            let width = (ratio * unit).round();
            lines.push(format!(
                r#"<rect x="{LEFT}" y="{y}" width="{width}" height="{BAR}" fill="{colour}"/>"#
            ));
            lines.push(format!(
                r#"<text x="{}" y="{}">{ratio:.1} {pass}</text>"#,
                LEFT + width + 5.0,
                y + BAR - 3
            ));
        }
    }
    lines.push(format!(r#"<path d="M{:.0} {}V{bottom}" stroke="black"/>"#, LEFT + unit, TOP - 6));
    lines.join("\n") + "\n</svg>\n"
}
