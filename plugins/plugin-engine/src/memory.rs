//! Linear memory, for the prelude's side of the canonical ABI. Only the prelude has these functions,
//! and it passes them only addresses that came from `place` or from the host.

use std::alloc::{self, Layout};
use std::ptr;

use rquickjs::{Ctx, Function, Object, Result, TypedArray};

/// The most that any WIT type needs.
const ALIGN: usize = 8;

pub(crate) fn add_to(engine: &Object<'_>) -> Result<()> {
    let ctx = engine.ctx();
    engine.set("read", Function::new(ctx.clone(), read))?;
    engine.set("place", Function::new(ctx.clone(), place))?;
    engine.set("free", Function::new(ctx.clone(), free))
}

pub(crate) fn with_bytes<T>(array: &TypedArray<'_, u8>, use_them: impl FnOnce(&[u8]) -> T) -> T {
    // SAFETY: callers run no JavaScript while the bytes are borrowed, so nothing can detach or change them.
    use_them(unsafe { array.as_bytes() }.unwrap_or_default())
}

fn read(ctx: Ctx<'_>, address: usize, length: usize) -> Result<TypedArray<'_, u8>> {
    let bytes = match length {
        0 => &[],
        // SAFETY: the address is that of a live allocation of at least this length.
        _ => unsafe { std::slice::from_raw_parts(ptr::with_exposed_provenance::<u8>(address), length) },
    };
    TypedArray::new_copy(ctx, bytes)
}

fn place(array: TypedArray<'_, u8>) -> usize {
    with_bytes(&array, |bytes| {
        let Some(layout) = layout(bytes.len(), ALIGN) else { return ALIGN };
        // SAFETY: the layout is not empty, and the copy fills exactly what was allocated.
        unsafe {
            let copy = alloc::alloc(layout);
            if copy.is_null() {
                alloc::handle_alloc_error(layout);
            }
            copy.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            copy.expose_provenance()
        }
    })
}

fn free(address: usize, length: usize, align: usize) {
    if let Some(layout) = layout(length, align) {
        // SAFETY: `place` or `cabi_realloc` allocated this with the same layout, and it is freed once.
        unsafe { alloc::dealloc(ptr::with_exposed_provenance_mut(address), layout) }
    }
}

/// None for no bytes, which are never allocated.
fn layout(length: usize, align: usize) -> Option<Layout> {
    (length > 0).then(|| Layout::from_size_align(length, align).expect("a size that fits in memory"))
}
