//! The workbench as the page sees it. Rows and columns count from 0, and columns in UTF-16.

mod analysis;
mod debugging;
mod folder;
mod machine;
mod panel;

use wasm_bindgen::JsError;

/// An error is thrown in words that stand alone.
pub struct Thrown(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for Thrown {
    fn from(error: E) -> Thrown {
        Thrown(error.into())
    }
}

impl From<Thrown> for wasm_bindgen::JsValue {
    fn from(Thrown(error): Thrown) -> wasm_bindgen::JsValue {
        JsError::new(&workbench::explain(&error)).into()
    }
}

type Result<T> = std::result::Result<T, Thrown>;
