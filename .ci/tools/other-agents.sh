# Codex, Gemini CLI, Copilot CLI and Grok Build, for the tests that drive them.

apt_install util-linux mount python3
for agent in codex gemini copilot grok; do
    python3 hookcli/tests/real-agents/run.py "$agent" --install
done
