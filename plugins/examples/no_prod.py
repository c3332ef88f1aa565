from hookpolicy import deny, policy

@policy(on="PreToolUse", programs=["kubectl"])
def no_prod(event):
    for command in event.commands:      # sees through sudo, bash -c, pipes and quoting
        if command.program == "kubectl" and command.option("--namespace", "-n") == "prod":
            return deny("Deploy to prod through the release pipeline.")
