//! What a path names, going by Rust's naming rules.

use super::{macros, names};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{ExprPath, Path};

/// Functions may have these names, which alone would also name a built-in attribute.
const ATTRIBUTES: &str = "allow bench cold deny deprecated derive doc expect feature forbid ignore \
    inline link path test warn";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PathKind {
    /// A struct or a variant.
    Constructor,
    /// `module::function`.
    Free,
    /// `Name::function`, where `Name` is a type or a trait, or `<Type>::function`.
    Associated,
    /// A path through which no summary can be found.
    Other,
}

pub(super) fn path_kind(path: &ExprPath) -> PathKind {
    let (name, owner) = (last_name(&path.path), owner_name(&path.path));
    let text = name.to_string();
    match (owner, &path.qself) {
        (_, Some(qself)) if qself.position > 0 || is_capitalized(name) => PathKind::Other,
        // A constant that holds a function.
        _ if is_capitalized(name) && text.trim_matches('_').contains('_') => PathKind::Other,
        _ if is_capitalized(name) => PathKind::Constructor,
        (_, Some(_)) => PathKind::Associated,
        (Some(owner), _) if is_capitalized(owner) => PathKind::Associated,
        (Some(owner), _) if is_named_like_number(owner) || names::is_of_any_type(&text) => {
            PathKind::Other
        }
        _ if macros::is_in_prelude(&text) => PathKind::Other,
        _ => PathKind::Free,
    }
}

pub(super) fn last_name(path: &Path) -> &Ident {
    &path.segments.last().expect("a path has a name").ident
}

/// The name before the last.
pub(super) fn owner_name(path: &Path) -> Option<&Ident> {
    path.segments
        .iter()
        .nth_back(1)
        .map(|segment| &segment.ident)
}

pub(super) fn is_capitalized(name: &Ident) -> bool {
    name.to_string()
        .trim_start_matches('_')
        .starts_with(char::is_uppercase)
}

pub(super) fn is_primitive(name: &Ident) -> bool {
    let name = name.to_string();
    matches!(
        &*name,
        "u8" | "u16" | "u32" | "u64" | "u128" | "usize" | "bool" | "char" | "str"
    ) || matches!(
        &*name,
        "i8" | "i16" | "i32" | "i64" | "i128" | "isize" | "f32" | "f64"
    )
}

/// A primitive, or a name such as `u24`. An import through it would fail if it is a type.
fn is_named_like_number(name: &Ident) -> bool {
    is_primitive(name)
        || matches!(
            name.to_string().as_bytes(),
            [b'u' | b'i' | b'f', b'0'..=b'9', ..]
        )
}

pub(super) fn is_prelude_type(name: &Ident) -> bool {
    matches!(
        &*name.to_string(),
        "Box" | "Option" | "Result" | "String" | "Vec"
    )
}

pub(super) fn starts_in_std(path: &Path) -> bool {
    let first = path.segments[0].ident.to_string();
    matches!(&*first, "std" | "core" | "alloc")
}

/// Whether it names a function of std, by its crate or by its type.
pub(super) fn is_in_std(path: &Path) -> bool {
    starts_in_std(path)
        || owner_name(path).is_some_and(|it| is_primitive(it) || is_prelude_type(it))
}

/// Whether a `use` can name it, because no type stands in it.
pub(super) fn can_import(path: &Path) -> bool {
    last_name(path) != "Self"
        && owner_name(path).is_none_or(|it| !is_capitalized(it) && !is_named_like_number(it))
}

/// Imports all that `path` names, as `alias`.
pub(super) fn import(path: &Path, alias: &TokenStream) -> TokenStream {
    let (root, names) = (
        &path.leading_colon,
        path.segments.iter().map(|it| &it.ident),
    );
    let is_attribute =
        path.segments.len() == 1 && ATTRIBUTES.split(' ').any(|it| last_name(path) == it);
    let module = is_attribute.then(|| quote!(self::));
    quote!(use #root #module #(#names)::* as #alias;)
}

/// Whether it is a function of `Box`, `Rc` or `Arc`, in which a closure may become a `dyn Fn`.
pub(super) fn makes_pointer(function: &syn::Expr) -> bool {
    let owner = if let syn::Expr::Path(it) = function {
        owner_name(&it.path)
    } else {
        None
    };
    owner.is_some_and(|it| it == "Box" || it == "Rc" || it == "Arc")
}
