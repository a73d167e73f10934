import { useMutation, useQuery } from "@tanstack/react-query";
import { create } from "zustand";
import { answerOf, api } from "../api/client";
import { cache, knowledgeQuery } from "../api/queries";
import type { Knowledge as Known } from "../api/types";
import { useShortcuts } from "../shell/shortcuts";
import { Button } from "../ui/controls";
import { agrees } from "../ui/Dialog";
import { Card, Page } from "../ui/Page";
import { Badge, Loaded, Problem } from "../ui/states";
import { toast } from "../ui/Toasts";

const sample = `hide = ["payroll", "*.password_hash"]

[notes]
"orders.total" = "In cents"

[glossary]
revenue = "the sum of orders.total where status is 'paid'"

[[examples]]
question = "Orders by status"
sql = "SELECT status, COUNT(*) FROM orders GROUP BY status"`;

/** An edit, and the text that it began from. It outlasts a visit to another page. */
const useEdit = create<{ edit?: { text: string; base: string } }>(() => ({}));

addEventListener("beforeunload", (event) => useEdit.getState().edit && event.preventDefault());

async function save(text: string, base: string): Promise<void> {
  const isOvertaken = (await cache.fetchQuery(knowledgeQuery)).text !== base;
  const question = {
    title: "Overwrite the file?",
    text: "It has changed since you began to edit it.",
    action: "Overwrite",
  };
  if (isOvertaken && !(await agrees(question))) return;
  cache.setQueryData(knowledgeQuery.queryKey, await answerOf(api.PUT("/api/knowledge", { body: { text } })));
  useEdit.setState(({ edit }) => ({ edit: edit && edit.text !== text ? { text: edit.text, base: text } : undefined }));
  toast("Saved. It holds from the next question.");
}

function FileEditor({ known }: { known: Known }) {
  const { edit } = useEdit();
  const { text, base } = edit ?? { text: known.text, base: known.text };
  const saving = useMutation({ mutationFn: () => save(text, base) });
  useShortcuts({ save: () => edit && saving.mutate() });
  const actions = (
    <>
      <Button
        kind="quiet"
        disabled={!edit}
        onClick={() => {
          useEdit.setState({ edit: undefined });
          saving.reset();
        }}
      >
        Discard
      </Button>
      <Button kind="primary" disabled={!edit} onClick={() => saving.mutate()}>
        Save
      </Button>
    </>
  );
  return (
    <Card title="The file" actions={actions}>
      <Problem error={saving.error ?? known.error?.message} />
      <textarea
        className="file"
        aria-label="Knowledge, in TOML"
        spellCheck={false}
        placeholder="The file is empty. It is TOML, in the forms shown beside it."
        value={text}
        onChange={(event) => useEdit.setState({ edit: { text: event.target.value, base } })}
      />
      <footer className="clip">{known.path}</footer>
    </Card>
  );
}

function Part({
  title,
  purpose,
  form,
  entries,
}: {
  title: string;
  purpose: string;
  form: string;
  entries: [string, string][];
}) {
  return (
    <Card title={title} actions={<Badge>{entries.length}</Badge>}>
      <div className="padded stack">
        <p className="muted">
          {purpose}
          {entries.length === 0 && " There are none yet. For example:"}
        </p>
        {entries.length === 0 && (
          <pre className="code" tabIndex={0}>
            {form}
          </pre>
        )}
        {entries.map(([name, text], at) => (
          <p key={at} className="as-written">
            <b>{name}</b>
            {text && (
              <>
                <br />
                {text}
              </>
            )}
          </p>
        ))}
      </div>
    </Card>
  );
}

export default function Knowledge() {
  const [hide = "", notes = "", glossary = "", examples = ""] = sample.split("\n\n");
  return (
    <Page title="Knowledge" lead="What the assistant should know beyond the schema, and what it must never see.">
      <Loaded query={useQuery(knowledgeQuery)} what="the knowledge file">
        {(known) => (
          <div className="knowledge">
            <FileEditor known={known} />
            <div className="stack">
              <Part
                title="Hidden"
                purpose="Tables and columns that no model is shown. The list goes above every [section]."
                form={hide}
                entries={known.hide.map((name) => [name, ""])}
              />
              <Part
                title="Notes"
                purpose="A note goes wherever its table or column does."
                form={notes}
                entries={Object.entries(known.notes)}
              />
              <Part
                title="Glossary"
                purpose="A term is sent when a question uses it."
                form={glossary}
                entries={Object.entries(known.glossary)}
              />
              <Part
                title="Examples"
                purpose="Those nearest to a question are sent with it."
                form={examples}
                entries={known.examples.map(({ question, sql }) => [question, sql])}
              />
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
