local levels = require("levels")

local function text(name)
  return "x" .. name:gsub(".", function(byte) return ("%02x"):format(byte:byte()) end)
end

local function number(value)
  return (math.type(value) == "integer" and "%d" or "%.17e"):format(value)
end

for level = 0, tonumber(arg[1]) - 1 do
  local setting = levels.setting_for(level)
  io.write("row ", text(setting.verb), " ", number(setting.intensity), " ", number(setting.salt))
  for name, value in pairs(setting.knobs) do io.write(" ", text(name), " ", number(value)) end
  io.write("\nstars ", levels.stars_for(level, 20), " ", setting.par and number(setting.par) or "null")
  for _, mark in ipairs(setting.stars) do io.write(" ", number(mark)) end
  io.write("\n")
end
