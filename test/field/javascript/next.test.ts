// create-next-app's app, with Jest set up through next/jest as Next's guide has it.
import { agreesWithNative, jest, source } from "../harness/index.ts";
import { BASKET, BASKET_TESTS, breakBasket, TESTING_LIBRARY } from "./react-basket.ts";

agreesWithNative({
  name: "next",
  ci: true,
  install: [
    "npx create-next-app@16.2.3 . --ts --app --no-tailwind --no-linter --use-npm --skip-install --disable-git --yes",
    `npm install --save-dev jest@30.3.0 jest-environment-jsdom@30.3.0 ${TESTING_LIBRARY}`,
    "npm pkg set scripts.test=jest",
  ],
  files: {
    "jest.config.mjs": source`
      import nextJest from "next/jest.js";

      export default nextJest({ dir: "./" })({
        coverageProvider: "v8",
        testEnvironment: "jsdom",
        setupFilesAfterEnv: ["<rootDir>/jest.setup.ts"],
      });
    `,
    "jest.setup.ts": 'import "@testing-library/jest-dom";\n',
    "app/(shop)/Basket.tsx": BASKET,
    "app/(shop)/Basket.test.tsx": BASKET_TESTS,
    "__tests__/page.test.tsx": source`
      import { render, screen } from "@testing-library/react";
      import Page from "@/app/page";

      it("has a heading", () => {
        render(<Page />);
        expect(screen.getByRole("heading", { level: 1 })).toBeInTheDocument();
      });
    `,
  },
  runner: jest,
  command: ["npm", "test", "--"],
  // Jest would take the brackets of a route group for a pattern.
  narrowed: { command: ["npm", "test", "--", "--runTestsByPath"] },
  one: { id: "app/(shop)/Basket.test.tsx::Basket > looks as it did" },
  edit: breakBasket("app/(shop)/Basket.tsx"),
});
