import sys

from levels import setting_for, stars_for

for level in range(int(sys.argv[1])):
    verb, intensity, salt, knobs, stars, par, _ = setting_for(level)
    levers = (f"x{name.encode().hex()} {value}" for name, value in knobs.items())
    print("row", f"x{verb.encode().hex()}", intensity, salt, *levers)
    print("stars", stars_for(level, 20), "null" if par is None else par, *stars)
