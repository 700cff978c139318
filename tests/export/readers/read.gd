extends SceneTree

const Levels = preload("levels.gd")


func _initialize():
	quit()
	for level in int(Array(OS.get_cmdline_args()).back().trim_prefix("--levels=")):
		var setting = Levels.setting_for(level)
		var words = ["row", text(setting.verb), number(setting.intensity), number(setting.salt)]
		for name in setting.knobs:
			words += [text(name), number(setting.knobs[name])]
		print_words(words)
		words = ["stars", Levels.stars_for(level, 20), number(setting.par)]
		for mark in setting.stars:
			words.append(number(mark))
		print_words(words)


func print_words(words):
	var line = ""
	for word in words:
		line += str(word) + " "
	print(line)


func text(name):
	var is_godot_3 = Engine.get_version_info().major == 3
	return "x" + (name.to_utf8() if is_godot_3 else name.to_utf8_buffer()).hex_encode()


# Godot prints only some of a float's digits, so this gives its bytes.
func number(value):
	if value == null:
		return "null"
	if value is int:
		return str(value)
	var buffer = StreamPeerBuffer.new()
	buffer.put_double(value)
	return "bytes:" + buffer.data_array.hex_encode()
