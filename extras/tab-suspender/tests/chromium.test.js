import { scenario } from "./scenario.js";

scenario("chromium");
