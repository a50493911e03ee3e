import { declareCases } from "../support/cases.ts";

declareCases("quick");
