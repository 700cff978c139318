const [file, count] = process.argv.slice(2);
const { settingFor } = await import(file);
const text = (name) => `x${Buffer.from(name).toString("hex")}`;

for (let level = 0; level < Number(count); level++) {
  const { verb, intensity, salt, knobs } = settingFor(level);
  const levers = Object.entries(knobs).flatMap(([name, value]) => [text(name), value]);
  console.log(["row", text(verb), intensity, salt, ...levers].join(" "));
}
