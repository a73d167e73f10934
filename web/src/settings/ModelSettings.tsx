import { useMutation, useQuery } from "@tanstack/react-query";
import { Fragment, useState } from "react";
import { answerOf, api } from "../api/client";
import { cache, modelQuery } from "../api/queries";
import type { Body, Model } from "../api/types";
import { Button, Field, Form } from "../ui/controls";
import { Card } from "../ui/Page";
import { Loading, Problem } from "../ui/states";
import { toast } from "../ui/Toasts";

type Provider = Body<"setModel">["provider"];

const providers: Record<Provider, string> = {
  local: "Local, run by Querent",
  openai: "OpenAI or compatible",
  anthropic: "Anthropic",
  ollama: "Ollama",
};

function ModelForm({ current }: { current?: Model }) {
  const [provider, setProvider] = useState((current?.provider ?? "local") as Provider);
  const same = provider === current?.provider ? current : undefined;
  const save = useMutation({
    mutationFn: (body: Body<"setModel">) => answerOf(api.PUT("/api/model", { body })),
    onSuccess: (model) => {
      cache.setQueryData(modelQuery.queryKey, model);
      toast("Saved. It holds from the next question.");
    },
  });
  return (
    <Form
      className="padded stack"
      onSubmit={(field) =>
        save.mutate({
          provider,
          model: field("model").trim(),
          url: field("url").trim(),
          key: field("key").trim() || undefined,
        })
      }
    >
      <div className="fields">
        <label className="field">
          Provider
          <select value={provider} onChange={(event) => setProvider(event.target.value as Provider)}>
            {Object.entries(providers).map(([name, title]) => (
              <option key={name} value={name}>
                {title}
              </option>
            ))}
          </select>
        </label>
        <Fragment key={provider}>
          <Field label="Model name" name="model" defaultValue={same?.model} />
          {provider !== "local" && (
            <Field label="Base URL" name="url" defaultValue={same?.url} placeholder="The provider's own" />
          )}
          {provider !== "local" && (
            <Field
              label="Key"
              name="key"
              type="password"
              autoComplete="new-password"
              placeholder={same?.hasKey ? "Set; type to replace it" : "None"}
            />
          )}
        </Fragment>
      </div>
      <Problem error={save.error} />
      <div className="row">
        <p className="grow muted">{current && `In use: ${current.description}`}</p>
        <Button type="submit" disabled={save.isPending}>
          Save the model
        </Button>
      </div>
    </Form>
  );
}

export function ModelSettings() {
  const { data, error, isPending } = useQuery(modelQuery);
  return (
    <Card title="Model">
      <Problem error={error} />
      {isPending ? <Loading /> : <ModelForm current={data} />}
    </Card>
  );
}
