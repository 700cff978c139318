extends SceneTree

const Bot = preload("res://game/bot.gd")
const Stream = preload("res://game/streams.gd")


func _initialize():
	call_deferred("_run")


func _run():
	# A script error ends a function early with null, which must count as a failure.
	quit(1)
	if _plays_what_was_measured() and _streams_match():
		print("The shipping build plays what was measured, and its streams match the kit's.")
		quit(0)


func _plays_what_was_measured():
	# Not preloaded, since Godot compiles this script before the autoloads exist.
	var shipped = load("res://game/shipped.gd")
	for vector in _vectors_in("generated_tables/vectors.json"):
		for index in vector.seeds.size():
			var trial_seed = int(vector.seeds[index])
			var trial = Bot.new(vector.profile, trial_seed).play(shipped.start_level(vector.level))
			var same_length = is_equal_approx(trial.seconds, vector.seconds[index])
			if trial.outcome != vector.outcomes[index] or not same_length:
				printerr("level %d, seed %d, differs from what was measured" % [vector.level, trial_seed])
				return false
	return true


func _streams_match():
	for vector in _vectors_in("../streams.json"):
		var stream = Stream.new(Stream.level_seed(vector.level, vector.salt)).fork(vector.name)
		var draws = [stream.first_state, stream.bits(), stream.below(1000), int(stream.chance(0.5))]
		draws += [floor(stream.uniform(-2, 3) * 1e12), floor(stream.normal() * 1e12)]
		for index in draws.size():
			if draws[index] != vector.draws[index]:
				printerr("the stream %s differs from the kit's" % vector.name)
				return false
	return true


func _vectors_in(name):
	var path = ProjectSettings.globalize_path("res://") + name
	if Engine.get_version_info().major > 3:
		return load(path).data.vectors
	var file = ClassDB.call("instance", "_File")
	file.open(path, file.READ)
	return Engine.get_singleton("JSON").parse(file.get_as_text()).result.vectors
