import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { cache } from "./api/queries";
import { App } from "./shell/App";
import { followSignInLink } from "./shell/signInLink";
import "./styles/index.css";

addEventListener("hashchange", () => void followSignInLink());
void followSignInLink().then(() =>
  createRoot(document.getElementById("root")!).render(
    <QueryClientProvider client={cache}>
      <App />
    </QueryClientProvider>,
  ),
);
