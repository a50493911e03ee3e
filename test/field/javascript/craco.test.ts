// Create React App under craco, with an alias that only craco's config gives Jest.
import { agreesWithNative, jest, source } from "../harness/index.ts";
import { BASKET, BASKET_TESTS, breakBasket, CREATE_REACT_APP } from "./react-basket.ts";

agreesWithNative({
  name: "craco",
  install: [CREATE_REACT_APP, "npm install --save-dev @craco/craco@7.1.0", "npm pkg set scripts.test='craco test'"],
  files: {
    "craco.config.js": source`
      module.exports = { jest: { configure: { moduleNameMapper: { "^@shop/(.*)$": "<rootDir>/src/shop/$1" } } } };
    `,
    "src/shop/Basket.js": BASKET,
    "src/Basket.test.js": BASKET_TESTS.replace("./Basket", "@shop/Basket"),
  },
  runner: jest,
  command: ["npm", "test", "--", "--watchAll=false"],
  one: { id: "src/Basket.test.js::Basket > adds up 1 (of one kind)" },
  edit: breakBasket("src/shop/Basket.js"),
});
