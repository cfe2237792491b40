//! The mistakes that show in the type's own tokens. The compiler finds those that need types.

use super::attributes;
use super::model::Model;
use crate::errors::Errors;
use proc_macro2::TokenTree;
use syn::{Data, DeriveInput, GenericArgument, GenericParam, Ident, Meta, PathArguments, Type};

pub(super) fn validate(input: &DeriveInput, model: &Model<'_>, errors: &mut Errors) {
    shape(input, model, errors);
    options(model, errors);
    for field in model.fields() {
        if field.option != Some(attributes::FieldOption::Plain) && owns(field.ty, model.name) {
            let message = format!(
                "SB0917: `{}` contains itself, so it holds a variable number of secrets; keep the items in a `Vec` marked `#[secret(collection)]`, in another type",
                model.name
            );
            errors.at(field.ty, message);
        }
    }
}

fn shape(input: &DeriveInput, model: &Model<'_>, errors: &mut Errors) {
    if let Data::Union(data) = &input.data {
        let message = "SB0931: a union does not know which of its fields to wipe; use an enum";
        errors.at(data.union_token, message);
    } else if model.field_count() == 0 {
        let message = format!(
            "SB0921: `{}` has no secret field; give it a `SecretBuf`, or remove the derive",
            model.name
        );
        errors.at(model.name, message);
    }
    for attr in model.attrs {
        let Meta::List(list) = &attr.meta else {
            continue;
        };
        if list.path.is_ident("repr") {
            let mut words = list.tokens.clone().into_iter();
            if let Some(packed) =
                words.find(|token| matches!(token, TokenTree::Ident(word) if word == "packed"))
            {
                let message = "SB0931: the fields of a packed struct cannot be wiped where they lie; remove `packed`";
                errors.at(packed, message);
            }
        }
    }
}

fn options(model: &Model<'_>, errors: &mut Errors) {
    let options = &model.options;
    if let (Some(unordered), Some(_)) = (&options.unordered, &options.on_drop) {
        let message = "SB0930: an `unordered` type has no `Drop`, so `on_drop` would never run; remove one of them";
        errors.at(unordered, message);
    }
    let allowed_debug = options.allowed.iter().find(|name| *name == "Debug");
    if let (Some(_), Some(debug)) = (&options.redacted_debug, allowed_debug) {
        let message = "SB0930: `redacted_debug` writes the `Debug` impl, and `allow(Debug)` is for writing your own; remove one of them";
        errors.at(debug, message);
    }
    for parameter in &model.generics.params {
        let attrs = match parameter {
            GenericParam::Lifetime(parameter) => &parameter.attrs,
            GenericParam::Type(parameter) => &parameter.attrs,
            GenericParam::Const(parameter) => &parameter.attrs,
        };
        for attr in attrs.iter().filter(|attr| attributes::is_ours(attr)) {
            let message = "SB0930: `#[secret(..)]` does not go on a parameter; bound it by `SecretBearing` or `Send`, or mark the field";
            errors.at(attr, message);
        }
    }
}

/// Whether `ty` is spelled as `name` itself under std's or our holders.
///
/// This only words the usual case well. Any other recursion is a cycle in the type's `FACTS`,
/// which the compiler refuses.
fn owns(ty: &Type, name: &Ident) -> bool {
    const HOLDERS: [&str; 14] = [
        "Option", "Box", "Slot", "Shared", "Rc", "Arc", "RefCell", "Mutex", "RwLock", "Result",
        "Vec", "VecDeque", "BTreeMap", "HashMap",
    ];
    match ty {
        Type::Array(array) => owns(&array.elem, name),
        Type::Slice(slice) => owns(&slice.elem, name),
        Type::Group(group) => owns(&group.elem, name),
        Type::Paren(inner) => owns(&inner.elem, name),
        Type::Tuple(tuple) => tuple.elems.iter().any(|part| owns(part, name)),
        Type::Path(path) if path.qself.is_none() => {
            let segments = &path.path.segments;
            let Some(last) = segments.last() else {
                return false;
            };
            if segments.len() == 1 && (last.ident == *name || last.ident == "Self") {
                return true;
            }
            let PathArguments::AngleBracketed(arguments) = &last.arguments else {
                return false;
            };
            arguments
                .args
                .iter()
                .any(|argument| matches!(argument, GenericArgument::Type(ty) if owns(ty, name)))
                && HOLDERS.iter().any(|holder| last.ident == holder)
        }
        _ => false,
    }
}
