import { X } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { create } from "zustand";
import { Button, IconButton } from "./controls";
import { Problem } from "./states";

export function Dialog({
  title,
  wide,
  onClose,
  children,
}: {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    element.querySelector<HTMLElement>("input, [data-first]")?.focus();
    // Closing gives the focus back to where it was.
    return () => element.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      className={wide ? "wide" : ""}
      aria-label={title}
      onCancel={(event) => event.target === event.currentTarget && onClose()}
    >
      <header>
        <h2 className="grow clip">{title}</h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}

/** The end of a dialog's form: what went wrong, Cancel, and the button that submits it. */
export function FormFooter({
  action,
  mutation,
  onCancel,
}: {
  action: string;
  mutation: { error: Error | null; isPending: boolean };
  onCancel: () => void;
}) {
  return (
    <>
      <Problem error={mutation.error} />
      <footer>
        <Button onClick={onCancel}>Cancel</Button>
        <Button kind="primary" type="submit" disabled={mutation.isPending}>
          {action}
        </Button>
      </footer>
    </>
  );
}

interface Question {
  title: string;
  text: string;
  sql?: string;
  action: string;
}

const useQuestion = create<{ open?: Question & { answer: (agreed: boolean) => void } }>(() => ({}));

export function agrees(question: Question): Promise<boolean> {
  useQuestion.getState().open?.answer(false);
  return new Promise((resolve) => {
    const answer = (agreed: boolean) => {
      useQuestion.setState({ open: undefined });
      resolve(agreed);
    };
    useQuestion.setState({ open: { ...question, answer } });
  });
}

export function Questions() {
  const { open } = useQuestion();
  if (!open) return null;
  return (
    <Dialog title={open.title} onClose={() => open.answer(false)}>
      <p>{open.text}</p>
      {open.sql && (
        <pre className="code" tabIndex={0}>
          {open.sql}
        </pre>
      )}
      <footer>
        <Button data-first onClick={() => open.answer(false)}>
          Cancel
        </Button>
        <Button kind="danger" onClick={() => open.answer(true)}>
          {open.action}
        </Button>
      </footer>
    </Dialog>
  );
}
