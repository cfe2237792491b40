//! `explain!`.

use super::paths::{PathKind, path_kind};
use super::{outline, shadow, signature};
use crate::crate_path::CratePath;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser as _};
use syn::{ExprPath, Type};

pub(crate) fn explain(input: TokenStream) -> syn::Result<TokenStream> {
    let parser =
        |input: ParseStream<'_>| Ok((CratePath::parse_leading(input)?, input.parse::<Type>()?));
    let (crate_path, subject) = parser.parse2(input)?;
    let function = match &subject {
        Type::Path(ty) if !signature::is_built_in(&subject) => {
            let mut path: ExprPath = syn::parse_quote!(name);
            (path.qself, path.path) = (ty.qself.clone(), ty.path.clone());
            Some((path_kind(&path), path))
        }
        _ => None,
    };
    let explanation = match function {
        Some((PathKind::Free, function)) => {
            let outline = shadow::call_published(&function.path, &quote!(explain __own #function));
            quote!({
                #[allow(unused_imports)]
                use __own::std_function as __callee;
                __own::explain_outline!(#outline)
            })
        }
        Some((PathKind::Associated, mut method)) => {
            let last = method.path.segments.last_mut().expect("a path has a name");
            *last = outline::outline_name(&last.ident).into();
            quote!(__own::explain_outline!(#method(&())))
        }
        _ => {
            let name = spelling(&subject);
            quote!(__own::explain_type(#name, &__own::facts_of!(#subject)))
        }
    };
    Ok(quote!({
        #[allow(unused_imports)]
        use #crate_path::ownership::__private as __own;
        #explanation
    }))
}

/// A type as people write it.
pub(super) fn spelling(tokens: impl ToTokens) -> String {
    let spaced = tokens.into_token_stream().to_string();
    let tight = [" :: ", ":: ", " < ", " >", " ,", " ;", "& "];
    tight
        .iter()
        .fold(spaced, |text, mark| text.replace(mark, mark.trim()))
}
