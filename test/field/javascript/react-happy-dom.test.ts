// An older React app in plain JavaScript: Vite 6, Vitest 3 on threads, happy-dom, and coverage on every run.
import { agreesWithNative, source, vitest } from "../harness/index.ts";
import { BASKET, BASKET_TESTS, breakBasket, TESTING_LIBRARY } from "./react-basket.ts";

agreesWithNative({
  name: "react-happy-dom",
  ci: true,
  install: [
    "npx create-vite@6.5.0 . --template react",
    `npm install --save-dev vitest@3.2.4 @vitest/coverage-v8@3.2.4 happy-dom@20.8.9 ${TESTING_LIBRARY}`,
    "npm pkg set scripts.test='vitest run --coverage'",
  ],
  files: {
    "vite.config.js": source`
      import react from "@vitejs/plugin-react";
      import { defineConfig } from "vite";

      export default defineConfig({
        plugins: [react()],
        test: {
          environment: "happy-dom",
          pool: "threads",
          globals: true,
          setupFiles: ["@testing-library/jest-dom/vitest"],
          coverage: { include: ["src/Basket.jsx"], reporter: ["text", "json-summary"] },
        },
      });
    `,
    "src/Basket.jsx": BASKET,
    "src/Basket.test.jsx": BASKET_TESTS,
    "src/server.test.jsx": source`
      // @vitest-environment node
      import { renderToString } from "react-dom/server";
      import { Basket } from "./Basket";

      test("renders with no DOM", () => {
        expect(typeof document).toBe("undefined");
        expect(renderToString(<Basket />)).toContain("<h1>Basket</h1>");
      });
    `,
  },
  runner: vitest,
  command: ["npm", "test", "--"],
  one: { id: "src/Basket.test.jsx::Basket > adds up 2 (of one kind)" },
  edit: breakBasket("src/Basket.jsx"),
});
