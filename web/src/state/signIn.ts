import { create } from "zustand";
import { persist } from "zustand/middleware";

export const useSignIn = create(
  persist(() => ({ token: "", problem: "" }), { name: "querent.token", partialize: ({ token }) => ({ token }) }),
);

addEventListener("storage", ({ key }) => key === "querent.token" && void useSignIn.persist.rehydrate());
