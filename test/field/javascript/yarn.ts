import type { Step } from "../harness/field-project.ts";

/** Steps that make a Plug'n'Play project. It keeps its own cache, so that a copy still finds its packages. */
export function yarnProject(manifest: object, packages: string): Step[] {
  return [
    {
      "package.json": JSON.stringify({ name: "shop", packageManager: "yarn@4.13.0", ...manifest }),
      ".yarnrc.yml": "enableGlobalCache: false\n",
      // Without a lock file, Yarn looks for a project in the folders above.
      "yarn.lock": "",
    },
    `YARN_NPM_REGISTRY_SERVER="$(npm config get registry)" yarn add --dev ${packages}`,
  ];
}
