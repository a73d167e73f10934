import Markdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import text from "../../../docs/security.md?raw";

const components: Components = {
  // The manual's other pages are not served here.
  a: ({ children }) => <i>{children}</i>,
  pre: ({ children }) => (
    <pre className="code" tabIndex={0}>
      {children}
    </pre>
  ),
};

export default function Security() {
  return (
    <div className="page" tabIndex={0}>
      <article className="document">
        <Markdown remarkPlugins={[remarkGfm]} components={components}>
          {text}
        </Markdown>
      </article>
    </div>
  );
}
