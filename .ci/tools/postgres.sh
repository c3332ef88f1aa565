# Debian's PostgreSQL. Each test that needs it starts a cluster of its own on loopback.
apt_install postgresql openssl
POSTGRES_BIN=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
export POSTGRES_BIN
