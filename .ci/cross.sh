# Building for Windows with MinGW and for ARM64 Linux, and running the result under Wine and QEMU.

# Runs cargo for another target. Where rustup can't add one, conda-forge's Rust builds its standard library.
cross() {
    local target=$1 toolchain="$TOOLS/rust-cross-1.96.0" command=$2
    shift 2
    local cargo=(cargo "$command" --locked --target "$target" --target-dir target/cross "$@")
    if ! command -v micromamba >/dev/null; then
        rustup target add "$target"
        "${cargo[@]}"
        return
    fi
    [ -e "$toolchain/bin/cargo" ] || micromamba create -qy -p "$toolchain" -c conda-forge rust=1.96.0 rust-src=1.96.0
    local rustlib="$toolchain/lib/rustlib" object
    for object in rsbegin rsend; do
        # MinGW programs start with these, which cargo doesn't build. They are empty on x86-64.
        if [[ $target == *windows* && ! -e "$rustlib/$target/lib/$object.o" ]]; then
            mkdir -p "$rustlib/$target/lib"
            x86_64-w64-mingw32-gcc -c -x c /dev/null -o "$rustlib/$target/lib/$object.o"
        fi
    done
    PATH="$toolchain/bin:$PATH" RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_unwind "${cargo[@]}"
}

test_windows() {
    apt_install wine wine64 gcc-mingw-w64-x86-64
    export WINEDEBUG=-all WINEPREFIX="$TOOLS/wine" CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
    local random="$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
    [ -d "$WINEPREFIX" ] || wine wineboot --init
    # Rust takes random bytes from a library that Wine has had only since 8.15.
    [ -e "$random" ] || x86_64-w64-mingw32-gcc -shared -o "$random" -x c - <<'C'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return SystemFunction036(data, size); }
C
    # Those of `work` need a git.exe.
    cross x86_64-pc-windows-gnu test -p hookcore -p hookcli --tests --no-fail-fast -- --skip work::tests "$@"
}

test_arm() {
    apt_install qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-aarch64 EMULATOR=qemu-aarch64
    # QEMU before 8 spends memory on each page that is merely reserved. Under any cap, the sandbox reserves little.
    ulimit -v $((1 << 30))
    # The other suites start the binary in ways that only the kernel could emulate.
    cross aarch64-unknown-linux-gnu test -p hookcore -p hookcli --no-fail-fast --lib --test protocol --test host --test portable "$@"
}
