const [file, count] = process.argv.slice(2);
const { settingFor, starsFor } = await import(file);
const text = (name) => `x${Buffer.from(name).toString("hex")}`;

for (let level = 0; level < Number(count); level++) {
  const { verb, intensity, salt, knobs, stars, par } = settingFor(level);
  const levers = Object.entries(knobs).flatMap(([name, value]) => [text(name), value]);
  console.log(["row", text(verb), intensity, salt, ...levers].join(" "));
  console.log(["stars", starsFor(level, 20), String(par), ...stars].join(" "));
}
