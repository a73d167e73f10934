import { useMutation } from "@tanstack/react-query";
import { api } from "../api/client";
import { useSignIn } from "../state/signIn";
import { Button, Field, Form } from "../ui/controls";
import { Problem } from "../ui/states";
import logo from "./logo.svg";

export function SignIn() {
  const { problem } = useSignIn();
  const signIn = useMutation({
    mutationFn: async (token: string) => {
      const { response } = await api.GET("/api/engines", { headers: { Authorization: `Bearer ${token}` } });
      if (!response.ok) throw new Error("The server does not accept this token.");
      useSignIn.setState({ token, problem: "" });
    },
  });
  return (
    <main className="sign-in">
      <Form className="card stack" onSubmit={(field) => signIn.mutate(field("token").trim())}>
        <img src={logo} alt="" width={40} height={40} />
        <h1>Sign in to Querent</h1>
        <p className="muted">
          Open the link that <code>querent serve</code> printed, or give a token.
        </p>
        <Field
          label="Token"
          name="token"
          type="password"
          required
          autoFocus
          hint={
            <>
              <code>querent tokens add NAME</code> makes one.
            </>
          }
        />
        <Problem error={signIn.error ?? problem} />
        <Button kind="primary" type="submit">
          Sign in
        </Button>
      </Form>
    </main>
  );
}
