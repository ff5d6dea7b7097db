//! Which `!tbaa` tags of a module can never name the same bytes.
//!
//! The tags' types form a tree. Below its root stands the type of bytes, which may name anything. Each child of
//! that, with all below it, is a *class*, and accesses of different classes are apart.

use alloc::vec::Vec;
use hashbrown::HashMap;

/// A tree deeper than this is taken for a cycle.
const MAX_DEPTH: usize = 32;

/// The class of each tag that has one, by the tag's number.
#[derive(Clone, Debug, Default)]
pub(super) struct TypeClasses(HashMap<u32, u16>);

/// A metadata node that has a place in type-based alias analysis.
#[derive(Clone, Copy)]
enum Node {
    /// `!{!"name"}`
    Root,
    /// `!{!"name", !parent, i64 0}`
    Type { parent: u32 },
    /// `!{!base, !accessed, i64 offset}`
    Tag { accessed: u32 },
}

impl TypeClasses {
    /// Reads the numbers and fields of a module's metadata nodes.
    pub(super) fn of_nodes(all: &[(u32, &str)]) -> Self {
        let listed: Vec<(u32, Node)> =
            all.iter().filter_map(|&(number, fields)| Some((number, node(fields)?))).collect();
        let nodes: HashMap<u32, Node> = listed.iter().copied().collect();
        // Types of different trees may overlap, so only the first tree counts.
        let (mut first_tree, mut numbers) = (None, HashMap::new());
        let classes = listed.iter().filter_map(|&(tag, node)| {
            let Node::Tag { accessed } = node else { return None };
            let [class, bytes] = top_of(&nodes, accessed)?;
            let next =
                u16::try_from(numbers.len()).ok().filter(|_| *first_tree.get_or_insert(bytes) == bytes)?;
            Some((tag, *numbers.entry(class).or_insert(next)))
        });
        Self(classes.collect())
    }

    /// The class of an access with this alias metadata, such as `!tbaa !4, !noalias !7`.
    pub(super) fn of(&self, metadata: &str) -> Option<u16> {
        let tag = metadata.split(", ").find_map(|item| item.strip_prefix("!tbaa "))?;
        self.0.get(&reference(tag)?).copied()
    }
}

/// The two types just below the root on the way up from `ty`, the lower first.
fn top_of(nodes: &HashMap<u32, Node>, mut ty: u32) -> Option<[u32; 2]> {
    let mut passed = [None; 2];
    for _ in 0..MAX_DEPTH {
        match *nodes.get(&ty)? {
            Node::Root => return Some([passed[0]?, passed[1]?]),
            Node::Type { parent } => (passed, ty) = ([passed[1], Some(ty)], parent),
            Node::Tag { .. } => break,
        }
    }
    None
}

fn node(fields: &str) -> Option<Node> {
    Some(match fields.strip_prefix("!\"") {
        Some(named) => match named.split_once('"')?.1 {
            "" => Node::Root,
            rest => Node::Type { parent: reference(rest.strip_prefix(", ")?.strip_suffix(", i64 0")?)? },
        },
        None => {
            let mut fields = fields.split(", ");
            let (_base, accessed) = (reference(fields.next()?)?, reference(fields.next()?)?);
            fields.next()?.starts_with("i64 ").then_some(Node::Tag { accessed })?
        }
    })
}

fn reference(text: &str) -> Option<u32> {
    text.strip_prefix('!')?.parse().ok()
}

#[cfg(test)]
mod tests {
    use crate::Module;

    #[test]
    fn only_separate_branches_of_one_tree_are_told_apart() {
        let module = r#"
            !0 = !{!"root"}
            !1 = !{!"byte", !0, i64 0}
            !2 = !{!"int", !1, i64 0}
            !3 = !{!"pointer", !1, i64 0}
            !4 = !{!"pointer, to int", !3, i64 0}
            !5 = !{!"pair", !2, i64 0, !4, i64 8}
            !6 = !{!"other root"}
            !7 = !{!"other byte", !6, i64 0}
            !8 = !{!"other int", !7, i64 0}
            !9 = !{!"its own parent", !9, i64 0}
            !11 = !{!1, !1, i64 0}
            !12 = !{!2, !2, i64 0}
            !13 = !{!3, !3, i64 0}
            !14 = !{!5, !4, i64 8}
            !15 = !{!5, !5, i64 0}
            !18 = !{!8, !8, i64 0}
            !19 = !{!9, !9, i64 0}
        "#;
        let module = Module::parse(module);
        let found = [11, 12, 13, 14, 15, 18, 19, 20]
            .map(|tag| module.type_class(&alloc::format!("!noalias !12, !tbaa !{tag}")));
        assert_eq!(found, [None, Some(0), Some(1), Some(1), None, None, None, None]);
    }
}
