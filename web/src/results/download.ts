import { answerOf, api } from "../api/client";
import type { Body } from "../api/types";
import { confirming, occupy, sessionOf, type Sort, sortFields } from "../editor/execution";
import { movedTo } from "../state/currentDatabase";
import type { Tab } from "../state/tabs";

type Format = Body<"export">["format"];

export const formats: [Format, string][] = [
  ["csv", "CSV"],
  ["tsv", "TSV"],
  ["xlsx", "Excel"],
  ["json", "JSON"],
  ["jsonl", "JSON Lines"],
  ["sql", "INSERT statements"],
];

/** Runs the query again without a limit. The file is offered only once all of it has come. */
export const download = (tab: Tab, sql: string, sort: Sort | undefined, format: Format): Promise<void> =>
  occupy(tab, async () => {
    const file = await confirming(tab, sql, (confirm) =>
      answerOf(
        api.POST("/api/db/export", {
          body: {
            ...sessionOf(tab),
            database: movedTo(tab.connectionId, tab.id),
            sql,
            format,
            confirm,
            ...sortFields(sort),
          },
          parseAs: "blob",
        }),
      ),
    ).catch((error: unknown) => {
      throw error instanceof TypeError ? new Error("The export broke off, so no file was saved.") : error;
    });
    if (file === null) return;
    const href = URL.createObjectURL(file ?? new Blob());
    Object.assign(document.createElement("a"), { href, download: `${tab.title}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
