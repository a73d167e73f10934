import { readdirSync, readFileSync } from "node:fs";
import type { Plugin } from "vite";

const packageFolder = /node_modules\/(?:@[^/]+\/)?[^/]+(?!.*node_modules)/;

/** Adds licenses.txt, with the licence of each package that has code or a font in the bundle. */
export function licenses(): Plugin {
  return {
    name: "licenses",
    generateBundle(_, bundle) {
      const sources = Object.values(bundle).flatMap((file) =>
        file.type === "chunk" ? file.moduleIds : file.originalFileNames,
      );
      const folders = new Set(sources.flatMap((path) => packageFolder.exec(path) ?? []));
      const texts = [...folders].sort().flatMap((folder) =>
        readdirSync(folder)
          .filter((name) => /^licen[cs]e/i.test(name))
          .map((name) => `${folder.replace("node_modules/", "")}\n\n${readFileSync(`${folder}/${name}`, "utf8")}`),
      );
      this.emitFile({ type: "asset", fileName: "licenses.txt", source: texts.join("\n\n") });
    },
  };
}
