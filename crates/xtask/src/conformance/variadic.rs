//! Gives a variadic function back the state that it loses in a `.mir` file, with or without gmir.

use anyhow::{Context, Result};
use regex::{Captures, Regex};
use std::fmt::Write;
use std::sync::LazyLock;

static OBJECT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"- \{ id: (\d+),(?: name: ([^,]*),)?[^}]*?offset: (-?\d+),\s+size: (\d+),\s+alignment: (\d+)")
        .unwrap()
});

pub(super) fn restore(file: &str) -> Result<String> {
    let is_aapcs = Regex::new(r#"target triple = "aarch64[^"]*-linux"#)?.is_match(file);
    let restore = |function: &str| match function.contains("G_VASTART") {
        true if function.contains("varArgsFrameIndex:") => renumber_save_area(function),
        true if is_aapcs => fill_lists(function),
        _ => Ok(function.into()),
    };
    Ok(file.split("\n---\n").map(restore).collect::<Result<Vec<_>>>()?.join("\n---\n"))
}

/// The entries of the list `key`, which end at the next key.
fn objects<'a>(function: &'a str, key: &str) -> Vec<Captures<'a>> {
    let rest = function.split_once(&format!("\n{key}:")).map_or("", |(_, rest)| rest);
    let mut line_ends = rest.match_indices('\n').map(|(at, _)| at);
    let end = line_ends.find(|at| !rest[at + 1..].starts_with(' ')).unwrap_or(rest.len());
    OBJECT.captures_iter(&rest[..end]).collect()
}

/// RISC-V names its save area by an index among the fixed objects, and llc reads those back in the opposite order.
fn renumber_save_area(function: &str) -> Result<String> {
    let key = Regex::new(r"varArgsFrameIndex: +-(\d+)")?;
    let index: usize = key.captures(function).context("the save area is not a fixed object")?[1].parse()?;
    let mirrored =
        objects(function, "fixedStack").len().checked_sub(index).context("there is no save area")?;
    Ok(key.replace(function, format!("varArgsFrameIndex: -{}", mirrored + 1)).into())
}

/// On AArch64 nothing says where the save areas are, so `G_VASTART` stores nonsense. It stays, to be selected,
/// and stores of the right five fields follow it.
fn fill_lists(function: &str) -> Result<String> {
    let fixed = objects(function, "fixedStack");
    let overflow = fixed.iter().filter(|object| &object[4] == "4").max_by_key(|it| it[3].parse::<i64>().ok());
    let overflow = format!("%fixed-stack.{}", &overflow.context("there is no place for stack arguments")?[1]);
    // The translator makes the save areas first, that of the integers before that of the vectors.
    let stack = objects(function, "stack");
    let mut unnamed =
        stack.iter().take_while(|it| it.get(2).is_some_and(|name| name.as_str() == "''")).peekable();
    let [integers, vectors] = ["8", "16"].map(|alignment| {
        let area = unnamed.next_if(|object| &object[5] == alignment);
        area.map_or((overflow.clone(), "0"), |it| {
            (format!("%stack.{}", &it[1]), it.get(4).map_or("0", |size| size.as_str()))
        })
    });
    let start = Regex::new(r"G_VASTART (%[\w.]+)")?;
    let mut restored = String::new();
    for (number, line) in function.split('\n').enumerate() {
        writeln!(restored, "{line}")?;
        let Some(list) = start.captures(line) else { continue };
        let mut code = Code { text: &mut restored, line: number, registers: 0 };
        for (offset, (object, size)) in [(0, &(overflow.clone(), "0")), (8, &integers), (16, &vectors)] {
            let base = code.define("p0", &format!("G_FRAME_INDEX {object}"))?;
            let end = code.add(&base, size)?;
            code.store(&end, "p0", &list[1], offset)?;
        }
        for (offset, (_, size)) in [(24, &integers), (28, &vectors)] {
            let value = code.define("s32", &format!("G_CONSTANT i32 -{size}"))?;
            code.store(&value, "s32", &list[1], offset)?;
        }
    }
    restored.pop();
    Ok(restored)
}

/// Appends legal instructions, whose registers are named after a line.
struct Code<'a> {
    text: &'a mut String,
    line: usize,
    registers: usize,
}

impl Code<'_> {
    fn define(&mut self, ty: &str, operation: &str) -> Result<String> {
        self.registers += 1;
        let register = format!("%list_{}_{}", self.line, self.registers);
        writeln!(self.text, "    {register}:_({ty}) = {operation}")?;
        Ok(register)
    }

    fn add(&mut self, base: &str, offset: &str) -> Result<String> {
        let offset = self.define("s64", &format!("G_CONSTANT i64 {offset}"))?;
        self.define("p0", &format!("G_PTR_ADD {base}, {offset}(s64)"))
    }

    fn store(&mut self, value: &str, ty: &str, list: &str, offset: u32) -> Result<()> {
        let address = self.add(list, &offset.to_string())?;
        Ok(writeln!(self.text, "    G_STORE {value}({ty}), {address}(p0) :: (store ({ty}))")?)
    }
}

#[cfg(test)]
mod tests {
    use super::restore;

    #[test]
    fn the_index_of_a_riscv_save_area_is_mirrored() {
        let function = "name: f\nfixedStack:\n  - { id: 0, offset: -64, size: 8, alignment: 16 }\n  \
            - { id: 1, offset: -56, size: 56, alignment: 8 }\nstack:\n  \
            - { id: 0, name: l, offset: 0, size: 8, alignment: 8 }\n\
            machineFunctionInfo:\n  varArgsFrameIndex: -1\nbody: |\n    G_VASTART %0(p0)\n";
        assert_eq!(restore(function).unwrap(), function.replace("Index: -1", "Index: -2"));
    }

    #[test]
    fn an_aarch64_list_with_no_integers_left_starts_at_offset_zero() {
        let file = "target triple = \"aarch64-unknown-linux-gnu\"\n---\nname: f\nfixedStack:\n  \
            - { id: 0, offset: 0, size: 4, alignment: 16 }\nstack:\n  \
            - { id: 0, name: '', offset: 0, size: 112, alignment: 16 }\nbody: |\n    G_VASTART %0(p0)\n";
        let restored = restore(file).unwrap();
        let offsets: Vec<_> = restored.lines().filter_map(|line| line.split("i32 ").nth(1)).collect();
        assert_eq!(offsets, ["-0", "-112"]);
        assert_eq!(restored.matches("G_STORE").count(), 5);
    }
}
