//! What the fuzz targets share: a mutator that knows the syntax.

use fastrand::Rng;
use gmir::ir::Opcode;

#[rustfmt::skip]
const TYPES: &[&str] = &[
    "s1", "s3", "s8", "s16", "s24", "s32", "s64", "s65", "s80", "s128", "s200", "p0", "p1", "<2 x s1>", "<3 x s7>",
    "<8 x s8>", "<5 x s16>", "<2 x s32>", "<4 x s32>", "<2 x s64>", "<2 x s128>", "<2 x p0>", "<3 x p1>",
];

/// Changes the first `size` bytes of `data`, and gives their new number.
///
/// Few changes of bytes leave a valid function, so most of these change a type, an opcode, a register or a line.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mutated =
        str::from_utf8(&data[..size]).ok().and_then(|text| edit(text, &mut Rng::with_seed(seed.into())));
    match mutated.filter(|text| text.len() <= max_size) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

fn edit(text: &str, rng: &mut Rng) -> Option<String> {
    let words = |prefix| {
        let words = text.split(|letter: char| !letter.is_alphanumeric() && !"%_.".contains(letter));
        words.filter(|word| word.starts_with(prefix)).collect::<Vec<_>>()
    };
    let mut lines: Vec<&str> = text.lines().collect();
    let (line, other_line) = (rng.choice(0..lines.len())?, rng.usize(..lines.len()));
    let (old, new) = match rng.u8(..8) {
        0 => {
            let present: Vec<_> = TYPES.iter().filter(|ty| text.contains(&format!("({ty})"))).collect();
            let (old, new) = (rng.choice(present)?, rng.choice(TYPES)?);
            let retyped = text.replace(&format!("({old})"), &format!("({new})"));
            return Some(retyped.replace(&format!(" i{} ", &old[1..]), &format!(" i{} ", &new[1..])));
        }
        1 | 2 => (rng.choice(words("G_"))?, rng.choice(Opcode::built_in().collect::<Vec<_>>())?.name),
        3 => (rng.choice(words("%"))?, rng.choice(words("%"))?),
        4 => {
            // The copy reads what the line defines, and takes its place for the lines below.
            let (result, operands) = lines[line].split_once(":_")?;
            let copy = format!("{result}x:_{}", operands.replacen(rng.choice(words("%"))?, result.trim(), 1));
            let below = lines[line + 1..].join("\n").replace(result.trim(), &format!("{}x", result.trim()));
            return Some([lines[..=line].join("\n"), copy, below].join("\n"));
        }
        5 => {
            lines.swap(line, other_line);
            return Some(lines.join("\n"));
        }
        _ => return None,
    };
    let (at, _) = rng.choice(text.match_indices(old).collect::<Vec<_>>())?;
    Some([&text[..at], new, &text[at + old.len()..]].concat())
}
