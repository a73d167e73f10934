import { useMutation } from "@tanstack/react-query";
import { answerOf, api } from "../api/client";
import { cache, refresh, savedQuery } from "../api/queries";
import { changeTab, releaseTabs, type Tab } from "../state/tabs";
import { Field, Form } from "../ui/controls";
import { agrees, Dialog, FormFooter } from "../ui/Dialog";
import { toast } from "../ui/Toasts";

export function SaveDialog({ tab, onClose }: { tab: Tab; onClose: () => void }) {
  const save = useMutation({
    mutationFn: async (name: string) => {
      const { sql, connectionId } = tab;
      const isOwn = name === tab.savedAs;
      const other = (await cache.fetchQuery(savedQuery)).find(
        (saved) => saved.name === name && saved.sql !== sql && !(isOwn && saved.sql === tab.keptSql),
      );
      if (
        other &&
        !(await agrees({
          title: `Replace ${name}?`,
          text: isOwn ? "It was changed elsewhere, to this." : "This query has that name now.",
          sql: other.sql,
          action: "Replace",
        }))
      )
        return;
      await answerOf(api.PUT("/api/queries/{name}", { params: { path: { name } }, body: { sql, connectionId } }));
      releaseTabs(name);
      changeTab(tab.id, { title: name, savedAs: name, keptSql: sql });
      refresh("saved");
      toast("Saved");
      onClose();
    },
  });
  return (
    <Dialog title="Save the query" onClose={onClose}>
      <Form className="stack" onSubmit={(field) => save.mutate(field("name").trim())}>
        <Field label="Name" name="name" required pattern=".*[^\s.].*" defaultValue={tab.savedAs} />
        <FormFooter action="Save" mutation={save} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}
