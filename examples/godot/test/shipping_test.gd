extends SceneTree

const Bot = preload("res://game/bot.gd")
const Shipped = preload("res://game/shipped.gd")
const Stream = preload("res://game/streams.gd")


func _initialize():
	# A script error ends a function early with null, which must count as a failure.
	quit(1)
	if _plays_what_was_measured() and _streams_match():
		print("The shipping build plays what was measured, and its streams match the kit's.")
		quit(0)


func _plays_what_was_measured():
	for vector in _vectors_in("generated_tables/vectors.json"):
		for index in vector.seeds.size():
			var trial_seed = int(vector.seeds[index])
			var trial = Bot.new(vector.profile, trial_seed).play(Shipped.start_level(vector.level))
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


func _vectors_in(path):
	var file = File.new()
	file.open(ProjectSettings.globalize_path("res://").plus_file(path), File.READ)
	return parse_json(file.get_as_text()).vectors
