//! `#[derive(SecretBearing)]`: read the type into a model, validate it, then expand.

mod attributes;
mod expand;
mod model;
mod validate;

use crate::errors::Errors;
use model::Model;
use proc_macro2::TokenStream;
use syn::DeriveInput;

pub(crate) fn derive(input: TokenStream) -> TokenStream {
    let input: DeriveInput = match syn::parse2(input) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let mut errors = Errors::default();
    let model = Model::read(&input, &mut errors);
    validate::validate(&input, &model, &mut errors);
    if errors.is_empty() {
        expand::expand(&model)
    } else {
        let mut output = errors.into_compile_errors();
        output.extend(expand::stand_in(&model));
        output
    }
}
