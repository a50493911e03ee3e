// Vite's React template, with Vitest, jsdom and Testing Library.
import { agreesWithNative, source, vitest } from "../harness/index.ts";
import { BASKET, BASKET_TESTS, breakBasket, TESTING_LIBRARY } from "./react-basket.ts";

agreesWithNative({
  name: "react-jsdom",
  ci: true,
  install: [
    "npx create-vite@9.0.4 . --template react-ts --no-interactive",
    `npm install --save-dev vitest@4.1.4 jsdom@29.0.2 ${TESTING_LIBRARY}`,
    "npm pkg set scripts.test=vitest",
  ],
  files: {
    "vitest.config.ts": source`
      import { mergeConfig } from "vitest/config";
      import vite from "./vite.config";

      export default mergeConfig(vite, { test: { environment: "jsdom", globals: true, setupFiles: "./src/setup.ts" } });
    `,
    "src/setup.ts": 'import "@testing-library/jest-dom/vitest";\n',
    "src/Basket.tsx": BASKET,
    "src/Basket.test.tsx": BASKET_TESTS,
    "src/App.test.tsx": source`
      import { fireEvent, render, screen } from "@testing-library/react";
      import App from "./App";

      test("counts clicks", () => {
        render(<App />);
        fireEvent.click(screen.getByRole("button", { name: /count is 0/i }));
        expect(screen.getByRole("button", { name: /count is 1/i })).toBeInTheDocument();
      });
    `,
  },
  runner: vitest,
  command: ["npm", "test", "--"],
  one: { id: "src/Basket.test.tsx::Basket > looks as it did" },
  edit: breakBasket("src/Basket.tsx"),
});
