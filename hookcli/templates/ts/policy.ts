import { ask, type Decision, deny, type Event, policy } from "hookpolicy";

interface Settings {
  namespaces: string[];
}

export default policy<Settings>(
  {
    name: "no-prod",
    version: "0.1.0",
    description: "Keeps kubectl out of production.",
    on: "PreToolUse",
    // Other calls then cost nothing.
    programs: ["kubectl"],
    // The defaults of `[policy.no-prod.settings]` in the user's config.
    settings: { namespaces: ["prod"] },
  },
  (event: Event, settings) => {
    let decision: Decision | undefined;
    // This sees through sudo, bash -c, pipes and quoting.
    for (const command of event.commands.filter((command) => command.program === "kubectl")) {
      const namespace = command.optionWord("--namespace", "-n");
      if (namespace?.certainty === "unknown") {
        decision = ask("The namespace is only known at run time.");
      } else if (namespace && settings.namespaces.includes(namespace.text)) {
        return deny(`Deploy to ${namespace.text} through the release pipeline.`);
      }
    }
    return decision;
  },
);
