// create-vue's app with Pinia and Vitest on jsdom. Its script is `test:unit`, and it has no `test`.
import { agreesWithNative, source, vitest } from "../harness/index.ts";

agreesWithNative({
  name: "vue",
  ci: true,
  install: [
    "npx create-vue@3.22.2 shop --typescript --router --pinia --vitest && cp -R shop/. . && rm -r shop",
    "npm install --save-dev @testing-library/vue@8.1.0",
  ],
  files: {
    "src/components/ClickCounter.vue": source`
      <script setup lang="ts">
      import { useCounterStore } from "@/stores/counter";

      const counter = useCounterStore();
      </script>

      <template>
        <button @click="counter.increment">Add</button>
        <p>Twice {{ counter.count }} is {{ counter.doubleCount }}</p>
      </template>
    `,
    "src/components/__tests__/ClickCounter.spec.ts": source`
      import { cleanup, fireEvent, render, screen } from "@testing-library/vue";
      import { createPinia } from "pinia";
      import { afterEach, beforeEach, describe, expect, it } from "vitest";
      import ClickCounter from "../ClickCounter.vue";

      describe("ClickCounter", () => {
        beforeEach(() => void render(ClickCounter, { global: { plugins: [createPinia()] } }));
        afterEach(cleanup);

        it("starts at nothing", () => {
          expect(screen.getByText(/Twice/).textContent).toMatchInlineSnapshot();
        });

        it("doubles", async () => {
          await fireEvent.click(screen.getByRole("button"));
          screen.getByText("Twice 1 is 2");
        });
      });
    `,
  },
  runner: vitest,
  command: ["npm", "run", "test:unit", "--"],
  one: { id: "src/components/__tests__/ClickCounter.spec.ts::ClickCounter > starts at nothing" },
  edit: { file: "src/stores/counter.ts", from: "count.value * 2", to: "count.value * 20" },
});
