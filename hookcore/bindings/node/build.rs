//! Links the addon as Node.js needs it.

fn main() {
    napi_build::setup();
}
