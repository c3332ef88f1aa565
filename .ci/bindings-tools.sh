# maturin and the agent frameworks that the bindings' adapters are tested against.
# Sets FRAMEWORKS, which holds a virtual environment and a node_modules, and NODE_22, the folder of that Node.js.

apt_install iproute2
python_frameworks=(
    maturin==1.17.1 mypy==2.5.0 pytest==9.2.0 claude-agent-sdk==0.2.205 openai-agents==0.30.0 langchain==1.7.1
    langgraph==1.3.6 pydantic-ai-slim==2.84.0 google-adk==2.17.1
)
node_frameworks=(
    @anthropic-ai/claude-agent-sdk@0.3.358 @openai/agents@0.20.0 langchain@1.6.7 @langchain/core@1.5.1
    @langchain/langgraph@1.7.5 ai@7.1.5 ai6@npm:ai@6.0.347 zod@4.6.7 typescript@6.0.3 @types/node@20.19.43
)
NODE_22=$(cd hookcli/tests/real-agents && python3 -B -c 'import isolation; print(isolation.newer_node())')
FRAMEWORKS="$TOOLS/frameworks-$(cksum <<<"${python_frameworks[*]} ${node_frameworks[*]}" | cut -d' ' -f1)"
if [ ! -e "$FRAMEWORKS/installed" ]; then
    python3 -m venv --clear "$FRAMEWORKS/venv"
    uv pip install -q --python "$FRAMEWORKS/venv" "${python_frameworks[@]}"
    PATH="$NODE_22:$PATH" npm install --silent --no-audit --no-fund --ignore-scripts --save-exact \
        --prefix "$FRAMEWORKS" "${node_frameworks[@]}"
    touch "$FRAMEWORKS/installed"
fi
export FRAMEWORKS NODE_22
