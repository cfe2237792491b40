//! The drop: one guard for each field, which the compiler drops last first.

use super::{Target, binding, field_of};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned as _;

impl Target<'_> {
    pub(super) fn drop(&self) -> TokenStream {
        let options = &self.model.options;
        if options.unordered.is_some() {
            let header = self.impl_of(quote!(
                __secretbuf::SB0932_NoOwnDrop_UseOnDropWithoutUnordered
            ));
            return quote!(#[doc(hidden)] #header {});
        }
        let body = match &options.on_drop {
            None => quote!(unsafe { <Self as __secretbuf::Ownership>::release_secrets(self) }),
            Some(hook) => {
                let call = quote_spanned!(hook.span()=> |__secretbuf_this| #hook(__secretbuf_this));
                let release = self.release_fields();
                quote! {
                    let __secretbuf_hook: fn(&mut Self) = #call;
                    unsafe {
                        __secretbuf::drop_after_hook(self, __secretbuf_hook, |__secretbuf_this| #release);
                    }
                }
            }
        };
        let header = self.impl_of(quote!(::core::ops::Drop));
        quote! {
            #header {
                #[inline]
                fn drop(&mut self) { #body }
            }
        }
    }

    /// Releases the fields of `__secretbuf_this`, which must be on its way to being dropped.
    pub(super) fn release_fields(&self) -> TokenStream {
        let release = self.match_on(&quote!(__secretbuf_this), |variant| {
            let guards = variant.fields.iter().map(|field| {
                let (entry, binding) = (field_of(field), binding(field));
                quote!(let #binding = #entry::releasing(#binding);)
            });
            guards.collect()
        });
        quote!(unsafe { #release })
    }
}
