import { expect, test } from "vitest";
import { Secrets } from "../../src/assertions/secrets.ts";

test.for([
  ["USER=ada\nDB_PASSWORD=plainpw12345", "USER=ada\nDB_PASSWORD=***"],
  ["https://shop.invalid/mcp?page=2&api_key=abcd1234efgh", "https://shop.invalid/mcp?page=2&api_key=***"],
  ["Authorization: Basic YWRhOnB3MTIz", "Authorization: ***"],
  [
    { name: "Authorization", value: "opaque-1234" },
    { name: "Authorization", value: "***" },
  ],
  ["password: required, PWD=/srv/shop/app", "password: required, PWD=/srv/shop/app"],
])("%j is masked as %j", ([given, masked]) => {
  expect(new Secrets({}).inValue(given)).toEqual(masked);
});
