from pathlib import Path

import pytest

from hookcore import Host

ROOT = Path(__file__).parents[4]
PROBE = ROOT / "hookcli/tests/fixtures/probe.wasm"
CACHE = ROOT / "target/tmp/bindings-cache"
PASSWORD = "c0rrect-w0mbat-staple"


@pytest.fixture(scope="session")
def host():
    return Host(config=ROOT / "hookcore/bindings/shared/test-config.toml", cache_dir=CACHE)


@pytest.fixture(scope="session")
def crashing():
    return Host(policies=[PROBE], default_policies=False, cache_dir=CACHE)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text(f"DB_PASSWORD={PASSWORD}\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path
