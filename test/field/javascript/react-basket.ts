// A React component with Testing Library tests, for the projects whose generators make none.
import type { Edit } from "../harness/field-project.ts";
import { source } from "../harness/index.ts";

export const BASKET = source`
  "use client";
  import { useState } from "react";

  export function Basket({ price = 0 }) {
    const [count, setCount] = useState(0);
    return (
      <section>
        <h1>Basket</h1>
        <button onClick={() => setCount(count + 1)}>Add</button>
        <p role="status">Total: {count * price}</p>
      </section>
    );
  }
`;

/** Uses the globals that Jest and Vitest share. The snapshot is written by the first run. */
export const BASKET_TESTS = source`
  import { render, screen } from "@testing-library/react";
  import userEvent from "@testing-library/user-event";
  import { Basket } from "./Basket";

  describe("Basket", () => {
    it("has a heading", () => {
      render(<Basket price={3} />);
      expect(screen.getByRole("heading", { name: "Basket" })).toBeInTheDocument();
    });

    it("looks as it did", () => {
      expect(render(<Basket price={3} />).container).toMatchSnapshot();
    });

    it.each([1, 2])("adds up %i (of one kind)", async (clicks) => {
      render(<Basket price={3} />);
      for (let n = 0; n < clicks; n++) await userEvent.click(screen.getByRole("button"));
      expect(screen.getByText("Total: " + clicks * 3)).toBeVisible();
    });

    it.skip("takes vouchers", () => {});
    it.todo("empties");
  });
`;

export const breakBasket = (file: string): Edit => ({ file, from: "count * price", to: "count + price + 1" });

export const TESTING_LIBRARY =
  "@testing-library/react@16.3.2 @testing-library/dom@10.4.1 @testing-library/jest-dom@6.9.1 @testing-library/user-event@14.6.1";

export const CREATE_REACT_APP = "npx create-react-app@5.1.0 . --scripts-version 5.0.1";
