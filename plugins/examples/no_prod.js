import { deny, policy } from "hookpolicy";

export default policy({ name: "no-prod", on: "PreToolUse", programs: ["kubectl"] }, (event) => {
  for (const command of event.commands) {
    if (command.program === "kubectl" && command.option("--namespace", "-n") === "prod") {
      return deny("Deploy to prod through the release pipeline.");
    }
  }
});
