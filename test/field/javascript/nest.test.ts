// The Nest CLI's application and a generated resource: ts-jest, decorators, and Jest's `rootDir` set to `src`.
import { agreesWithNative, jest } from "../harness/index.ts";

agreesWithNative({
  name: "nest",
  ci: true,
  install: [
    "npx @nestjs/cli@11.0.19 new shop --directory . --package-manager npm --skip-git --skip-install --strict",
    "npm install",
    "npx nest generate module orders && npx nest generate service orders && npx nest generate controller orders",
  ],
  runner: jest,
  command: ["npm", "test", "--"],
  one: { id: "src/orders/orders.service.spec.ts::OrdersService > should be defined" },
  edit: { file: "src/app.service.ts", from: "Hello World!", to: "Hello!" },
});
