import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { answerOf, api } from "../api/client";
import { enginesQuery, refresh } from "../api/queries";
import { Field, Form } from "../ui/controls";
import { Dialog, FormFooter } from "../ui/Dialog";

export function ConnectionDialog({ onClose }: { onClose: () => void }) {
  const { data: engines = [] } = useQuery(enginesQuery);
  const [type, setType] = useState("mysql");
  const engine = engines.find((each) => each.type === type);
  const add = useMutation({
    mutationFn: (field: (name: string) => string) => {
      const body = {
        id: field("id").trim(),
        url: field("url").trim(),
        password: field("password"),
        agentUrl: field("agentUrl").trim(),
        readOnly: field("writes") === "refuse",
        allowWrites: field("writes") === "allow",
      };
      return answerOf(api.POST("/api/connections", { body }));
    },
    onSuccess: () => {
      refresh("connections");
      onClose();
    },
  });
  const isServer = engine?.exampleUrl.includes("://");
  return (
    <Dialog title="Add a connection" onClose={onClose}>
      <Form className="stack" onSubmit={add.mutate}>
        <Field label="Name" name="id" required placeholder="shop" />
        <label className="field">
          Engine
          <select value={type} onChange={(event) => setType(event.target.value)}>
            {engines.map((each) => (
              <option key={each.type} value={each.type}>
                {each.title}
              </option>
            ))}
          </select>
        </label>
        <Field label="URL" name="url" required placeholder={engine?.exampleUrl} />
        {isServer && (
          <Field
            label="Password"
            name="password"
            type="password"
            autoComplete="new-password"
            hint="Kept by the server, and never sent back."
          />
        )}
        {isServer && (
          <Field
            label="URL for AUTO"
            name="agentUrl"
            placeholder="Optional"
            hint={engine?.autoRefusal ?? "An unprivileged account for the model's queries."}
          />
        )}
        <label className="field">
          Writes
          <select name="writes">
            <option value="ask">Ask before each</option>
            <option value="refuse">Refuse them: read-only</option>
            <option value="allow">Run them without asking</option>
          </select>
        </label>
        <FormFooter action="Add" mutation={add} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}
