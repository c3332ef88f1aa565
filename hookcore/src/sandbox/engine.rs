//! How wasmtime is set up.

use wasmtime::{Config, Engine, InstanceAllocationStrategy, PoolingAllocationConfig};

use super::SandboxOptions;
use super::limiter::{MAX_MEMORIES, MAX_TABLES};

/// A guest's share of the native stack.
pub(super) const GUEST_STACK_BYTES: usize = 1 << 20;
/// Instances that a pool holds at once, and so guests that run at once.
pub(super) const POOL_SLOTS: u32 = 64;

pub(super) fn start(options: &SandboxOptions) -> wasmtime::Result<Engine> {
    let mut config = Config::new();
    config.consume_fuel(true).epoch_interruption(true).max_wasm_stack(GUEST_STACK_BYTES);
    // Guests report their own message and line; these would only add to every start.
    config.wasm_backtrace_max_frames(None).generate_address_map(false);
    config.signals_based_traps(!options.no_signals);
    if cfg!(not(windows)) {
        config.native_unwind_info(false);
    }
    if file_size_is_capped() {
        // Without a cached file to map, a memory's image is written to an anonymous one, which the cap applies to.
        config.memory_init_cow(false);
    }
    if address_space_is_capped() {
        // By default each memory reserves 4 GiB in return for having no bounds checks.
        config.memory_reservation(16 << 20).memory_reservation_for_growth(32 << 20).memory_guard_size(64 << 10);
        // Each compiler thread would reserve a heap of its own.
        config.parallel_compilation(false);
    } else if options.pooled == Some(true) {
        let mut with_pool = config.clone();
        with_pool.allocation_strategy(InstanceAllocationStrategy::Pooling(pool()));
        // A pool is only faster, so a system that can't spare the address space goes without.
        if let Ok(engine) = Engine::new(&with_pool) {
            return Ok(engine);
        }
    }
    Engine::new(&config)
}

fn pool() -> PoolingAllocationConfig {
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(POOL_SLOTS)
        .total_core_instances(POOL_SLOTS * 256)
        .total_memories(POOL_SLOTS * MAX_MEMORIES)
        .total_tables(POOL_SLOTS * MAX_TABLES)
        .max_memories_per_module(MAX_MEMORIES)
        .max_tables_per_module(MAX_TABLES)
        .table_elements(1 << 17)
        .max_component_instance_size(16 << 20)
        .max_core_instance_size(16 << 20)
        .table_keep_resident(16 << 10)
        .linear_memory_keep_resident(256 << 10)
        .pagemap_scan(wasmtime::Enabled::Auto);
    pool
}

#[cfg(unix)]
pub(super) fn address_space_is_capped() -> bool {
    rustix::process::getrlimit(rustix::process::Resource::As).current.is_some()
}

#[cfg(unix)]
fn file_size_is_capped() -> bool {
    rustix::process::getrlimit(rustix::process::Resource::Fsize).current.is_some()
}

#[cfg(not(unix))]
fn file_size_is_capped() -> bool {
    false
}

#[cfg(not(unix))]
pub(super) fn address_space_is_capped() -> bool {
    false
}
