// Create React App: `react-scripts test`, which wraps Jest 27 and watches unless it is told not to.
import { agreesWithNative, jest } from "../harness/index.ts";
import { BASKET, BASKET_TESTS, breakBasket, CREATE_REACT_APP } from "./react-basket.ts";

agreesWithNative({
  name: "create-react-app",
  ci: true,
  install: [CREATE_REACT_APP],
  files: { "src/Basket.js": BASKET, "src/Basket.test.js": BASKET_TESTS },
  runner: jest,
  command: ["npm", "test", "--", "--watchAll=false"],
  one: { id: "src/Basket.test.js::Basket > looks as it did" },
  edit: breakBasket("src/Basket.js"),
});
