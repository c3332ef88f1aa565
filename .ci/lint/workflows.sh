"$ACTIONLINT" .github/workflows/*.yml
shellcheck --shell bash --severity warning --exclude SC1090 .ci/run .ci/no-cc .ci/*.sh .ci/*/*.sh plugins/build.sh fuzz/run.sh \
    hookcli/packaging/build.sh hookcore/bindings/test.sh hookcli/tests/oversight/*.sh
