import { scenario } from "./scenario.js";

scenario("firefox");
