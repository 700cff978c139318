import { settingFor } from "../generated_tables/levels.mjs";
import { Tower } from "./tower.mjs";

/** A level as players get it. */
export function startLevel(level) {
  return new Tower(level, settingFor(level));
}
