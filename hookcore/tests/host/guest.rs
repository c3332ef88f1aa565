//! Real policy components, made from a few lines of WebAssembly text.

use wit_component::{ComponentEncoder, StringEncoding};

/// The policy world, with the parts of WASI that these guests call.
const WORLD: &str = "
    package test:guest;
    world guest {
        include hook:policy/policy@1.1.0;
        import wasi:clocks/monotonic-clock@0.2.3;
        import wasi:cli/stdout@0.2.3;
        import wasi:cli/environment@0.2.3;
        import wasi:sockets/instance-network@0.2.3;
    }
    package wasi:io@0.2.3 {
        interface poll { resource pollable { block: func(); } }
        interface error { resource error; }
        interface streams {
            use error.{error};
            variant stream-error { last-operation-failed(error), closed }
            resource output-stream { blocking-write-and-flush: func(contents: list<u8>) -> result<_, stream-error>; }
        }
    }
    package wasi:clocks@0.2.3 {
        interface monotonic-clock { use wasi:io/poll@0.2.3.{pollable}; subscribe-duration: func(when: u64) -> pollable; }
    }
    package wasi:cli@0.2.3 {
        interface stdout { use wasi:io/streams@0.2.3.{output-stream}; get-stdout: func() -> output-stream; }
        interface environment { get-environment: func() -> list<tuple<string, string>>; }
    }
    package wasi:sockets@0.2.3 {
        interface instance-network { resource network; instance-network: func() -> network; }
    }";

pub const MANIFEST: &str = r#"{"name": "guest", "on": [{"event": "PreToolUse"}, {"event": "Stop"}]}"#;

/// `evaluate` runs `body` and then answers with what is at address 64, which starts out as "no objection".
pub struct Guest<'a> {
    pub manifest: &'a str,
    /// More of the module: memories, tables, functions, a start function.
    pub items: &'a str,
    pub body: &'a str,
    /// Text at address 4096.
    pub text: &'a str,
}

pub const PLAIN: Guest<'static> = Guest { manifest: MANIFEST, items: "", body: "", text: "" };

pub const DENY: &str = "(i32.store8 (i32.const 68) (i32.const 4))";
pub const REASON: u32 = 84;
pub const EXTRA: u32 = 108;

/// Sets one of the answer's optional strings to `length` bytes at address 4096.
pub fn set(field: u32, length: usize) -> String {
    format!(
        "(i32.store8 (i32.const {field}) (i32.const 1))
         (i32.store offset=4 (i32.const {field}) (i32.const 4096))
         (i32.store offset=8 (i32.const {field}) (i32.const {length}))"
    )
}

pub fn running(body: &str) -> Vec<u8> {
    Guest { body, ..PLAIN }.build()
}

impl Guest<'_> {
    pub fn build(&self) -> Vec<u8> {
        let Self { manifest, items, body, text } = self;
        let manifest_length = manifest.len();
        let module = format!(
            r#"(module
                (import "hook:policy/input@1.1.0" "[resource-drop]event" (func $drop_event (param i32)))
                (import "wasi:clocks/monotonic-clock@0.2.3" "subscribe-duration" (func $timer (param i64) (result i32)))
                (import "wasi:io/poll@0.2.3" "[method]pollable.block" (func $block (param i32)))
                (import "wasi:cli/stdout@0.2.3" "get-stdout" (func $stdout (result i32)))
                (import "wasi:io/streams@0.2.3" "[method]output-stream.blocking-write-and-flush"
                    (func $write (param i32 i32 i32 i32)))
                (import "wasi:cli/environment@0.2.3" "get-environment" (func $environment (param i32)))
                (import "wasi:sockets/instance-network@0.2.3" "instance-network" (func $network (result i32)))
                (memory (export "memory") 1)
                (data (i32.const 1024) {manifest:?})
                (data (i32.const 4096) {text:?})
                {items}
                (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32) (i32.const 32768))
                (func (export "describe") (param i32 i32) (result i32)
                    (i32.store (i32.const 20) (i32.const 1024))
                    (i32.store (i32.const 24) (i32.const {manifest_length}))
                    (i32.const 16))
                (func (export "evaluate") (param $event i32) (param i32 i32) (result i32) (local $n i32)
                    (call $drop_event (local.get $event))
                    {body}
                    (i32.const 64)))"#
        );
        let mut module = wat::parse_str(module).unwrap();
        let mut resolve = wit_parser::Resolve::default();
        resolve.push_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/wit")).unwrap();
        let package = resolve.push_str("guest.wit", WORLD).unwrap();
        let world = resolve.select_world(&[package], Some("guest")).unwrap();
        wit_component::embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8).unwrap();
        ComponentEncoder::default().module(&module).unwrap().validate(true).encode().unwrap()
    }
}
