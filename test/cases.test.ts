import { declareCases } from "./support/cases.ts";

declareCases("others");
