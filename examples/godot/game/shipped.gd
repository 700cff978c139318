const Lander = preload("res://game/lander.gd")
const Levels = preload("res://generated_tables/levels.gd")


# A level as players get it.
static func start_level(level: int):
	var setting = Levels.setting_for(level)
	return Lander.new(level, setting.intensity, setting.salt)
